import { Share2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { growTree } from "../../site/tree";
import { Advanced, Check, DurationField, Input, Select } from "../../ui/fields";
import type { Values } from "../../ui/Form";
import { joined } from "../../ui/layout";
import { ZoneSelect } from "../../ui/ZoneSelect";
import { changesIn } from "./changes";
import { Entries, type Entry } from "./entries";
import { PublicLinks } from "./PublicLinks";
import { HoursField, hoursIn, ResetField, resetIn } from "./rules";

const fieldsOf = (values: Values) => ({
  name: values.text("name"),
  parent_id: values.text("parent_id"),
  capacity: values.number("capacity"),
  max_stay: values.duration("max_stay"),
  hours: hoursIn(values),
  public: values.text("public"),
  reset: resetIn(values),
  count_from: values.flag("sensors") ? "sensors" : null,
});

function Share({ entry: { id, name } }: { entry: Entry }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button
        class="icon-button"
        title={t("Public links")}
        aria-label={t("Public links of {name}", { name })}
        onClick={() => setOpen(true)}
      >
        <Share2 />
      </button>
      {isOpen && <PublicLinks zoneId={id} onClose={() => setOpen(false)} />}
    </>
  );
}

export function Zones() {
  const site = useSite();
  const zones = new Map(Object.entries(site.settings.zones));
  const isPublic = (id: string) => (zones.get(id)?.public ?? "none") !== "none";
  const isRule = (id: string) => site.zones.rules.has(id);
  // A rule stands in for its rooms.
  const strays = [...site.tree.keys()].filter((id) => !zones.has(id) && !site.zones.isRoom(id));
  const outline = growTree([
    ...[...zones].map(([id, zone]) => ({ id, ...zone })),
    ...strays.map((id) => ({ id })),
  ]);
  const entries = [...outline.values()].map(({ id, name, depth }) => {
    const zone = zones.get(id);
    return {
      id,
      name,
      depth,
      fixed: !zone,
      detail: joined(
        isRule(id) ? t("rule for every zone named {pattern}", { pattern: id }) : id,
        zone?.capacity !== undefined && t("{n} place|{n} places", { n: zone.capacity }),
        zone?.hours,
        zone?.public === "count" && t("public count"),
        zone?.public === "level" && t("public level"),
        !zone && t("named only by events"),
      ),
    };
  });
  const save = (id: string, values: Values, isNew: boolean) => {
    const zone = isNew ? fieldsOf(values) : changesIn(values, fieldsOf);
    // A parent must be declared, and an empty patch declares it without changing it.
    const parent = typeof zone.parent_id === "string" && { [zone.parent_id]: {} };
    return site.patch({ zones: { ...parent, [id]: zone } });
  };
  const remove = async (id: string, _: Values, confirm: boolean) => {
    const stored = (await site.reread()).zones;
    const orphans = Object.entries(stored)
      .filter(([, zone]) => zone.parent_id === id)
      .map(([child]) => [child, { parent_id: stored[id]?.parent_id ?? null }] as const);
    return site.patch({ zones: { ...Object.fromEntries(orphans), [id]: null } }, { confirm });
  };
  const inUse = (id: string) => {
    const held = Object.entries(site.settings.classes).filter(([, weekly]) => weekly.zone_id === id);
    const names = [...new Set(held.map(([classId, weekly]) => weekly.name ?? classId))];
    return {
      code: "zone_in_use",
      title: t("Remove a zone that classes use?"),
      text: t("These would still expect their pupils there, until you give them another room: {names}", {
        names: names.slice(0, 8).join(", ") + (names.length > 8 ? ", …" : ""),
      }),
      yes: t("Remove it anyway"),
    };
  };
  const fields = (id: string) => {
    const zone = zones.get(id);
    return (
      <>
        <Input label={t("Name")} name="name" initial={zone?.name ?? id} required maxLength={80} />
        <ZoneSelect
          label={t("Lies within")}
          name="parent_id"
          none={t("No other zone")}
          except={id}
          lastingOnly
          initial={zone?.parent_id}
        />
        <Input
          label={t("Capacity")}
          name="capacity"
          type="number"
          min={0}
          initial={zone?.capacity}
          hint={t("Leave it empty for no limit.")}
        />
        <HoursField initial={zone?.hours} ofZone />
        <Select
          label={t("Anyone may see")}
          name="public"
          initial={isPublic(id) ? zone?.public : ""}
          options={[
            ["", t("Nothing")],
            ["level", t("Only quiet, busy or full")],
            ["count", t("The count")],
          ]}
          hint={t(
            isRule(id)
              ? "With no key, and never who is there."
              : "With no key, and never who is there. Once saved, the zone has its links in the list.",
          )}
        />
        <Advanced>
          {!id && (
            <Input
              label={t("Id")}
              name="id"
              hint={t(
                "What devices and files call it. Left empty, it is made from the name. An id such as match-* makes a rule for every zone that begins so.",
              )}
            />
          )}
          <DurationField
            label={t("Longest stay")}
            name="max_stay"
            initial={zone?.max_stay}
            hint={t("Left empty, it is that of the zone above, or the site’s.")}
          />
          <ResetField initial={zone?.reset} ofZone />
          <Check
            label={t("Count from door counters only")}
            hint={t("For places where people badge in, but leave unread.")}
            name="sensors"
            initial={zone?.count_from === "sensors"}
          />
        </Advanced>
      </>
    );
  };
  return (
    <Entries
      title={t("Zones")}
      text={t("Buildings, floors and rooms. Whoever is in a room also counts for the zones around it.")}
      add={t("Add a zone")}
      warning={t("Its events are kept, and the zones inside it move up a level.")}
      entries={entries}
      fields={fields}
      readIds={async () => Object.keys((await site.reread()).zones)}
      onSave={save}
      onRemove={remove}
      question={inUse}
      extra={(entry) => isPublic(entry.id) && !isRule(entry.id) && <Share entry={entry} />}
    />
  );
}
