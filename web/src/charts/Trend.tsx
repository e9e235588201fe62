import { useEffect, useState } from "preact/hooks";
import { json, siteUrl } from "../api/client";
import type { Settings, Stats } from "../api/types";
import { useLoad } from "../api/useLoad";
import { dayStart, dayWindow } from "../time/days";
import { curveOf } from "./curves";

const STEP_MINUTES = 30;
/** Rows that only scroll past ask the server nothing. */
const SETTLE_MS = 200;

interface Props {
  siteId: string;
  settings: Settings;
  day: string;
  zoneId?: string;
}

/** A day's counts as a small line. */
export function Trend({ siteId, settings, day, zoneId }: Props) {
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
  const points = curve.flatMap((count, step) =>
    count === null ? [] : { x: step, y: 19 - (17 * count) / most },
  );
  const line = points.map(({ x, y }) => `${x},${y.toFixed(1)}`).join(" ");
  return (
    <svg class="trend" viewBox={`0 0 ${curve.length} 20`} preserveAspectRatio="none" aria-hidden="true">
      <line x2={curve.length} y1="19" y2="19" />
      {points[0] && <polygon points={`${points[0].x},19 ${line} ${points.at(-1)!.x},19`} />}
      {points[0] && <polyline points={line} />}
    </svg>
  );
}
