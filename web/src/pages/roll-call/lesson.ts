import type { ClassSettings, NewEvent } from "../../api/types";
import { param } from "../../app/router";
import type { Site } from "../../site/site";
import { addDays, dayStart, dayWindow, WEEKDAY_IDS, weekdayOf } from "../../time/days";

/** Who is expected, where and when. Without a start it is the whole day, and nobody is late. */
export interface Lesson {
  group: string;
  zoneId: string;
  start: string;
  end: string;
  from: string;
  to: string;
  grace?: string;
}

const USUAL_GRACE = "5m";

export function classesOn(site: Site, day: string): [string, ClassSettings][] {
  return Object.entries(site.settings.classes)
    .filter(([, weekly]) => weekly.days.includes(WEEKDAY_IDS[weekdayOf(day)]!))
    .sort(([, one], [, other]) => one.start.localeCompare(other.start));
}

/** The lesson that the address describes. */
export function lessonOn(site: Site, day: string): Lesson {
  const [start, end] = [param("start"), param("end")];
  const whole = dayWindow(day, site.settings);
  const lesson = { group: param("group"), zoneId: param("zone"), start, end, ...whole };
  if (!start) return lesson;
  const to = end || dayStart(site.settings);
  return {
    ...lesson,
    from: `${day}T${start}`,
    to: `${addDays(day, to > start ? 0 : 1)}T${to}`,
    grace: param("grace") || USUAL_GRACE,
  };
}

export const isOver = (site: Site, lesson: Lesson) => site.wallTime >= lesson.to;

/** A teacher's word that someone is there needs a place, and a time that lies within the lesson. */
export function canMark(site: Site, lesson: Lesson): boolean {
  return (
    Boolean(lesson.zoneId) && site.wallTime >= lesson.from && (Boolean(lesson.start) || !isOver(site, lesson))
  );
}

/** Dated at the start, or taking the roll ten minutes in would make everyone late. */
export function onTime(site: Site, lesson: Lesson, personId: string): NewEvent {
  return {
    zone_id: lesson.zoneId,
    person_id: personId,
    direction: "in",
    ...(lesson.start && { timestamp: lesson.from }),
    // Filling in a past lesson must not leave anyone in the room now.
    ...(isOver(site, lesson) && { expires_at: lesson.to }),
  };
}
