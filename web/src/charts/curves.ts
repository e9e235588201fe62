// Turns buckets into what the charts draw.

import type { Bucket } from "../api/types";
import { minuteOfDay, weekdayOf } from "../time/days";

export const DAY_MINUTES = 1440;

export type Curve = (number | null)[];

/** The highest count in each step of a day, by the wall clock, so that days with a clock change line up. */
export function curveOf(buckets: Bucket[], start: string, stepMinutes: number): Curve {
  const curve: Curve = Array<null>(DAY_MINUTES / stepMinutes).fill(null);
  for (const bucket of buckets) {
    const minute = (minuteOfDay(bucket.from.slice(11)) - minuteOfDay(start) + DAY_MINUTES) % DAY_MINUTES;
    // Buckets follow the clock, so after a start such as 04:10 the first one is short.
    const step = Math.min(curve.length - 1, Math.ceil(minute / stepMinutes));
    curve[step] = Math.max(curve[step] ?? 0, bucket.peak);
  }
  return curve;
}

function mean(values: number[]): number | null {
  return values.length ? values.reduce((sum, value) => sum + value) / values.length : null;
}

/** The mean of the days on which anyone came: a holiday says nothing about a typical day. */
export function typicalOf(days: Curve[]): Curve | undefined {
  const open = days.filter((day) => day.some(Boolean));
  return open[0]?.map((_, step) => mean(open.flatMap((day) => day[step] ?? [])));
}

/** The mean count by weekday and hour, from the first day on which anyone came. */
export function weekOf(hours: Bucket[]): Curve[] | undefined {
  const firstDay = hours.find((hour) => hour.peak > 0)?.from.slice(0, 10);
  if (!firstDay) return undefined;
  const cells = Array.from({ length: 7 }, () => Array.from({ length: 24 }, (): number[] => []));
  for (const hour of hours) {
    if (hour.from >= firstDay)
      cells[weekdayOf(hour.from)]![Number(hour.from.slice(11, 13))]!.push(hour.average);
  }
  return cells.map((day) => day.map(mean));
}
