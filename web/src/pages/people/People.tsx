import { Ban, CreditCard } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Member } from "../../api/types";
import { byText, nameOf } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { readRoster, useRoster, useSite } from "../../site/hooks";
import { joined } from "../../ui/layout";
import { heldNow } from "../../site/cards";
import { Entries, type Entry } from "../setup/entries";
import { BlockCard } from "./BlockCard";
import { Enrol } from "./Enrol";
import { Lookalikes } from "./Lookalikes";
import { addPerson, editPerson, MistakeField, PersonFields, removePerson } from "./PersonFields";
import { RosterUpload } from "./RosterUpload";

export function People() {
  const site = useSite();
  const { data: roster, error } = useRoster();
  const [enrolling, setEnrolling] = useState<Member>();
  const [blocking, setBlocking] = useState<Member>();
  const find = (id: string) => roster?.find((member) => member.person_id === id);
  const entries = roster?.map((member) => ({
    id: member.person_id,
    name: nameOf(member),
    detail: joined(
      member.person_id,
      member.groups.join(", "),
      ...member.cards.filter(heldNow).map((card) => t("card {id}", { id: card.card_id })),
    ),
  }));
  const cardActions = ({ id, name }: Entry) => (
    <>
      {find(id)?.cards.some(heldNow) && (
        <button
          class="icon-button"
          title={t("Block a card")}
          aria-label={t("Block a card of {name}", { name })}
          onClick={() => setBlocking(find(id))}
        >
          <Ban />
        </button>
      )}
      <button
        class="icon-button"
        title={t("Enrol a card")}
        aria-label={t("Enrol a card for {name}", { name })}
        onClick={() => setEnrolling(find(id))}
      >
        <CreditCard />
      </button>
    </>
  );
  return (
    <>
      <RosterUpload />
      <Lookalikes />
      <Entries
        title={t("People")}
        text={t("The roster: names, groups and cards.")}
        add={t("Add a person")}
        warning={t("Their groups and cards end today. Their past lessons and swipes stay, under their name.")}
        removalFields={
          <MistakeField
            hint={t("They leave every past register, and their cards’ swipes belong to nobody.")}
          />
        }
        entries={entries?.sort(byText((entry) => entry.name))}
        error={error}
        fields={(id) => <PersonFields member={find(id)} />}
        readIds={async () => (await readRoster(site)).map((member) => member.person_id)}
        onSave={(id, values, isNew) => (isNew ? addPerson : editPerson)(site, id, values)}
        onRemove={(id, values) => removePerson(site, id, values)}
        extra={cardActions}
      />
      {blocking && <BlockCard member={blocking} onClose={() => setBlocking(undefined)} />}
      {enrolling && <Enrol member={enrolling} onClose={() => setEnrolling(undefined)} />}
    </>
  );
}
