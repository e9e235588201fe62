import { useState } from "preact/hooks";
import type { Card, Member } from "../../api/types";
import { nameOf } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { readRoster, useSite } from "../../site/hooks";
import { stamp } from "../../time/clock";
import { FormDialog } from "../../ui/Dialog";
import { Check, Input } from "../../ui/fields";
import type { Values } from "../../ui/Form";
import { toast } from "../../ui/toasts";
import { endedAt, heldNow, holderOf, saveCards } from "../../site/cards";

export function Enrol({ member, onClose }: { member: Member; onClose: () => void }) {
  const site = useSite();
  /** The card and the holder that the user was told of. */
  const [contested, setContested] = useState<string>();
  const held = member.cards.filter(heldNow);
  const cardList = held.map((card) => card.card_id).join(", ");

  const save = async (values: Values) => {
    const card_id = values.text("card")?.normalize() ?? "";
    const roster = await readRoster(site);
    const current = roster.find((each) => each.person_id === member.person_id);
    if (!current) throw new Error(t("Someone has removed {name} meanwhile.", { name: nameOf(member) }));
    const holder = holderOf(card_id, roster);
    const moment = stamp();
    // A reader presses Enter by itself, before anyone can have answered.
    if (held.some((card) => card.card_id !== card_id) && !values.text("old")) {
      document.querySelector<HTMLInputElement>("dialog [name=card]")?.select();
      throw new Error(t("Nothing is saved yet. Choose whether the old card stays valid."));
    }

    if (holder && holder !== current) {
      const claim = JSON.stringify([card_id, holder.person_id]);
      setContested(claim);
      if (contested !== claim || !values.flag("hand_on"))
        throw new Error(t("This card belongs to {name}.", { name: nameOf(holder) }));
      await saveCards(site, holder, endedAt(moment, holder, [card_id]));
    }
    // Only the cards that the dialog names are retired, and none that was enrolled since it opened.
    const replaced = values.text("old") === "block" ? held.map((card) => card.card_id) : [];
    const cards: Card[] = endedAt(moment, current, replaced).filter((card) => card.card_id !== card_id);
    if (holder !== current) {
      // A new card claims its earlier swipes. One that has had a holder leaves those with them.
      const used = roster.some((each) => each.cards.some((card) => card.card_id === card_id));
      cards.push({ card_id, from: used ? moment : undefined });
    }
    await saveCards(site, current, cards);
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
        <fieldset>
          <legend>{t("What about the old card?")}</legend>
          <label class="check">
            <input type="radio" name="old" value="block" />
            <span>{t("It replaces {cards}", { cards: cardList })}</span>
          </label>
          <label class="check">
            <input type="radio" name="old" value="keep" />
            <span>{t("Keep {cards} as well", { cards: cardList })}</span>
          </label>
        </fieldset>
      )}
      {contested && <Check label={t("Hand it on from now")} name="hand_on" />}
    </FormDialog>
  );
}
