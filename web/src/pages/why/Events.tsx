import { Download } from "lucide-preact";
import { may } from "../../access/rights";
import { downloadCsv } from "../../api/download";
import type { Member } from "../../api/types";
import { param, setParams } from "../../app/router";
import { matches, nameOf } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { usePaged, useRoster, useSite } from "../../site/hooks";
import { dayWindow, timeInDay } from "../../time/days";
import { DayPicker, useDay } from "../../ui/DayPicker";
import { Input, Select } from "../../ui/fields";
import { Form } from "../../ui/Form";
import { Card, joined } from "../../ui/layout";
import { Segments } from "../../ui/Segments";
import { List, Notice } from "../../ui/states";
import { attempt } from "../../ui/toasts";
import { ZoneSelect } from "../../ui/ZoneSelect";
import { TraceActions } from "../voids/TraceActions";
import { VoidDevice } from "../voids/VoidDevice";
import { Estimate } from "./Estimate";
import { EventRow } from "./EventRow";

const KINDS = ["person", "card", "device", "trace"];

/** People are known by name, and the server knows them by id. */
function peopleCalled(text: string, roster: Member[] = []): Member[] {
  if (!text || roster.some((member) => member.person_id === text)) return [];
  return roster.filter((member) => matches(text, member.name));
}

export function Events() {
  const site = useSite();
  const day = useDay();
  const roster = useRoster().data;
  const [by, text, zone, since] = [
    KINDS.find((kind) => kind === param("by")) ?? "person",
    param("q"),
    param("zone"),
    param("since"),
  ];
  const called = by === "person" ? peopleCalled(text, roster) : [];
  const id =
    called.length === 1 && called[0]!.name?.toLowerCase() === text.toLowerCase()
      ? called[0]!.person_id
      : text;
  // A trace id names its own moment.
  const anyTime = by === "trace" && text !== "";
  const window = dayWindow(day, site.settings);
  const order = param("order") === "newest" ? "newest" : "oldest";
  const params = {
    order,
    [`${by}_id`]: id,
    zone_id: zone,
    ...(!anyTime && { from: since ? timeInDay(day, since, site.settings) : window.from, to: window.to }),
  };
  const events = usePaged("events", params, "live");
  const download = () => attempt(downloadCsv(site.url("events", params), `${site.id}-events-${day}`));

  return (
    <>
      <div class="card inline-form" key={JSON.stringify([by, text, zone, since])}>
        <Form
          submit={t("Search")}
          onSubmit={(values) =>
            setParams(
              Object.fromEntries(["by", "q", "zone", "since"].map((name) => [name, values.text(name)])),
            )
          }
        >
          <Select
            label={t("Search by")}
            name="by"
            initial={by}
            options={[
              ["person", t("Person")],
              ["card", t("Card")],
              ["device", t("Device")],
              ["trace", t("Trace id")],
            ]}
          />
          <Input label={t("Name or id")} name="q" type="search" initial={text} />
          <ZoneSelect label={t("Zone")} name="zone" none={t("Whole site")} initial={zone} />
          <Input label={t("From")} name="since" type="time" initial={since} />
        </Form>
      </div>
      {id === text && called.length > 0 && (
        <Notice tone="info">
          <div class="actions">
            {t("Did you mean")}
            {called.slice(0, 8).map((member) => (
              <button
                key={member.person_id}
                class="button"
                onClick={() => setParams({ q: member.person_id })}
              >
                {joined(nameOf(member), member.groups[0] ?? member.person_id)}
              </button>
            ))}
          </div>
        </Notice>
      )}
      {!text && <Estimate key={zone} zoneId={zone} day={day} />}
      <Card
        title={t("Events")}
        text={t("Each with its zone’s count afterwards.")}
        actions={
          <>
            <Segments
              label={t("Order")}
              value={order}
              onChange={(chosen) => setParams({ order: chosen })}
              options={[
                { value: "oldest", label: t("Oldest first") },
                { value: "newest", label: t("Newest first") },
              ]}
            />
            {!anyTime && <DayPicker />}
            <button class="button" onClick={download}>
              <Download />
              {t("Export")}
            </button>
          </>
        }
      >
        {may("admin") && text && !!events.data?.length && (
          <div class="actions">
            {by === "trace" && <TraceActions traceId={text} />}
            {by === "device" && <VoidDevice deviceId={text} day={day} />}
          </div>
        )}
        <List
          of={events}
          empty={
            anyTime
              ? t("Nothing matches.")
              : site.hasDropped(window.from)
                ? t("Deleted by the retention limit.")
                : t("No such events on this day.")
          }
        >
          {(event) => <EventRow key={event.ref} event={event} />}
        </List>
      </Card>
    </>
  );
}
