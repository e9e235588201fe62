// Corrections are events like any other, so they show under "Why this number".

import { json } from "../../api/client";
import type { Occupancy, Presence } from "../../api/types";
import { nameOf } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { pathTo } from "../../site/tree";
import { FormDialog } from "../../ui/Dialog";
import { toast } from "../../ui/toasts";
import { dated, useMoment } from "./moment";

interface Props {
  zoneId: string;
  onClose: () => void;
}

export function ClearZone({ zoneId, day, onClose }: Props & { day: string }) {
  const site = useSite();
  const { at, field } = useMoment(day);
  const clear = async () => {
    const { zones } = await json<Occupancy>(site.url("occupancy", { zone_id: zoneId, at }));
    // A roll call reaches the zones below, but each zone has a sensor count of its own.
    const tops = zoneId
      ? [zoneId]
      : zones.filter((zone) => !zone.parent_id && zone.identified > 0).map((zone) => zone.zone_id);
    // An estimate of 0 may still allow for some people, or come from a sum above 0.
    const uncleared = zones.filter((zone) => zone.high > 0 || zone.counted > 0);
    const events = [
      ...tops.map((zone_id) => ({ zone_id, present: [] })),
      ...uncleared.map(({ zone_id }) => ({ zone_id, count: 0 })),
    ];
    if (events.length) await site.send(dated(events, at));
    toast({
      text: t(at ? "{zone} was cleared at that time." : "{zone} is empty now.", {
        zone: site.zoneName(zoneId),
      }),
    });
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
    >
      {field}
    </FormDialog>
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
