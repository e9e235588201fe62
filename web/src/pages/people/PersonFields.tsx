// The form of one person, and what it sends.

import { useState } from "preact/hooks";
import { change, json } from "../../api/client";
import type { Card, Member } from "../../api/types";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import type { Site } from "../../site/site";
import { now } from "../../time/clock";
import { Check, Input } from "../../ui/fields";
import type { Values } from "../../ui/Form";
import { differences } from "../setup/changes";
import { withDays } from "./dates";
import { correctedMemberships, Memberships } from "./Memberships";

function groupsIn(values: Values): string[] {
  return (values.text("groups") ?? "").split(/[,;，、]/).flatMap((group) => group.trim() || []);
}

function urlOf(site: Site, personId: string, values?: Values): string {
  return site.url(`roster/${encodeURIComponent(personId)}`, { from: values?.flag("mistake") && "always" });
}

export function addPerson(site: Site, person_id: string, values: Values) {
  return change("POST", site.url("roster"), [
    { person_id, name: values.text("name"), groups: groupsIn(values) },
  ]);
}

export async function editPerson(site: Site, personId: string, values: Values) {
  const name = values.text("name");
  const { added, removed } = differences(groupsIn(values.before), groupsIn(values));
  const stored = await json<Member>(urlOf(site, personId));
  return change("PATCH", urlOf(site, personId, values), {
    ...(name !== values.before.text("name") && { name }),
    memberships: correctedMemberships(values, stored.memberships),
    add_groups: added,
    remove_groups: removed,
    remove_cards: values.all("remove_card").map((text) => JSON.parse(text) as Card),
  });
}

export function removePerson(site: Site, personId: string, values: Values) {
  return change("DELETE", urlOf(site, personId, values));
}

export function MistakeField({ hint }: { hint: string }) {
  return <Check label={t("It was a mistake: also for the past")} hint={hint} name="mistake" />;
}

function RemoveCard({ card }: { card: Card }) {
  const site = useSite();
  const hasEnded = card.removed || Date.parse(card.until ?? "") <= now();
  return (
    <Check
      label={t("Remove card {id}", { id: hasEnded ? card.card_id : withDays(card.card_id, card) })}
      hint={
        hasEnded
          ? t("Ended: {time}. Removing it matters only for the past.", { time: site.when(card.until) })
          : undefined
      }
      name="remove_card"
      value={JSON.stringify({ card_id: card.card_id, from: card.from })}
    />
  );
}

export function PersonFields(props: { member?: Member }) {
  const [member] = useState(props.member);
  return (
    <>
      <Input label={t("Name")} name="name" initial={member?.name} required maxLength={80} />
      {!member && (
        <Input
          label={t("Id")}
          name="id"
          hint={t("A student or staff number. Left empty, it is made from the name.")}
        />
      )}
      <Input
        label={t("Groups")}
        name="groups"
        initial={member?.groups.join(", ")}
        hint={t("Classes or teams, with commas between them.")}
      />
      {member && (
        <>
          {member.cards.map((card) => (
            <RemoveCard key={`${card.card_id} ${card.from}`} card={card} />
          ))}
          <MistakeField
            hint={t("Otherwise groups and cards change from today, and earlier lessons stay as they were.")}
          />
          <Memberships initial={member.memberships} />
        </>
      )}
    </>
  );
}
