import { json, type Params } from "../../api/client";
import { useLoad, type Loaded } from "../../api/useLoad";
import { useSite } from "../../site/hooks";
import { windowOf, type Days } from "./query";

/** A whole school's term takes the server a while. */
const REFRESH_MS = 300_000;
const TIMEOUT_MS = 120_000;

/** The route's replies for those days, one for each set of parameters. They are asked for in turn. */
export function useTermLoad<T>(route: string, days: Days, questions: Params[]): Loaded<T[]> {
  const site = useSite();
  const urls = questions.map((params) => site.url(route, { ...windowOf(days), ...params }));
  const load = async () => {
    const replies: T[] = [];
    for (const url of urls) replies.push(await json<T>(url, { timeoutMs: TIMEOUT_MS }));
    return replies;
  };
  return useLoad(urls.join(" "), load, { every: REFRESH_MS });
}
