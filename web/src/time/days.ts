// Days and times on a site's wall clock. The server reads "2026-03-14T08:30" as local to the site and writes
// times with the site's offset, so these are plain text, and the browser's own zone plays no part.

import type { ClassSettings, Settings } from "../api/types";

const DAY_MS = 86_400_000;
const formats = new Map<string, Intl.DateTimeFormat>();

/** An instant as "2026-03-14T08:30:00" in that time zone. */
export function wallTime(instant: number, timeZone: string): string {
  let format = formats.get(timeZone);
  if (!format) {
    const two = "2-digit";
    format = new Intl.DateTimeFormat("en", {
      timeZone,
      hourCycle: "h23",
      year: "numeric",
      month: two,
      day: two,
      hour: two,
      minute: two,
      second: two,
    });
    formats.set(timeZone, format);
  }
  const part = Object.fromEntries(format.formatToParts(instant).map(({ type, value }) => [type, value]));
  return `${part.year}-${part.month}-${part.day}T${part.hour}:${part.minute}:${part.second}`;
}

export function isDay(text: string): boolean {
  return /^(19|2\d)\d\d-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text));
}

export function addDays(day: string, days: number): string {
  return new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
}

/** 0 is Monday. */
export function weekdayOf(time: string): number {
  return (new Date(time.slice(0, 10)).getUTCDay() + 6) % 7;
}

export const WEEKDAY_IDS: ClassSettings["days"] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

export function minuteOfDay(clock: string): number {
  return Number(clock.slice(0, 2)) * 60 + Number(clock.slice(3, 5));
}

export function clockOf(minute: number): string {
  return new Date(minute * 60_000).toISOString().slice(11, 16);
}

/** A site's day starts with its first period, so a library that closes at 02:00 has one "today". */
export function dayStart(settings: Settings): string {
  return (settings.periods[0] ?? "00:00").slice(0, 5);
}

export function dayAt(instant: number, settings: Settings): string {
  const time = wallTime(instant, settings.timezone);
  return addDays(time.slice(0, 10), time.slice(11, 16) < dayStart(settings) ? -1 : 0);
}

/** The moment in a site's day at which its clock shows `clock`. Before the day's start, that is on the next date. */
export function timeInDay(day: string, clock: string, settings: Settings): string {
  return `${addDays(day, clock < dayStart(settings) ? 1 : 0)}T${clock}`;
}

/** The `days` days that end with `day`. */
export function dayWindow(day: string, settings: Settings, days = 1) {
  const start = dayStart(settings);
  return { from: `${addDays(day, 1 - days)}T${start}`, to: `${addDays(day, 1)}T${start}` };
}

/** Whether the date of this time is one of the site's closed dates, or lies in one of its closed ranges. */
export function isClosed(time: string, { closed = [] }: Pick<Settings, "closed">): boolean {
  const date = time.slice(0, 10);
  return closed.some((dates) => dates.slice(0, 10) <= date && date <= dates.slice(-10));
}
