import { json } from "../api/client";
import type { Stats } from "../api/types";
import { useLoad } from "../api/useLoad";
import { percent, shortDay, weekdayName } from "../i18n/formats";
import { t } from "../i18n/translate";
import { useGet, useIsKept, useSite } from "../site/hooks";
import { addDays, dayStart, dayWindow, weekdayOf } from "../time/days";
import { Card } from "../ui/layout";
import { Notice, Waiting } from "../ui/states";
import { curveOf, DAY_MINUTES, ordinary, outageIn, stretched, typicalOf } from "./curves";
import { DayChart } from "./DayChart";

const WEEKS_BACK = [1, 2, 3, 4];

/** A zone's day against the same weekday of the four weeks before. */
export function DayCard({ zoneId, day }: { zoneId: string; day: string }) {
  const site = useSite();
  const start = dayStart(site.settings);
  const isToday = day === site.today;
  const isKept = useIsKept(dayWindow(day, site.settings).from);
  // Of days whose events are deleted, only whole hours are left.
  const minutesOf = (which: string) => (site.hasDropped(dayWindow(which, site.settings).from) ? 60 : 15);
  const paramsOf = (which: string) => ({
    zone_id: zoneId,
    ...dayWindow(which, site.settings),
    by: minutesOf(which) === 60 ? "hour" : "15m",
  });
  const before = WEEKS_BACK.map((weeks) => addDays(day, -7 * weeks)).map((which) => ({
    url: site.url("stats", paramsOf(which)),
    minutes: minutesOf(which),
  }));
  const stats = useGet<Stats>(
    isKept === undefined ? null : "stats",
    paramsOf(day),
    isToday ? 10_000 : undefined,
  );
  const earlier = useLoad(
    isKept === undefined ? null : JSON.stringify([before, isKept, site.settings.closed]),
    async () => {
      const days = await Promise.all(before.map(({ url }) => json<Stats>(url)));
      const curves = days.map(({ buckets }, index) =>
        stretched(
          curveOf(ordinary(buckets, site.settings), start, before[index]!.minutes),
          DAY_MINUTES / minutesOf(day),
        ),
      );
      return { typical: typicalOf(curves), pending: days.some((each) => each.pending) };
    },
    { every: 600_000 },
  );
  const outage = outageIn(stats.data?.buckets ?? []);
  return (
    <Card
      title={t("Through the day")}
      text={
        stats.error && stats.data
          ? t("As of {time}", { time: site.when(stats.readAt) })
          : stats.data?.pending
            ? t("Still counting the newest events.")
            : isKept === false
              ? t("By the hour: this day’s events were deleted by the retention limit.")
              : undefined
      }
    >
      {outage && (
        <Notice tone="warn">
          {t("Outage between {from} and {to}: up to {share} of the usual traffic had no working counter.", {
            from: outage.from.slice(11, 16),
            to: outage.to.slice(11, 16),
            share: percent(outage.lost),
          })}
        </Notice>
      )}
      <div class="chart-room">
        {stats.data ? (
          <DayChart
            start={start}
            curve={curveOf(stats.data.buckets, start, minutesOf(day))}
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
