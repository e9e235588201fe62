// The server's keys, and the teachers whom classes name by them.

import { withParams, type Params } from "../../api/client";
import type { Key, Schemas, Settings } from "../../api/types";
import type { Loaded } from "../../api/useLoad";
import { byText } from "../../i18n/formats";
import { useGet } from "../../site/hooks";

export function useKeys(): Loaded<Key[]> {
  const { data, error } = useGet<Schemas["Keys"]>("/keys");
  return { data: data?.keys, error };
}

export function keyUrl(name: string, route = "", params?: Params): string {
  return withParams(`v1/keys/${encodeURIComponent(name)}${route}`, params);
}

const distinct = (names: (string | undefined)[]) =>
  [...new Set(names.flatMap((name) => name ?? []))].sort(byText(String));

/** The names that classes have as their `teacher`. */
export function ownTeachersIn({ classes }: Settings): string[] {
  return distinct(Object.values(classes).map((weekly) => weekly.teacher));
}

/** The names that classes have as their teacher or substitute, without those that ended before `today`. */
export function teachersIn({ classes }: Settings, today = ""): string[] {
  const lasts = (dated?: { until?: string }) => !dated?.until || dated.until > today;
  return distinct(
    Object.values(classes)
      .filter(lasts)
      .flatMap(({ teacher, substitute }) => [teacher, lasts(substitute) ? substitute?.teacher : undefined]),
  );
}
