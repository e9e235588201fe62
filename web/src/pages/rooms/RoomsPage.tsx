import { Download } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { json } from "../../api/client";
import { downloadCsv } from "../../api/download";
import type { Stats } from "../../api/types";
import { useLoad } from "../../api/useLoad";
import { LEAST_COVERAGE } from "../../charts/curves";
import { shortDay } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import type { Site } from "../../site/site";
import { below } from "../../site/tree";
import { dayAt, dayWindow, wallTime } from "../../time/days";
import { SearchBox } from "../../ui/fields";
import { Card, joined, PageHead } from "../../ui/layout";
import { Notice, Waiting } from "../../ui/states";
import { attempt } from "../../ui/toasts";
import { isUnused, type Room } from "./ranking";
import { RoomFilters, useRoomQuery, type RoomQuery } from "./RoomFilters";
import { RoomTable } from "./RoomTable";

/** A year of some hundred rooms takes the server a while. */
const REFRESH_MS = 300_000;
const TIMEOUT_MS = 120_000;
const SEARCHABLE_FROM = 9;

function urlOf({ zoneId, range, days, openOnly }: RoomQuery, site: Site): string {
  const window = days
    ? { from: dayWindow(days.first, site.settings).from, to: dayWindow(days.last, site.settings).to }
    : { range };
  return site.url("stats", { zones: "rooms", by: "all", zone_id: zoneId, open: openOnly, ...window });
}

/** The first and last day that a room's figures are of. Relative ranges run from midnight, and chosen days are the site's. */
function daysOf({ from, to }: Room, query: RoomQuery, { settings }: Site): string[] {
  const end = Date.parse(to) - 1;
  const last = query.days ? dayAt(end, settings) : wallTime(end, settings.timezone).slice(0, 10);
  return [...new Set([from.slice(0, 10), last])];
}

function Ranking({ query }: { query: RoomQuery }) {
  const site = useSite();
  const { tree } = site;
  const [search, setSearch] = useState("");
  const url = urlOf(query, site);
  const { data, error, readAt } = useLoad(url, () => json<Stats>(url, { timeoutMs: TIMEOUT_MS }), {
    every: REFRESH_MS,
  });
  const rooms = useMemo(
    () => (data?.buckets ?? []).map((bucket): Room => ({ ...bucket, name: bucket.name || bucket.zone_id! })),
    [data],
  );
  const days = rooms[0] ? daysOf(rooms[0], query, site) : [];
  const unused = rooms.filter((room) => isUnused(room) && room.coverage >= LEAST_COVERAGE).length;
  // The server leaves out a room that had no open time.
  const listed = new Set(rooms.map((room) => room.zone_id));
  const shut = below(tree, query.zoneId).filter(
    ({ id, children }) => !children.length && site.zones.declared.has(id) && !listed.has(id),
  ).length;
  const download = () => attempt(downloadCsv(url, [query.zoneId || site.id, "rooms", ...days].join("-")));
  return (
    <Card
      title={t("Ranking")}
      text={joined(
        days.map((day) => shortDay(day, day.slice(0, 4) !== site.today.slice(0, 4))).join(" – "),
        rooms.length > 0 && t("{n} room|{n} rooms", { n: rooms.length }),
        unused > 0 && !data?.pending && t("{n} never used", { n: unused }),
        Boolean(error && data) && t("As of {time}", { time: site.when(readAt) }),
      )}
      actions={
        <>
          {(rooms.length >= SEARCHABLE_FROM || search) && (
            <SearchBox label={t("Find a room")} value={search} onChange={setSearch} />
          )}
          {rooms.length > 0 && (
            <button class="button" onClick={download}>
              <Download />
              {t("Export")}
            </button>
          )}
        </>
      }
    >
      {data?.pending && <Notice tone="info">{t("Still counting the newest events.")}</Notice>}
      {!data ? (
        <Waiting error={error} />
      ) : rooms.length > 0 ? (
        <RoomTable rooms={rooms} search={search} isPending={data.pending} />
      ) : (
        <p class="quiet">
          {tree.size ? t("There are no figures for these days.") : t("There are no rooms yet.")}
        </p>
      )}
      {data && query.openOnly && shut > 0 && (
        <p class="muted small">
          {t(
            "{n} room was not open on these days, and is left out.|{n} rooms were not open on these days, and are left out.",
            { n: shut },
          )}
        </p>
      )}
    </Card>
  );
}

/** Ranks the zones that have no zone inside them. */
export function RoomsPage() {
  const query = useRoomQuery();
  return (
    <>
      <PageHead
        title={t("Rooms")}
        text={t("How much each room is used, from the busiest to those that nobody entered.")}
      />
      <RoomFilters query={query} />
      {query.days && query.days.last < query.days.first ? (
        <Notice tone="warn">{t("The last day is before the first.")}</Notice>
      ) : (
        <Ranking query={query} />
      )}
    </>
  );
}
