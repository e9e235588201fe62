import { json } from "../api/client";
import type { Forecast } from "../api/types";
import { useLoad } from "../api/useLoad";
import { t } from "../i18n/translate";
import { now } from "../time/clock";
import { useSite } from "./hooks";

/** A forecast reads eight weeks of history, and changes slowly. */
const REFRESH_MS = 300_000;
const OLDEST_MS = 1_800_000;

export interface ExpectedHour {
  from: string;
  expected: number;
  low: number;
  high: number;
}

export interface Outlook {
  /** The hours that have not begun, and for which the zone's past gives a forecast. */
  hours: ExpectedHour[];
  /** Such as "Quieter after 16:00", if a clear change lies ahead. */
  change?: string;
}

/** What lies ahead for a zone, or with "" for the site. It is empty for null, and while no recent forecast could be read. */
export function useOutlook(zoneId: string | null): Outlook {
  const url = useSite().url("forecast", { zone_id: zoneId });
  const { data, readAt = 0 } = useLoad(zoneId === null ? null : url, () => json<Forecast>(url), {
    every: REFRESH_MS,
    optional: true,
  });
  if (!data || now() - readAt > OLDEST_MS) return { hours: [] };
  const isAhead = ({ from }: { from: string }) => Date.parse(from) > now();
  const { next } = data;
  return {
    // The first bucket is the rest of the present hour.
    hours: data.buckets
      .slice(1)
      .filter(isAhead)
      .flatMap(({ from, expected, low, high }) =>
        expected === null || low === null || high === null ? [] : { from, expected, low, high },
      ),
    change:
      next && isAhead(next)
        ? t(next.trend === "quieter" ? "Quieter after {time}" : "Busier after {time}", {
            time: next.from.slice(11, 16),
          })
        : undefined,
  };
}
