// The server's totals as the lines of a table.

import type { Schemas } from "../../api/types";
import { nameOf } from "../../i18n/formats";
import { t, type Message } from "../../i18n/translate";
import { joined } from "../../ui/layout";
import type { Line } from "./RateTable";
import { bySubject, counted, groupedBy, subjectName, sumOf } from "./sums";

export type Totals = Schemas["AttendanceTotals"];

export const PUPIL_HEADS: Message[] = ["Id", "Name", "Groups"];
export const CLASS_HEADS: Message[] = ["Class", "Group", "Teacher", "Lessons"];

/** Adds up the rows of each pupil. Those who came without ever being expected are left out. */
export function pupilLines(people: Totals["people"]): Line[] {
  return [...groupedBy(people, (person) => person.person_id)]
    .map(([id, rows]): Line => {
      const { name, groups } = rows[0]!;
      return {
        id,
        name: nameOf(rows[0]!),
        detail: joined(name && id, groups.join(", ")),
        view: { person: id },
        groups,
        sums: sumOf(rows),
        cells: [id, name, groups.join(", ")],
      };
    })
    .filter(({ sums }) => counted(sums) + sums.not_taken > 0);
}

/** A line for each subject and group. Its `not_taken` counts registers, and its other sums pupils at lessons. */
export function classLines(classes: Totals["classes"]): Line[] {
  return bySubject(classes).map((slots) => {
    const first = slots[0]!;
    const teachers = [...new Set(slots.flatMap((slot) => slot.teacher ?? []))].join(", ");
    const n = slots.reduce((sum, slot) => sum + slot.lessons, 0);
    return {
      id: first.class,
      name: subjectName(first),
      detail: joined(first.group, teachers, t("{n} lesson|{n} lessons", { n })),
      view: { class: first.class },
      groups: [first.group],
      sums: sumOf(slots.map((slot) => ({ ...slot, not_taken: slot.lessons_not_taken }))),
      cells: [subjectName(first), first.group, teachers, n],
    };
  });
}
