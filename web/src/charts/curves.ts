// Turns buckets into what the charts draw.

import type { Bucket, Settings } from "../api/types";
import { isClosed, minuteOfDay, weekdayOf } from "../time/days";

export const DAY_MINUTES = 1440;

/** With less coverage than this, a bucket is no data. The server's forecasts draw the same line. */
export const LEAST_COVERAGE = 0.9;

export type Curve = (number | null)[];

/** The buckets that tell what is usual: those with working counters, on dates when the site was not closed. */
export function ordinary(buckets: Bucket[], settings: Pick<Settings, "closed">): Bucket[] {
  return buckets.filter((bucket) => bucket.coverage >= LEAST_COVERAGE && !isClosed(bucket.from, settings));
}

/** From the first to the last bucket with a counter out of order, and the largest share of traffic that was lost. */
export function outageIn(buckets: Bucket[]): { from: string; to: string; lost: number } | undefined {
  const hit = buckets.filter((bucket) => bucket.coverage < 1);
  const lost = 1 - Math.min(...hit.map((bucket) => bucket.coverage));
  return hit[0] && { from: hit[0].from, to: hit.at(-1)!.to, lost };
}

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

/** The same day in `steps` steps, of which several then have one value. */
export function stretched(curve: Curve, steps: number): Curve {
  return Array.from({ length: steps }, (_, step) => curve[Math.floor((step * curve.length) / steps)] ?? null);
}

function mean(values: number[]): number | null {
  return values.length ? values.reduce((sum, value) => sum + value) / values.length : null;
}

/** The mean of the days on which anyone came: a holiday says nothing about a typical day. */
export function typicalOf(days: Curve[]): Curve | undefined {
  const open = days.filter((day) => day.some(Boolean));
  return open[0]?.map((_, step) => mean(open.flatMap((day) => day[step] ?? [])));
}

const MARGIN_MINUTES = 60;
const SHORTEST_SPAN_MINUTES = 480;

/** The part of a day that is worth drawing, in minutes after its start: the hours in which anyone is there. */
export function busySpan(curves: Curve[]): [from: number, to: number] {
  const busy = curves.flatMap((curve) => {
    const minuteOf = (step: number) => (step * DAY_MINUTES) / curve.length;
    const steps = curve.flatMap((count, step) => (count ? step : []));
    // A day that is still going is drawn up to the present, also if everyone has left.
    const present = curve.at(-1) === null ? curve.findLastIndex((count) => count !== null) : -1;
    return [...steps, ...(steps.length && present >= 0 ? [present] : [])].map(minuteOf);
  });
  if (!busy.length) return [0, DAY_MINUTES];
  const from = Math.max(0, 60 * Math.floor(Math.min(...busy) / 60) - MARGIN_MINUTES);
  const end = 60 * Math.ceil(Math.max(...busy) / 60) + MARGIN_MINUTES;
  const to = Math.min(DAY_MINUTES, Math.max(end, from + SHORTEST_SPAN_MINUTES));
  return [Math.min(from, to - SHORTEST_SPAN_MINUTES), to];
}

/** The mean count by weekday and hour, from the first day on which anyone came. */
export function weekOf(hours: Bucket[]): Curve[] | undefined {
  const firstDay = hours.find((hour) => hour.peak > 0 || hour.footfall > 0)?.from.slice(0, 10);
  if (!firstDay) return undefined;
  const cells = Array.from({ length: 7 }, () => Array.from({ length: 24 }, (): number[] => []));
  for (const hour of hours) {
    if (hour.from >= firstDay)
      cells[weekdayOf(hour.from)]![Number(hour.from.slice(11, 13))]!.push(hour.average);
  }
  return cells.map((day) => day.map(mean));
}
