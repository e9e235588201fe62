import { useState } from "preact/hooks";
import { change } from "../../api/client";
import type { Card, Member } from "../../api/types";
import { nameOf } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { stamp } from "../../time/clock";
import { FormDialog } from "../../ui/Dialog";
import { Check, Input } from "../../ui/fields";
import type { Values } from "../../ui/Form";
import { toast } from "../../ui/toasts";
import { heldNow, holderOf } from "../../site/cards";

export function Enrol({
  member,
  roster = [],
  onClose,
}: {
  member: Member;
  roster?: Member[];
  onClose: () => void;
}) {
  const site = useSite();
  const [contested, setContested] = useState<string>();
  const held = member.cards.filter(heldNow);
  const bind = (person: Member, card: Card) =>
    change("POST", site.url(`roster/${encodeURIComponent(person.person_id)}/cards`), card);

  const save = async (values: Values) => {
    const card_id = values.text("card")?.normalize() ?? "";
    const holder = holderOf(card_id, roster);
    const moment = stamp();
    if (holder && holder.person_id !== member.person_id) {
      setContested(card_id);
      if (contested !== card_id || !values.flag("hand_on"))
        throw new Error(t("This card belongs to {name}.", { name: nameOf(holder) }));
      await bind(holder, {
        ...holder.cards.find((card) => card.card_id === card_id && heldNow(card))!,
        until: moment,
      });
    }
    if (holder?.person_id !== member.person_id) {
      // A new card claims its earlier swipes. One that has had a holder leaves those with them.
      const used = roster.some((each) => each.cards.some((card) => card.card_id === card_id));
      await bind(member, { card_id, from: used ? moment : undefined });
    }
    if (values.flag("retire")) {
      for (const card of held) if (card.card_id !== card_id) await bind(member, { ...card, until: moment });
    }
    toast({ text: t("Card {id} now belongs to {name}.", { id: card_id, name: nameOf(member) }) });
  };
  return (
    <FormDialog
      title={t("Enrol a card for {name}", { name: nameOf(member) })}
      text={t("Swipe the card on the USB reader now, or type its number.")}
      submit={t("Enrol")}
      onSubmit={save}
      onClose={onClose}
    >
      <Input label={t("Card number")} name="card" required />
      {held.length > 0 && (
        <Check
          label={t("It replaces {cards}", { cards: held.map((card) => card.card_id).join(", ") })}
          name="retire"
        />
      )}
      {contested && <Check label={t("Hand it on from now")} name="hand_on" />}
    </FormDialog>
  );
}
