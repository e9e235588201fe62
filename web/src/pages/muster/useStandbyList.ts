import { may } from "../../access/rights";
import { json } from "../../api/client";
import type { Muster } from "../../api/types";
import { useLoad } from "../../api/useLoad";
import { keep, recall } from "../../offline/storage";
import { useSite } from "../../site/hooks";
import type { Site } from "../../site/site";
import { pathTo } from "../../site/tree";

/** More would not fit in a browser's storage beside the muster made from it. */
const MOST_PEOPLE = 5000;

/** Keeps the list that a muster of the whole site would have, for when the server is gone. */
export function useStandbyList(pace: "live" | "slow") {
  const site = useSite();
  const load = async () => {
    if ((site.occupancy("")?.identified ?? Infinity) > MOST_PEOPLE) return;
    const list = await json<Muster>(site.url("muster"));
    // The session may have ended meanwhile.
    if (may("muster", site.id)) keep(`standby:${site.id}`, list);
  };
  const heard = site.live.link.value !== "connecting";
  useLoad(heard ? site.id : null, load, {
    every: 30_000,
    follow: pace === "live" ? site.live.version : undefined,
  });
}

export function lastListOf(site: Site, zoneId: string): Muster | undefined {
  const list = recall<Muster>(`standby:${site.id}`);
  if (!list || !zoneId) return list;
  const isWithin = (id: string | null) =>
    id === zoneId || pathTo(site.tree.get(id ?? "")).some((node) => node.id === zoneId);
  const zone = site.occupancy(zoneId);
  return {
    ...list,
    zone_id: zoneId,
    people: list.people.filter((person) => isWithin(person.zone_id)),
    // Failing the zone's own figure, the site's errs on the safe side.
    unidentified: zone ? Math.max(0, zone.count - zone.identified) : list.unidentified,
  };
}
