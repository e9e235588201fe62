import type { Person } from "../api/types";
import { addDays } from "../time/days";
import { locale, number, t } from "./translate";

/** Making a format takes far longer than using it, which a timetable does thousands of times. */
const dayFormats = new Map<string, Intl.DateTimeFormat>();

function formatDay(day: string, options: Intl.DateTimeFormatOptions): string {
  const key = JSON.stringify([locale(), options]);
  if (!dayFormats.has(key))
    dayFormats.set(key, new Intl.DateTimeFormat(locale(), { timeZone: "UTC", ...options }));
  const date = new Date(day.slice(0, 10));
  return Number.isNaN(date.getTime()) ? day : dayFormats.get(key)!.format(date);
}

export function longDay(day: string, withYear = false): string {
  return formatDay(day, {
    weekday: "long",
    day: "numeric",
    month: "long",
    year: withYear ? "numeric" : undefined,
  });
}

export function shortDay(day: string, withYear = false): string {
  return formatDay(day, { day: "numeric", month: "short", year: withYear ? "numeric" : undefined });
}

/** Both days are included, and either may be open. With neither, the text is empty. */
export function dayRange(first?: string, last?: string): string {
  if (!first) return last ? t("until {time}", { time: shortDay(last, true) }) : "";
  if (!last) return t("from {time}", { time: shortDay(first, true) });
  return first === last ? shortDay(first, true) : `${shortDay(first, true)} – ${shortDay(last, true)}`;
}

/** 0 is Monday. */
export function weekdayName(weekday: number, width: "short" | "long" = "short"): string {
  const aMonday = "2024-01-01";
  return formatDay(addDays(aMonday, weekday), { weekday: width });
}

/** Takes them in order, with 0 for Monday. Three or more in a row are a range. */
export function weekdayNames(weekdays: number[]): string {
  const [first = 0, last = 0] = [weekdays[0], weekdays.at(-1)];
  return weekdays.length > 2 && last - first + 1 === weekdays.length
    ? `${weekdayName(first)}–${weekdayName(last)}`
    : weekdays.map((weekday) => weekdayName(weekday)).join(" ");
}

export function duration(seconds: number | null | undefined): string {
  if (seconds == null) return "–";
  if (seconds < 59.5) return t("{n} s", { n: Math.round(seconds) });
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return t("{n} min", { n: minutes });
  const [h, m] = [Math.floor(minutes / 60), minutes % 60];
  return m ? t("{h} h {m} min", { h, m }) : t("{h} h", { h });
}

/** A share such as 0.25 in whole percent. One that is too small for that still differs from none. */
export function percent(share: number | null | undefined): string {
  if (share == null) return "–";
  return share > 0 && share < 0.005 ? "<1%" : `${number(Math.round(100 * share))}%`;
}

/** The range that an estimated count probably lies in, or undefined for a count that is exact. */
export function likelyRange({ low, high }: { low: number; high: number }): string | undefined {
  return low < high ? t("likely {low} to {high}", { low, high }) : undefined;
}

export function nameOf(person: Person): string {
  return person.name || person.person_id;
}

/** "Room 9" before "Room 10", and Chinese by its pinyin. */
export function byText<T>(textOf: (item: T) => string): (one: T, other: T) => number {
  const collator = new Intl.Collator(locale(), { numeric: true });
  return (one, other) => collator.compare(textOf(one), textOf(other));
}

export function matches(search: string, ...texts: (string | null | undefined)[]): boolean {
  const wanted = search.trim().toLowerCase();
  return !wanted || texts.some((text) => text?.toLowerCase().includes(wanted));
}

/** Whether each word of the search is in one of the texts, so that "maths 3b" finds a class. */
export function matchesWords(search: string, ...texts: (string | null | undefined)[]): boolean {
  return search.split(/\s+/).every((word) => matches(word, ...texts));
}
