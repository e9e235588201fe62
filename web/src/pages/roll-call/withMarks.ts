// Shows marks in a register before the server's own reply has them, by the server's rules.

import type { Attendee, Lesson, Schemas } from "../../api/types";
import type { QueuedMark } from "../../offline/marks";
import { clockIn, isSame, phaseOf } from "./lessons";
import { attended, hasExcuse, isUnknown } from "./statuses";

export interface Register {
  lesson: Lesson;
  people: Attendee[];
}

type Mark = Schemas["LessonMark"];

/** A time of day within the lesson, as the server writes it. */
function timeAt(lesson: Lesson, clock: string): string {
  const near = clock < clockIn(lesson.from) ? lesson.to : lesson.from;
  return `${near.slice(0, 11)}${clock}${near.slice(16)}`;
}

function markOf({ mark, by }: QueuedMark, lesson: Lesson): Mark | null {
  const { status, code = null, note = null, time, marked_at } = mark;
  return status && { status, code, note, time: time ? timeAt(lesson, time) : null, marked_by: by, marked_at };
}

/** The doors' times are not known under an earlier mark, so they stay blank until the server's reply. */
function remarked(person: Attendee, mark: Mark | null): Attendee {
  const seen = person.mark ? { arrived: null, left: null } : person;
  const excused = hasExcuse(person);
  if (!mark)
    return { ...person, mark, excused, arrived: seen.arrived, left: seen.left, via: person.unmarked_via };
  const fits = mark.status === person.unmarked;
  return {
    ...person,
    mark,
    excused,
    via: "mark",
    arrived: attended(mark.status) ? (mark.time ?? (fits ? seen.arrived : null)) : null,
    left: mark.status === "left_early" ? (mark.time ?? (fits ? seen.left : null)) : null,
  };
}

function reaches({ mark }: QueuedMark, person: Attendee): boolean {
  if (mark.all) return isUnknown(person);
  const isSuperseded = person.mark && Date.parse(person.mark.marked_at) > Date.parse(mark.marked_at);
  return mark.person_id === person.person_id && !isSuperseded;
}

/** Word in advance that someone will be away does not take the register. */
function takesRegister({ mark, unmarked }: Attendee, lesson: Lesson): boolean {
  if (attended(unmarked)) return true;
  return !!mark && (attended(mark.status) || Date.parse(mark.marked_at) >= Date.parse(lesson.from));
}

function statusFor(person: Attendee, isTaken: boolean): Attendee["status"] {
  if (person.mark) return person.mark.status;
  if (attended(person.unmarked) || person.unmarked === "unlisted") return person.unmarked;
  return !isTaken ? "not_taken" : hasExcuse(person) ? "excused" : "absent";
}

/** Takes one site's marks, oldest first, and leaves out those of other lessons. */
export function withMarks({ lesson, people }: Register, marks: QueuedMark[]): Register {
  if (lesson.status === "cancelled") return { lesson, people };
  const own = marks.filter(({ mark }) => isSame(mark, lesson));
  const marked = people.map((read) =>
    own.reduce(
      (person, each) => (reaches(each, person) ? remarked(read, markOf(each, lesson)) : person),
      read,
    ),
  );
  const hasBegun = lesson.status !== "upcoming" || phaseOf(lesson) !== "ahead";
  const isTaken = hasBegun && marked.some((person) => takesRegister(person, lesson));
  return {
    lesson: { ...lesson, status: isTaken ? "taken" : hasBegun ? "not_taken" : "upcoming" },
    people: marked.map((person) => ({ ...person, status: statusFor(person, isTaken) })),
  };
}
