import { param, setParams } from "../../app/router";
import { t, type Message } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { addDays, isDay } from "../../time/days";
import { Input, Select, type Option } from "../../ui/fields";
import { ZoneSelect } from "../../ui/ZoneSelect";

/** By the server's name for each. */
const RANGES = new Map<string, Message>([
  ["today", "Today"],
  ["yesterday", "Yesterday"],
  ["7d", "Last 7 days"],
  ["30d", "Last 30 days"],
  ["this_week", "This week"],
  ["last_week", "Last week"],
  ["this_month", "This month"],
  ["last_month", "Last month"],
  ["this_year", "This year"],
  ["last_year", "Last year"],
]);

export interface RoomQuery {
  zoneId: string;
  /** One of the server's relative ranges, which counts unless there are `days`. */
  range: string;
  /** Both are included. */
  days?: { first: string; last: string };
  openOnly: boolean;
}

/** What the address asks for. */
export function useRoomQuery(): RoomQuery {
  const { hours, zones } = useSite().settings;
  const hasHours = Boolean(hours) || Object.values(zones).some((zone) => zone.hours);
  const [first, last] = [param("from"), param("to")];
  return {
    zoneId: param("zone"),
    range: RANGES.has(param("range")) ? param("range") : "7d",
    days: isDay(first) && isDay(last) ? { first, last } : undefined,
    openOnly: param("open") ? param("open") === "yes" : hasHours,
  };
}

function DayInput({ label, name }: { label: string; name: "from" | "to" }) {
  const { today } = useSite();
  return (
    <Input
      label={label}
      type="date"
      max={today}
      follows={param(name)}
      onChange={({ currentTarget }) =>
        isDay(currentTarget.value) && setParams({ [name]: currentTarget.value })
      }
    />
  );
}

export function RoomFilters({ query }: { query: RoomQuery }) {
  const site = useSite();
  const chooseRange = (range: string) =>
    setParams(range ? { range, from: "", to: "" } : { range, from: addDays(site.today, -6), to: site.today });
  return (
    <div class="filters room-filters">
      {[...site.tree.values()].some((node) => node.children.length > 0) && (
        <ZoneSelect
          label={t("Within")}
          none={t("Whole site")}
          parentsOnly
          value={query.zoneId}
          onChange={(zone) => setParams({ zone })}
        />
      )}
      <Select
        label={t("Time span")}
        value={query.days ? "" : query.range}
        onChange={chooseRange}
        options={[...[...RANGES].map(([id, title]): Option => [id, t(title)]), ["", t("Other days")]]}
      />
      {query.days && <DayInput label={t("First day")} name="from" />}
      {query.days && <DayInput label={t("Last day")} name="to" />}
      <label class="check">
        <input
          type="checkbox"
          checked={query.openOnly}
          onChange={({ currentTarget }) => setParams({ open: currentTarget.checked ? "yes" : "no" })}
        />
        <span>{t("Opening hours only")}</span>
      </label>
    </div>
  );
}
