import { number, t } from "../i18n/translate";
import { useOutlook, type ExpectedHour } from "../site/forecast";
import { useSite } from "../site/hooks";
import { now } from "../time/clock";
import { Card } from "../ui/layout";

const AHEAD_MS = 7 * 3_600_000;

function HourRow({ hour, most }: { hour: ExpectedHour; most: number }) {
  const [low, high] = [Math.round(hour.low), Math.round(hour.high)];
  const along = (count: number) => `${(100 * count) / most}%`;
  return (
    <tr>
      <th scope="row">{hour.from.slice(11, 16)}</th>
      <td>
        <span class="expected">
          <span class="spread" aria-hidden="true">
            <span style={{ left: along(hour.low), width: along(hour.high - hour.low) }} />
            <i style={{ left: along(hour.expected) }} />
          </span>
          <b>{number(Math.round(hour.expected))}</b>
        </span>
      </td>
      <td>{low < high ? t("{low} to {high}", { low, high }) : number(low)}</td>
    </tr>
  );
}

/** The mean count of the next hours, each with its range. Nothing without a forecast, or if nobody is expected. */
export function ForecastCard({ zoneId }: { zoneId: string }) {
  const { stale } = useSite().live;
  const outlook = useOutlook(zoneId);
  const hours = outlook.hours.filter((hour) => Date.parse(hour.from) <= now() + AHEAD_MS);
  if (!outlook.change && hours.every((hour) => Math.round(hour.expected) === 0)) return null;
  const most = Math.max(1, ...hours.map((hour) => hour.high));
  const digits = number(Math.round(most)).length;
  return (
    <Card title={t("Forecast")}>
      <p class={outlook.change ? "lead" : "muted"}>{outlook.change ?? t("No big change is expected.")}</p>
      {hours.length > 0 && (
        <table class={stale.value ? "forecast stale" : "forecast"} style={{ "--digits": digits }}>
          <thead>
            <tr>
              <th scope="col">{t("Hour")}</th>
              <th scope="col">{t("Expected")}</th>
              <th scope="col">{t("Likely")}</th>
            </tr>
          </thead>
          <tbody>
            {hours.map((hour) => (
              <HourRow key={hour.from} hour={hour} most={most} />
            ))}
          </tbody>
        </table>
      )}
    </Card>
  );
}
