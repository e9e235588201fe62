import { hasCode, json } from "../../api/client";
import type { Lesson, Schemas } from "../../api/types";
import { joined } from "../../ui/layout";
import type { Site } from "../../site/site";
import { now } from "../../time/clock";
import { addDays } from "../../time/days";
import { secondsIn } from "../../time/durations";

/** What names a lesson, in an address and in a mark. */
export type LessonId = Pick<Lesson, "class" | "date">;

/** A nearby lesson is looked for first, since the server works out the register of each one that it lists. */
const SEARCH_DAYS = [2, 8, 15, 60, 390];
const USUAL_EARLY = "30m";

export const idOf = (lesson: LessonId): LessonId => ({ class: lesson.class, date: lesson.date });
export const isSame = (one: LessonId, other: LessonId) =>
  one.class === other.class && one.date === other.date;

/** Such as "Maths · 3b", unless the class's name has its group already. */
export function titleOf(lesson: Lesson): string {
  const name = lesson.name ?? lesson.class;
  return joined(name, !name.split(/\s+/).includes(lesson.group ?? "") && lesson.group);
}

/** Lessons go by the calendar, whenever the site's first period starts. */
export const dateToday = (site: Site) => site.wallTime.slice(0, 10);

/** The day on which it is held, which differs from its `date` if it was moved. */
export const dayOf = (lesson: Lesson) => lesson.from.slice(0, 10);

/** "09:15", of a time that has the site's offset. */
export const clockIn = (time: string) => time.slice(11, 16);
export const hoursOf = (lesson: Lesson) => `${clockIn(lesson.from)}–${clockIn(lesson.to)}`;

export function phaseOf(lesson: Pick<Lesson, "from" | "to">): "ahead" | "running" | "over" {
  return now() < Date.parse(lesson.from) ? "ahead" : now() < Date.parse(lesson.to) ? "running" : "over";
}

export function isOpenForCheckIn(site: Site, lesson: Lesson): boolean {
  const earlyMs = 1000 * secondsIn(site.settings.classes[lesson.class]?.early ?? USUAL_EARLY);
  return (
    lesson.status !== "cancelled" && now() >= Date.parse(lesson.from) - earlyMs && phaseOf(lesson) !== "over"
  );
}

export const lessonPath = (lesson: LessonId) => `lessons/${encodeURIComponent(lesson.class)}/${lesson.date}`;

/** The class's lesson before this one (-1) or after it (1), if there is one within a year that is still kept. */
export async function neighbourOf(site: Site, lesson: Lesson, step: -1 | 1): Promise<Lesson | undefined> {
  for (const days of SEARCH_DAYS) {
    const far = addDays(dayOf(lesson), step * days);
    const window = step < 0 ? { from: far, to: lesson.from } : { from: lesson.from, to: far };
    try {
      const { lessons } = await json<Schemas["Lessons"]>(
        site.url("lessons", { class: lesson.class, ...window }),
      );
      const others = (lessons as Lesson[]).filter((each) => !isSame(each, lesson));
      if (others.length) return others.at(step < 0 ? -1 : 0);
    } catch (error) {
      if (hasCode(error, "beyond_retention")) break;
      throw error;
    }
  }
  return undefined;
}
