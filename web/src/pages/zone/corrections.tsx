// Corrections are events like any other, so they show under "Why this number".

import { useState } from "preact/hooks";
import { json } from "../../api/client";
import type { Occupancy, Presence } from "../../api/types";
import { nameOf } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { pathTo } from "../../site/tree";
import { FormDialog } from "../../ui/Dialog";
import { Input } from "../../ui/fields";
import type { Values } from "../../ui/Form";
import { toast } from "../../ui/toasts";

interface Props {
  zoneId: string;
  onClose: () => void;
}

export function CorrectCount({ zoneId, onClose }: Props) {
  const site = useSite();
  const [believed] = useState(() => site.occupancy(zoneId)?.count);
  const save = async (values: Values) => {
    const counted = values.number("count")!;
    await site.send([{ zone_id: zoneId, count: counted }]);
    const { count } = await json<Occupancy>(site.url("occupancy", { zone_id: zoneId }));
    if (count > counted) {
      throw new Error(
        t(
          "The count stays at {n}: that many are signed in here or counted in the zones inside. Sign out those who have left.",
          { n: count },
        ),
      );
    }
    toast({ text: t("The count is now {n}.", { n: count }) });
  };
  return (
    <FormDialog
      title={t("Correct the count")}
      text={site.zoneName(zoneId)}
      submit={t("Save")}
      onSubmit={save}
      onClose={onClose}
    >
      <Input
        label={t("How many people are inside?")}
        name="count"
        type="number"
        min={0}
        required
        initial={believed}
        onFocus={(event) => event.currentTarget.select()}
      />
    </FormDialog>
  );
}

export function ClearZone({ zoneId, onClose }: Props) {
  const site = useSite();
  const clear = async () => {
    const { zones } = await json<Occupancy>(site.url("occupancy", { zone_id: zoneId }));
    // A roll call reaches the zones below, but each zone has a sensor count of its own.
    const tops = zoneId
      ? [zoneId]
      : zones.filter((zone) => !zone.parent_id && zone.identified > 0).map((zone) => zone.zone_id);
    const events = [
      ...tops.map((zone_id) => ({ zone_id, present: [] })),
      ...zones.filter((zone) => zone.count > 0).map(({ zone_id }) => ({ zone_id, count: 0 })),
    ];
    if (events.length) await site.send(events);
    toast({ text: t("{zone} is empty now.", { zone: site.zoneName(zoneId) }) });
  };
  return (
    <FormDialog
      title={t("Clear {zone}?", { zone: site.zoneName(zoneId) })}
      submit={t("Clear")}
      danger
      onSubmit={clear}
      onClose={onClose}
      text={t(
        "Everyone here and in the zones inside is signed out, and the count goes to 0. History is kept.",
      )}
    />
  );
}

export function SignOut({ person, zoneId, onClose }: Props & { person: Presence }) {
  const site = useSite();
  // Leaving the site is leaving its topmost zone, which ends the stays below too.
  const zone_id = zoneId || (pathTo(site.tree.get(person.zone_id))[0]?.id ?? person.zone_id);
  return (
    <FormDialog
      title={t("Sign out {name}?", { name: nameOf(person) })}
      text={t("They leave {zone} now.", { zone: site.zoneName(zone_id) })}
      submit={t("Sign out")}
      onClose={onClose}
      onSubmit={() => site.send([{ zone_id, person_id: person.person_id, direction: "out" }])}
    />
  );
}
