// The words for a person's status at a lesson, and for what it rests on.

import type { AttendanceStatus, Attendee } from "../../api/types";
import { t, type Message } from "../../i18n/translate";
import { joined, type Tone } from "../../ui/layout";
import { clockIn } from "./lessons";

export const STATUSES: Record<AttendanceStatus, [Message, Tone]> = {
  present: ["Present", "good"],
  late: ["Late", "warn"],
  left_early: ["Left early", "warn"],
  absent: ["Absent", "bad"],
  excused: ["Excused", "info"],
  not_taken: ["Not marked", "plain"],
  unlisted: ["Not in this group", "plain"],
};

export const attended = (status: AttendanceStatus) => ["present", "late", "left_early"].includes(status);

/** Whether an excuse covers the lesson. The flag `excused` is also set by a mark. */
export function hasExcuse({ excused, unmarked, mark }: Attendee): boolean {
  return unmarked === "excused" || (excused && mark?.status !== "excused");
}

/** Whether "All present" would mark this person. */
export function isUnknown(person: Attendee): boolean {
  return person.status !== "unlisted" && !person.mark && !attended(person.unmarked) && !hasExcuse(person);
}

/** Such as "Late · 09:15". The time of someone who left early is when they went. */
export function statusOf({ status, arrived, left, mark }: Attendee): string {
  const time = status === "left_early" ? left : arrived;
  return joined(t(STATUSES[status][0]), time && clockIn(time), mark?.code);
}

export function basisOf(person: Attendee): string {
  const { mark, via, unmarked, unmarked_via } = person;
  if (mark) {
    const overrules = attended(unmarked) && unmarked !== mark.status;
    return joined(
      mark.marked_by ? t("Marked by {name}", { name: mark.marked_by }) : t("Marked by hand"),
      overrules && (unmarked_via === "qr" ? t("overrules a scan") : t("overrules a swipe")),
    );
  }
  if (via) return via === "qr" ? t("Scanned the code") : t("Swiped");
  return hasExcuse(person) ? t("Has an excuse") : "";
}
