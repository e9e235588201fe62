// Adding up lessons, and their rates. Rates are worked out from whole numbers, so that no rounding decides anything.

import type { Schemas } from "../../api/types";
import type { Message } from "../../i18n/translate";

export const STATUSES = ["present", "late", "left_early", "absent", "excused", "not_taken"] as const;
export type Status = (typeof STATUSES)[number];
export type Sums = Record<Status, number>;

export const STATUS_NAMES: Record<Status, Message> = {
  present: "Present",
  late: "Late",
  left_early: "Left early",
  absent: "Absent",
  excused: "Excused",
  not_taken: "Not taken",
};

export function sumOf(parts: Sums[]): Sums {
  const total = (status: Status) => parts.reduce((sum, part) => sum + part[status], 0);
  return Object.fromEntries(STATUSES.map((status) => [status, total(status)])) as Sums;
}

const attended = (sums: Sums) => sums.present + sums.late + sums.left_early;

/** The lessons that count towards the rate. */
export const counted = (sums: Sums) => attended(sums) + sums.absent + sums.excused;

/**
 * In percent with one decimal, or null without a lesson that counts. It is rounded down, so 100 means that no lesson
 * was missed, and it is under a threshold of one decimal exactly if the true rate is.
 */
export function rateOf(sums: Sums): number | null {
  return counted(sums) ? Math.floor((1000 * attended(sums)) / counted(sums)) / 10 : null;
}

export function rateText(sums: Sums): string {
  const rate = rateOf(sums);
  return rate === null ? "–" : `${rate}%`;
}

export function isUnder(threshold: number, sums: Sums): boolean {
  return (rateOf(sums) ?? Infinity) < threshold;
}

export function groupedBy<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key)!.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

type Slot = Pick<Schemas["Lesson"], "class" | "name" | "group">;

/** The timetable has a class for each time at which a subject meets. This gathers them by their name and group. */
export function bySubject<T extends Slot>(slots: T[]): T[][] {
  return [...groupedBy(slots, (slot) => JSON.stringify([subjectName(slot), slot.group])).values()];
}

export const subjectName = (slot: Slot) => slot.name ?? slot.class ?? "";
