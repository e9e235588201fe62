// The fields that correct when a person was in which group.

import { Plus, Trash2 } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import type { Membership } from "../../api/types";
import { t } from "../../i18n/translate";
import { addDays } from "../../time/days";
import { Input } from "../../ui/fields";
import type { Values } from "../../ui/Form";
import { differences } from "../setup/changes";
import { firstDayOf, lastDayOf } from "./dates";

const textOf = ({ group, from, until }: Membership) => JSON.stringify({ group, from, until });

/** A day that was not changed keeps its time of day. */
function membershipsIn(values: Values): string[] {
  return values.all("membership").flatMap((key) => {
    const was = JSON.parse(values.text(`was-${key}`)!) as Membership;
    const [group, first, last] = ["group", "first", "last"].map(
      (name) => values.text(`${name}-${key}`) ?? undefined,
    );
    if (!group) return [];
    if (first && last && last < first) throw new Error(t("The last day is before the first."));
    const from = first === firstDayOf(was) ? was.from : first;
    return textOf({ group, from, until: last === lastDayOf(was) ? was.until : last && addDays(last, 1) });
  });
}

/** `stored`, which must have just been read, with the user's changes. Undefined if there are none. */
export function correctedMemberships(values: Values, stored: Membership[]): Membership[] | undefined {
  const { added, removed } = differences(membershipsIn(values.before), membershipsIn(values));
  if (!added.length && !removed.length) return undefined;
  if (differences(removed, stored.map(textOf)).removed.length)
    throw new Error(t("Someone has changed these dates meanwhile. Close the form, and open it again."));
  const kept = stored.filter((membership) => !removed.includes(textOf(membership)));
  return [...kept, ...added.map((text) => JSON.parse(text) as Membership)];
}

export function Memberships({ initial }: { initial: Membership[] }) {
  const [rows, setRows] = useState([...initial.entries()]);
  const nextKey = useRef(initial.length);
  const addButton = useRef<HTMLButtonElement>(null);
  const remove = (key: number) => {
    setRows(rows.filter(([other]) => other !== key));
    addButton.current?.focus();
  };
  return (
    <details open={initial.some(({ from, until }) => from ?? until)}>
      <summary>{t("When they were in which group")}</summary>
      <div class="form">
        <p class="muted small">
          {t(
            "They are expected at a group’s lessons on these days, past ones too. An empty day is no limit.",
          )}
        </p>
        {rows.map(([key, membership]) => (
          <div key={key} class="membership" role="group" aria-label={membership.group || t("New")}>
            <input type="hidden" name="membership" value={key} />
            <input type="hidden" name={`was-${key}`} value={textOf(membership)} />
            <Input label={t("Group")} name={`group-${key}`} initial={membership.group} />
            <button
              type="button"
              class="icon-button"
              title={t("Never in this group")}
              aria-label={t("Never in this group")}
              onClick={() => remove(key)}
            >
              <Trash2 />
            </button>
            <div class="pair">
              <Input
                label={t("First day")}
                name={`first-${key}`}
                type="date"
                initial={firstDayOf(membership)}
              />
              <Input label={t("Last day")} name={`last-${key}`} type="date" initial={lastDayOf(membership)} />
            </div>
          </div>
        ))}
        <button
          ref={addButton}
          type="button"
          class="button"
          onClick={() => setRows([...rows, [nextKey.current++, { group: "" }]])}
        >
          <Plus />
          {t("Add a group with dates")}
        </button>
      </div>
    </details>
  );
}
