import type { Stats } from "../api/types";
import { weekdayName } from "../i18n/formats";
import { number, t } from "../i18n/translate";
import { useGet, useSite } from "../site/hooks";
import { clockOf, dayWindow } from "../time/days";
import { Card } from "../ui/layout";
import { Waiting } from "../ui/states";
import { ordinary, weekOf, type Curve } from "./curves";

function Grid({ week }: { week: Curve[] }) {
  const most = Math.max(...week.flat().map(Number));
  const textOf = (mean: number | null) => (mean === null ? t("No data") : number(mean));
  return (
    <>
      <table class="heat">
        <thead>
          <tr>
            <td />
            {week[0]!.map((_, hour) => (
              <th key={hour} scope="col">
                <span class={hour % 3 ? "unseen" : ""}>{hour}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {week.map((hours, weekday) => (
            <tr key={weekday}>
              <th scope="row">{weekdayName(weekday)}</th>
              {hours.map((mean, hour) => (
                <td
                  key={hour}
                  class={mean === null ? "blank" : undefined}
                  style={{ "--heat": `${most ? (100 * (mean ?? 0)) / most : 0}%` }}
                  title={`${weekdayName(weekday)} ${clockOf(hour * 60)}: ${textOf(mean)}`}
                >
                  <span class="unseen">{textOf(mean)}</span>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <div class="legend" aria-hidden="true">
        <span>
          0 <i class="heat-scale" /> {number(most < 10 ? most : Math.round(most))}
        </span>
      </div>
    </>
  );
}

export function HeatMap({ zoneId, day }: { zoneId: string; day: string }) {
  const { settings } = useSite();
  const { data, error } = useGet<Stats>(
    "stats",
    { zone_id: zoneId, ...dayWindow(day, settings, 28), by: "hour" },
    600_000,
  );
  const week = data && weekOf(ordinary(data.buckets, settings));
  return (
    <Card title={t("Busy times")} text={t("People inside on average, by hour, over four weeks.")}>
      {!data ? (
        <Waiting error={error} />
      ) : week ? (
        <Grid week={week} />
      ) : (
        <p class="quiet">{t("Nobody came in these weeks.")}</p>
      )}
    </Card>
  );
}
