// A site with no timetable has no lessons to mark, but can still see who of a group came in a window of time.

import { Download, Users } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { may } from "../../access/rights";
import { downloadCsv } from "../../api/download";
import type { Attendance } from "../../api/types";
import { param, route, setParams } from "../../app/router";
import { t } from "../../i18n/translate";
import { groupsOf, useGet, useIsKept, useRoster, useSite } from "../../site/hooks";
import type { Site } from "../../site/site";
import { addDays, dayStart, dayWindow } from "../../time/days";
import { DayPicker, useDay } from "../../ui/DayPicker";
import { Input, Select, type Option } from "../../ui/fields";
import { Card, PageHead } from "../../ui/layout";
import { Empty, Notice, Waiting } from "../../ui/states";
import { attempt } from "../../ui/toasts";
import { ZoneSelect } from "../../ui/ZoneSelect";
import { rememberChoice } from "./lastChoice";
import { People, Sums } from "./People";
import { PersonSheet } from "./PersonSheet";

const USUAL_GRACE = "5m";
const FIRST = 120;

/** The window that the address describes. Without a start it is the whole day, and nobody is late. */
function windowOn(site: Site, day: string) {
  const start = param("start");
  if (!start) return dayWindow(day, site.settings);
  const end = param("end") || dayStart(site.settings);
  const grace = param("grace") || USUAL_GRACE;
  return { from: `${day}T${start}`, to: `${addDays(day, end > start ? 0 : 1)}T${end}`, grace };
}

function Picker({ groups }: { groups: string[] }) {
  const site = useSite();
  const { params } = route.value;
  useEffect(() => rememberChoice(site, { params: { ...params, day: "" } }), [site, params]);
  const clock = (name: "start" | "end", label: string) => (
    <Input
      label={label}
      type="time"
      follows={param(name)}
      disabled={name === "end" && !param("start")}
      onChange={(event) => setParams({ [name]: event.currentTarget.value })}
    />
  );
  return (
    <div class="card picker">
      <Select
        label={t("Group")}
        value={param("group")}
        onChange={(group) => setParams({ group })}
        options={[["", t("Everyone")], ...groups.map((group): Option => [group, group])]}
      />
      <ZoneSelect
        label={t("Zone")}
        none={t("Whole site")}
        value={param("zone")}
        onChange={(zone) => setParams({ zone })}
      />
      {clock("start", t("Starts"))}
      {clock("end", t("Ends"))}
    </div>
  );
}

function WhoCame() {
  const site = useSite();
  const day = useDay();
  const params = {
    group: param("group"),
    zone_id: param("zone"),
    ...windowOn(site, day),
    timetable: "false",
  };
  const isKept = useIsKept(params.from);
  const { data, error } = useGet<Attendance>(isKept ? "attendance" : null, params, "live");
  const [openId, setOpenId] = useState<string>();
  if (isKept === false) return <p class="quiet">{t("Deleted by the retention limit.")}</p>;
  if (!data) return <Waiting error={error} />;
  if (!data.lessons.length) return <p class="quiet">{t("This lesson has not begun.")}</p>;

  const open = data.attendance.find((person) => person.person_id === openId);
  const download = () =>
    downloadCsv(site.url("attendance", params), `roll-call-${params.group || site.id}-${day}`);
  return (
    <Card
      title={params.group || t("Everyone")}
      actions={
        <button class="button" onClick={() => attempt(download())}>
          <Download />
          {t("Export")}
        </button>
      }
    >
      <Sums people={data.attendance} />
      <People people={data.attendance} first={FIRST} onOpen={setOpenId} />
      {open && <PersonSheet person={open} onClose={() => setOpenId(undefined)} />}
    </Card>
  );
}

export function WindowAttendance() {
  const site = useSite();
  const roster = useRoster();
  const setUp = (tab: string, text: string, kind = "button") =>
    may("admin") && (
      <a class={kind} href={site.href("setup", { tab })}>
        {text}
      </a>
    );
  return (
    <>
      <PageHead title={t("Roll call")}>
        <DayPicker />
      </PageHead>
      {!roster.data ? (
        <Waiting error={roster.error} />
      ) : roster.data.length === 0 ? (
        <div class="card">
          <Empty
            icon={Users}
            title={t("Who do you expect?")}
            text={t("A roll call needs a list of names. A spreadsheet will do.")}
          >
            {setUp("people", t("Add people"), "button primary")}
          </Empty>
        </div>
      ) : (
        <>
          <Notice tone="info" action={setUp("classes", t("Set up a timetable"))}>
            {t("This shows who swiped. To mark people, the site needs a timetable.")}
          </Notice>
          <Picker groups={groupsOf(roster.data)} />
          <WhoCame />
        </>
      )}
    </>
  );
}
