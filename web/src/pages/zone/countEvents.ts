// Which events bring a zone to the number that someone has counted.
//
// A `count` event sets the zone's sensor count, which only a sensor lowers again. Where people badge in and out,
// it would outlast them all. So there the correction signs people out and in, and those whom nobody can name
// become visitors, who are listed and signed out like anyone else.

import { json } from "../../api/client";
import type { NewEvent, Occupancy, Presence, Schemas, Stats } from "../../api/types";
import { t } from "../../i18n/translate";
import { randomId } from "../../offline/outbox";
import type { Site } from "../../site/site";
import { addDays, dayWindow } from "../../time/days";
import { secondsIn } from "../../time/durations";

const VISITOR = /^visitor-[0-9a-f]{8}$/;
const MOST_VISITORS = 1000;

/** A zone as it is now, or was `at` a past moment. */
export interface ZoneState {
  zoneId: string;
  at?: string;
  count: number;
  /** The count without the zone's own sensor count: known people, and the unidentified of the zones inside. */
  floor: number;
  /** Everyone who is signed in. */
  people: Presence[];
  /** Those of them whose exit would lower the count: no sensor of a zone inside counts them anyway. */
  removable: Presence[];
  /** Whether badges keep the count, and no sensor of the zone's own. */
  byBadges: boolean;
  /** Whether the zone may have a sensor count above 0. */
  hasSensorCount: boolean;
}

export const isVisitor = (person: Presence) => VISITOR.test(person.person_id);

export async function readZoneState(site: Site, zoneId: string, at?: string): Promise<ZoneState> {
  const zone_id = zoneId;
  const day = dayOf(at ?? site.wallTime, site);
  const window = dayWindow(day, site.settings);
  const arrivals = (days: number) =>
    json<Stats>(site.url("stats", { zone_id, ...dayWindow(day, site.settings, days), by: "all" })).then(
      ({ buckets }) => buckets[0],
    );
  const [occupancy, { people }, ofDay, { corrections }] = await Promise.all([
    json<Occupancy>(site.url("occupancy", { zone_id, at })),
    json<Schemas["People"]>(site.url("people", { zone_id, at, limit: 10_000 })),
    arrivals(1),
    json<Schemas["Corrections"]>(site.url("corrections", { zone_id, ...window })),
  ]);
  const { count, identified, zones } = occupancy;
  const bySensors = (id: string) => site.zones.settingsOf(id)?.count_from === "sensors";
  const inner = zones.filter((zone) => zone.parent_id === zoneId);
  const floor = bySensors(zoneId)
    ? 0
    : inner.reduce((sum, zone) => sum + zone.count - zone.identified, identified);

  const sensedInside = new Set(
    zones
      .filter((zone) => zone.zone_id !== zoneId && (zone.count > zone.identified || bySensors(zone.zone_id)))
      .map((zone) => zone.zone_id),
  );
  const removable = people.filter(
    (person) => !site.zones.pathTo(person.zone_id).some((id) => sensedInside.has(id)),
  );

  // Before anyone has come that day, the last week tells how the zone is counted.
  const { entries = 0, sensor_in = 0 } =
    (ofDay?.entries || ofDay?.sensor_in ? ofDay : await arrivals(7)) ?? {};
  const wasSetByHand = corrections.some((event) => event.zone_id === zoneId && event.count);
  // A door sensor sees those with a badge too, so a few stray crossings are none. A camera makes no crossings.
  const hasSensor = sensor_in > 0 ? 2 * sensor_in >= entries : count > floor && !wasSetByHand;
  return {
    zoneId,
    at,
    count,
    floor,
    people,
    removable,
    byBadges: !bySensors(zoneId) && !hasSensor && (floor > 0 || entries > 0),
    hasSensorCount: count > floor || sensor_in > 0 || wasSetByHand,
  };
}

/** The site's day that a time on its clock belongs to. */
function dayOf(at: string, site: Site): string {
  const date = at.slice(0, 10);
  return at < dayWindow(date, site.settings).from ? addDays(date, -1) : date;
}

/** A stay that a correction opens ends with its day, unless the zone's TTL ends it sooner. */
function deadlineOf(site: Site, { zoneId, at = site.wallTime }: ZoneState): string | undefined {
  const { settings } = site;
  const stays = site.zones.pathTo(zoneId).map((id) => site.zones.settingsOf(id)?.max_stay);
  const ttlMs = 1000 * secondsIn(stays.findLast(Boolean) ?? settings.max_stay) * settings.safety_factor;
  const end = dayWindow(dayOf(at, site), settings).to;
  return Date.parse(`${end}Z`) - Date.parse(`${at}Z`) < ttlMs ? end : undefined;
}

/** How many people the user has to name as gone, beyond the visitors. */
export function namesNeeded(state: ZoneState, counted: number): number {
  return Math.max(0, state.floor - counted - state.removable.filter(isVisitor).length);
}

function departures(state: ZoneState, counted: number, named: string[]): string[] {
  const least = state.floor - state.removable.length;
  if (counted < least)
    throw new Error(t("The zones inside count {n} by themselves. Correct them first.", { n: least }));
  const gone = state.removable.filter((person) => named.includes(person.person_id));
  const surplus = Math.max(0, state.floor - counted);
  const missing = namesNeeded(state, counted) - gone.length;
  if (missing > 0)
    throw new Error(
      t("Tick {n} more person who has left.|Tick {n} more people who have left.", { n: missing }),
    );
  if (gone.length > surplus) throw new Error(t("Tick no more than {n}.", { n: surplus }));
  const visitors = state.removable.filter(isVisitor).slice(0, surplus - gone.length);
  return [...gone, ...visitors].map((person) => person.person_id);
}

/** `left` and `came` are the people whom the user has named. Throws if they do not fit `counted`. */
export function eventsFor(
  site: Site,
  state: ZoneState,
  { counted, left, came }: { counted: number; left: string[]; came: string[] },
): NewEvent[] {
  if (counted === state.count) return [];
  const zone_id = state.zoneId;
  const exits = departures(state, counted, left).map((person_id): NewEvent => ({
    zone_id,
    person_id,
    direction: "out",
  }));
  const lacking = Math.max(0, counted - state.floor);
  if (!state.byBadges) return [...exits, { zone_id, count: counted }];

  const known = came.filter((id) => !state.people.some((person) => person.person_id === id));
  if (known.length > lacking) throw new Error(t("Tick no more than {n}.", { n: lacking }));
  if (lacking - known.length > MOST_VISITORS)
    throw new Error(t("A correction adds at most {n} people without a name.", { n: MOST_VISITORS }));
  const visitors = Array.from({ length: lacking - known.length }, () => `visitor-${randomId(4)}`);
  const deadline = deadlineOf(site, state);
  const enter = (person_id: string, expires_at?: string): NewEvent => ({
    zone_id,
    person_id,
    direction: "in",
    expires_at,
  });
  return [
    ...exits,
    // Someone with a badge who is here now will swipe out, whenever that is.
    ...known.map((id) => enter(id, state.at && deadline)),
    ...visitors.map((id) => enter(id, deadline)),
    ...(state.hasSensorCount ? [{ zone_id, count: 0 }] : []),
  ];
}
