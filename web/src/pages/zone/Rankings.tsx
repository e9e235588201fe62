import type { ComponentChildren } from "preact";
import { may } from "../../access/rights";
import type { Schemas } from "../../api/types";
import { param } from "../../app/router";
import { duration, nameOf } from "../../i18n/formats";
import { number, t } from "../../i18n/translate";
import { useDayFigures, useGet, useIsKept, useSite } from "../../site/hooks";
import { below } from "../../site/tree";
import { dayWindow } from "../../time/days";
import { Card } from "../../ui/layout";
import { Meter } from "../../ui/Meter";
import { List } from "../../ui/states";

const PLACES = 5;
const LONGEST_RANKING = 10_000;

interface Place {
  name: string;
  href: string;
  score: number;
  text: string;
}

function Ranking({
  title,
  text,
  actions,
  places,
  empty,
  error,
}: {
  title: string;
  text?: string;
  actions?: ComponentChildren;
  places?: Place[];
  empty: string;
  error: unknown;
}) {
  return (
    <Card title={title} text={text} actions={actions}>
      <List of={{ data: places, error }} empty={empty}>
        {(place) => (
          <li key={place.href} class="place">
            <a class="clip" href={place.href}>
              {place.name}
            </a>
            <Meter value={place.score} of={places![0]!.score} tone="good" />
            <span>{place.text}</span>
          </li>
        )}
      </List>
    </Card>
  );
}

export function Rankings({ zoneId, day }: { zoneId: string; day: string }) {
  const site = useSite();
  // Without a window, the nodes of a large site share one ranking of the current period.
  const isPeriod = day === site.today && site.settings.periods.length === 1;
  const params = { zone_id: zoneId, limit: PLACES, ...(!isPeriod && dayWindow(day, site.settings)) };
  const isParent = (id: string) => Boolean(site.tree.get(id)?.children.length) || site.zones.hasRooms(id);
  const hasZones = !zoneId || isParent(zoneId);
  // Floors and buildings rank above their own rooms, so the ranking must be long enough to have rooms without them.
  const parents = new Set(
    below(site.tree, zoneId)
      .map((node) => node.id)
      .filter(isParent),
  );
  const zones = useGet<Schemas["ZoneRanking"]>(
    hasZones ? "rankings/zones" : null,
    { ...params, limit: Math.min(LONGEST_RANKING, PLACES + parents.size) },
    30_000,
  );
  const rooms = zones.data?.zones.filter((zone) => !parents.has(zone.zone_id!)).slice(0, PLACES);
  const isKept = useIsKept(dayWindow(day, site.settings).from);
  const people = useGet<Schemas["PeopleRanking"]>(
    may("people") && isKept ? "rankings/people" : null,
    params,
    30_000,
  );
  // An empty ranking does not mean an empty room: sensors know no names, and a zone may be counted only at its own door.
  const figures = useDayFigures(zoneId, day).data;
  const nobody = figures?.footfall === 0 && figures.peak === 0 ? t("Nobody came on this day.") : undefined;
  return (
    <>
      {hasZones && (
        <Ranking
          title={t("Busiest rooms")}
          text={t("By footfall.")}
          actions={
            <a href={site.href("rooms", { zone: zoneId, from: day, to: day, open: "no", sort: "footfall" })}>
              {t("All rooms")}
            </a>
          }
          empty={nobody ?? t("No arrivals were counted in the zones inside.")}
          error={zones.error}
          places={rooms?.map((zone) => ({
            name: site.zoneName(zone.zone_id),
            href: site.href("zone", { zone: zone.zone_id, day: param("day") }),
            score: zone.footfall,
            text: number(zone.footfall),
          }))}
        />
      )}
      {may("people") && isKept === false && (
        <Card title={t("Who stayed longest")}>
          <p class="quiet">{t("Deleted by the retention limit.")}</p>
        </Card>
      )}
      {may("people") && isKept !== false && (
        <Ranking
          title={t("Who stayed longest")}
          empty={nobody ?? t("No known person stayed. People without a badge are not listed.")}
          error={people.error}
          places={people.data?.people.map((person) => ({
            name: nameOf(person),
            href: site.href("why", { by: "person", q: person.person_id, day: param("day") }),
            score: person.minutes,
            text: duration(person.minutes * 60),
          }))}
        />
      )}
    </>
  );
}
