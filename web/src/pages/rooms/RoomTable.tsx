import { ArrowDown, ArrowUp } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { param, setParams } from "../../app/router";
import { LEAST_COVERAGE } from "../../charts/curves";
import { matches, percent } from "../../i18n/formats";
import { number, t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { pathTo } from "../../site/tree";
import { Badge } from "../../ui/layout";
import { Meter } from "../../ui/Meter";
import { isUnused, MEASURES, ranked, textOf, usualMeasure, type Measure, type Room } from "./ranking";

const FIRST = 50;

const hasGaps = (room: Room) => room.coverage < LEAST_COVERAGE;

interface RowProps {
  room: Room;
  rank: number;
  by: Measure;
  /** The value of the measure that fills the meter. */
  most: number;
  isPending: boolean;
}

function RoomRow({ room, rank, by, most, isPending }: RowProps) {
  const site = useSite();
  const above = pathTo(site.tree.get(room.zone_id ?? "")?.parent).map((node) => node.name);
  return (
    <tr>
      <th scope="row">
        <div class="room">
          <span class="rank muted">{number(rank)}</span>
          <span class="grow">
            <a href={site.href("zone", { zone: room.zone_id })}>{room.name}</a>
            {above.length > 0 && <span class="muted small clip">{above.join(" › ")}</span>}
          </span>
          {hasGaps(room) ? (
            <Badge tone="warn">{t("{share} coverage", { share: percent(room.coverage) })}</Badge>
          ) : (
            isUnused(room) && !isPending && <Badge tone="plain">{t("Never used")}</Badge>
          )}
          <Meter value={Math.min(most, room[by.id] ?? 0)} of={most} tone="good" />
        </div>
      </th>
      {MEASURES.map((measure) => (
        <td key={measure.id} class={measure === by ? "strong" : undefined}>
          {textOf(room, measure)}
        </td>
      ))}
    </tr>
  );
}

/** Sorted as the address says. A room keeps its rank through a search, and when the order is reversed. */
export function RoomTable({
  rooms,
  search,
  isPending,
}: {
  rooms: Room[];
  search: string;
  isPending: boolean;
}) {
  const [shown, setShown] = useState(FIRST);
  const by = MEASURES.find((measure) => measure.id === param("sort")) ?? usualMeasure(rooms);
  const isRising = param("order") === "rising";
  const ranking = useMemo(() => ranked(rooms, by), [rooms, by]);
  const found = ranking
    .map((room, index) => ({ room, rank: index + 1 }))
    .filter(({ room }) => matches(search, room.name, room.zone_id));
  if (isRising) found.reverse();
  const most = by.isShare ? 1 : (ranking[0]?.[by.id] ?? 0);
  if (!found.length) return <p class="quiet">{t("Nothing matches.")}</p>;
  return (
    <>
      <table class="rooms">
        <thead>
          <tr>
            <th scope="col">{t("Room")}</th>
            {MEASURES.map((measure) => (
              <th
                key={measure.id}
                scope="col"
                aria-sort={measure !== by ? undefined : isRising ? "ascending" : "descending"}
              >
                <button
                  onClick={() =>
                    setParams({ sort: measure.id, order: measure === by && !isRising && "rising" })
                  }
                >
                  {measure === by && (isRising ? <ArrowUp /> : <ArrowDown />)}
                  {t(measure.title)}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {found.slice(0, shown).map(({ room, rank }) => (
            <RoomRow key={room.zone_id} room={room} rank={rank} by={by} most={most} isPending={isPending} />
          ))}
        </tbody>
      </table>
      {found.length > shown && (
        <button type="button" class="button more" onClick={() => setShown(shown * 4)}>
          {t("Show more")}
        </button>
      )}
      <p class="muted small">
        {t(
          "Utilisation is the average count as a share of the capacity, so it needs a capacity. In use is the share of the time with anyone inside.",
        )}{" "}
        {rooms.some(hasGaps) &&
          t(
            "Coverage is the share of the usual traffic that had a working counter. Where it is low, the room was probably used more than it seems.",
          )}
      </p>
    </>
  );
}
