import { useEffect, useState } from "preact/hooks";
import { json, siteUrl } from "../api/client";
import type { Settings, Stats } from "../api/types";
import { useLoad } from "../api/useLoad";
import { useGet, useSite } from "../site/hooks";
import { dayStart, dayWindow } from "../time/days";
import { busySpan, curveOf } from "./curves";

const STEP_MINUTES = 30;
/** Rows that only scroll past ask the server nothing. */
const SETTLE_MS = 200;

interface Props {
  siteId: string;
  settings: Settings;
  day: string;
  zoneId?: string;
  /** The minutes of the day to draw, so that several lines can be compared. Otherwise its own busy ones. */
  span?: [number, number];
}

/** The part of today in which anyone was on the site. */
export function useSiteSpan(): [number, number] {
  const { today, settings } = useSite();
  const { data } = useGet<Stats>("stats", { ...dayWindow(today, settings), by: `${STEP_MINUTES}m` });
  return busySpan([curveOf(data?.buckets ?? [], dayStart(settings), STEP_MINUTES)]);
}

/** A day's counts as a small line. */
export function Trend({ siteId, settings, day, zoneId, span }: Props) {
  const [settled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), SETTLE_MS);
    return () => clearTimeout(timer);
  }, []);
  const url = siteUrl(siteId, "stats", {
    zone_id: zoneId,
    ...dayWindow(day, settings),
    by: `${STEP_MINUTES}m`,
  });
  const { data } = useLoad(settled ? url : null, () => json<Stats>(url));

  const curve = curveOf(data?.buckets ?? [], dayStart(settings), STEP_MINUTES);
  const most = Math.max(1, ...curve.map(Number));
  const [from, to] = span ?? busySpan([curve]);
  const [first, last] = [from / STEP_MINUTES, to / STEP_MINUTES];
  const points = curve.flatMap((count, step) =>
    count === null || step < first || step > last ? [] : { x: step, y: 19 - (17 * count) / most },
  );
  const line = points.map(({ x, y }) => `${x},${y.toFixed(1)}`).join(" ");
  return (
    <svg
      class="trend"
      viewBox={`${first} 0 ${last - first} 20`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      <line x1={first} x2={last} y1="19" y2="19" />
      {points[0] && <polygon points={`${points[0].x},19 ${line} ${points.at(-1)!.x},19`} />}
      {points[0] && <polyline points={line} />}
    </svg>
  );
}
