import { json, siteUrl } from "../../api/client";
import type { Settings, SiteList, Stats } from "../../api/types";
import { useLoad } from "../../api/useLoad";
import { href } from "../../app/router";
import { Trend } from "../../charts/Trend";
import { number, t } from "../../i18n/translate";
import { now } from "../../time/clock";
import { dayAt, dayWindow } from "../../time/days";
import { Figure } from "../../ui/layout";

export function SiteCard({ site, stale }: { site: SiteList["sites"][number]; stale: boolean }) {
  const id = site.site_id;
  const { data } = useLoad(id, async () => {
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
        <div class="figures large">
          <Figure
            label={t("Inside now")}
            value={number(site.count)}
            note={stale ? t("May be out of date") : undefined}
          />
          <Figure label={t("Footfall today")} value={number(data?.figures?.footfall)} />
        </div>
        {data ? <Trend siteId={id} settings={data.settings} day={data.day} /> : <span class="trend" />}
      </a>
    </li>
  );
}
