import { json } from "../api/client";
import type { Stats } from "../api/types";
import { useLoad } from "../api/useLoad";
import { shortDay, weekdayName } from "../i18n/formats";
import { t } from "../i18n/translate";
import { useGet, useSite } from "../site/hooks";
import { addDays, dayStart, dayWindow, weekdayOf } from "../time/days";
import { Card } from "../ui/layout";
import { Waiting } from "../ui/states";
import { curveOf, typicalOf } from "./curves";
import { DayChart } from "./DayChart";

const STEP_MINUTES = 15;
const WEEKS_BACK = [1, 2, 3, 4];

/** A zone's day against the same weekday of the four weeks before. */
export function DayCard({ zoneId, day }: { zoneId: string; day: string }) {
  const site = useSite();
  const start = dayStart(site.settings);
  const isToday = day === site.today;
  const paramsOf = (which: string) => ({
    zone_id: zoneId,
    ...dayWindow(which, site.settings),
    by: `${STEP_MINUTES}m`,
  });
  const curve = (stats: Stats) => curveOf(stats.buckets, start, STEP_MINUTES);
  const stats = useGet<Stats>("stats", paramsOf(day), isToday ? 10_000 : undefined);
  const earlier = useLoad(
    site.url("stats", paramsOf(day)),
    async () => {
      const days = await Promise.all(
        WEEKS_BACK.map((weeks) => json<Stats>(site.url("stats", paramsOf(addDays(day, -7 * weeks))))),
      );
      return { typical: typicalOf(days.map(curve)), pending: days.some((each) => each.pending) };
    },
    { every: 600_000 },
  );
  return (
    <Card
      title={t("Through the day")}
      text={stats.data?.pending ? t("Still counting the newest events.") : undefined}
    >
      <div class="chart-room">
        {stats.data ? (
          <DayChart
            start={start}
            curve={curve(stats.data)}
            label={isToday ? t("Today") : shortDay(day)}
            typical={earlier.data?.typical}
            typicalLabel={t("A typical {weekday}", { weekday: weekdayName(weekdayOf(day), "long") })}
            capacity={site.occupancy(zoneId)?.capacity}
          />
        ) : (
          <Waiting error={stats.error} />
        )}
      </div>
    </Card>
  );
}
