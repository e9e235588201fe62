import { json, siteUrl } from "../../api/client";
import type { Settings, SiteSummary, Stats } from "../../api/types";
import { useLoad } from "../../api/useLoad";
import { href } from "../../app/router";
import { Trend } from "../../charts/Trend";
import { weekdayName } from "../../i18n/formats";
import { number, t } from "../../i18n/translate";
import { now } from "../../time/clock";
import { dayAt, dayWindow, wallTime, weekdayOf } from "../../time/days";
import { Fullness } from "../../ui/Fullness";
import { Figure } from "../../ui/layout";
import { meaningOf, toneOf } from "../why/alerts";
import type { Trouble } from "./trouble";

const MOST_LINES = 2;

interface Props {
  site: SiteSummary;
  trouble: Trouble;
  stale: boolean;
}

function LocalTime({ timeZone }: { timeZone: string }) {
  const time = wallTime(now(), timeZone);
  return (
    <p class="muted small" title={timeZone}>
      {t("{weekday} {time} local time", { weekday: weekdayName(weekdayOf(time)), time: time.slice(11, 16) })}
    </p>
  );
}

function TroubleLines({ site, trouble, settings }: Omit<Props, "stale"> & { settings?: Settings }) {
  const { zones, alerts } = trouble;
  const shown = alerts.slice(0, MOST_LINES);
  const names = {
    zoneName: (id?: string | null) => settings?.zones[id ?? ""]?.name || (id ?? ""),
    deviceName: (id: string) => settings?.devices[id]?.name || id,
  };
  return (
    <div class="site-trouble small">
      {zones.slice(0, MOST_LINES).map((zone) => (
        <p key={zone.zone_id} class="full-zone">
          <span class="clip grow">{zone.name ?? zone.zone_id}</span>
          <Fullness zone={zone} />
          <span>{`${number(zone.count)} / ${number(zone.capacity)}`}</span>
        </p>
      ))}
      {zones.length > MOST_LINES && (
        <p class="muted">
          {t("{n} more zone is full|{n} more zones are full", { n: zones.length - MOST_LINES })}
        </p>
      )}
      {site.silent && !shown.some(({ kind }) => kind === "device_silent" || kind === "counter_silent") && (
        <p class="site-alert warn">{t("A device has gone silent, so this count may be wrong.")}</p>
      )}
      {shown.map((alert) => (
        <p key={alert.id} class={`site-alert ${toneOf(alert)}`}>
          {meaningOf(alert, names)}
        </p>
      ))}
      {alerts.length > MOST_LINES && (
        <p class="muted">{t("{n} more alert|{n} more alerts", { n: alerts.length - MOST_LINES })}</p>
      )}
    </div>
  );
}

export function SiteCard({ site, trouble, stale }: Props) {
  const id = site.site_id;
  const { data, error } = useLoad(id, async () => {
    const settings = await json<Settings>(siteUrl(id));
    const day = dayAt(now(), settings);
    const { buckets, pending } = await json<Stats>(
      siteUrl(id, "stats", { ...dayWindow(day, settings), by: "all" }),
    );
    return { settings, day, figures: buckets[0], pending };
  });
  return (
    <li>
      <a class={stale ? "card choice stale" : "card choice"} href={href(id)}>
        <h2>{site.name ?? (id === "default" ? t("My site") : id)}</h2>
        {site.timezone && <LocalTime timeZone={site.timezone} />}
        <div class="figures large">
          <Figure
            label={t("Inside now")}
            value={number(site.count)}
            note={stale ? t("May be out of date") : undefined}
          />
          <Figure
            label={t("Footfall today")}
            value={number(data?.figures?.footfall)}
            kind={error ? "stale" : ""}
            note={error && !stale ? t("May be out of date") : undefined}
          />
        </div>
        {data ? <Trend siteId={id} settings={data.settings} day={data.day} /> : <span class="trend" />}
        <TroubleLines site={site} trouble={trouble} settings={data?.settings} />
      </a>
    </li>
  );
}
