import { SearchX } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { may } from "../access/rights";
import type { Stats } from "../api/types";
import { t } from "../i18n/translate";
import { useGet, useSite } from "../site/hooks";
import type { Site } from "../site/site";
import { dayWindow } from "../time/days";
import { PageHead } from "../ui/layout";
import { Empty, Waiting } from "../ui/states";
import { param, route } from "./router";

const ALL_DAYS = 20_000;

function isNamed(site: Site, zoneId: string): boolean {
  const { classes, devices } = site.settings;
  return (
    site.tree.has(zoneId) ||
    site.zones.isRoom(zoneId) ||
    Object.values(classes).some((weekly) => weekly.zone_id === zoneId) ||
    Object.values(devices).some((device) => device.zone_id === zoneId || device.other_zone_id === zoneId)
  );
}

/**
 * Shows its children unless the address names a zone that the site does not have. The server answers for any
 * id with zeros, which would read as an empty room. A zone that is no longer listed still opens if it has a history.
 */
export function KnownZone({ children }: { children: ComponentChildren }) {
  const site = useSite();
  const zoneId = param("zone");
  const inDoubt = zoneId !== "" && may("counts") && !isNamed(site, zoneId);
  // A rule has no history, and the server refuses to look for one.
  const isRule = site.zones.rules.has(zoneId);
  const asks = inDoubt && !isRule && site.live.link.value !== "connecting";
  const { data, error } = useGet<Stats>(asks ? "stats" : null, {
    zone_id: zoneId,
    ...dayWindow(site.today, site.settings, ALL_DAYS),
    by: "all",
  });
  const wasUsed = data?.buckets.some(
    (all) => all.footfall + all.peak + all.sensor_out + all.unmatched_exits > 0,
  );
  if (!isRule && (!inDoubt || wasUsed)) return <>{children}</>;
  if (!isRule && (!data || data.pending)) return <Waiting error={error} />;
  return (
    <>
      <PageHead title={t("There is no zone “{id}”", { id: zoneId })} />
      <div class="card">
        <Empty icon={SearchX} title={t("The address may be mistyped, or the zone deleted.")}>
          <a class="button primary" href={site.href(route.value.page, { ...route.value.params, zone: "" })}>
            {t("Go on without this zone")}
          </a>
        </Empty>
      </div>
    </>
  );
}
