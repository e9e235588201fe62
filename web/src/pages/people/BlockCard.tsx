import type { Member } from "../../api/types";
import { nameOf } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { endedAt, heldNow, saveCards } from "../../site/cards";
import { readRoster, useSite } from "../../site/hooks";
import { stamp } from "../../time/clock";
import { FormDialog } from "../../ui/Dialog";
import { Check } from "../../ui/fields";
import type { Values } from "../../ui/Form";
import { toast } from "../../ui/toasts";

export function BlockCard({ member, onClose }: { member: Member; onClose: () => void }) {
  const site = useSite();
  const held = member.cards.filter(heldNow);
  const save = async (values: Values) => {
    const ids = values.all("card");
    if (!ids.length) throw new Error(t("Tick the card to block."));
    const current = (await readRoster(site)).find((each) => each.person_id === member.person_id);
    if (!current) throw new Error(t("Someone has removed {name} meanwhile.", { name: nameOf(member) }));
    await saveCards(site, current, endedAt(stamp(), current, ids));
    toast({ text: t("Blocked: {cards}.", { cards: ids.join(", ") }) });
  };
  return (
    <FormDialog
      title={t("Block a card of {name}", { name: nameOf(member) })}
      text={t("From now on it is not theirs, and kiosks refuse it. Its earlier swipes stay theirs.")}
      submit={t("Block")}
      danger
      onSubmit={save}
      onClose={onClose}
    >
      {held.map(({ card_id }) => (
        <Check
          key={card_id}
          label={t("card {id}", { id: card_id })}
          name="card"
          value={card_id}
          initial={held.length === 1}
        />
      ))}
    </FormDialog>
  );
}
