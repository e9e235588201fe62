import { change, json } from "../../api/client";
import type { Card as HeldCard, Schemas } from "../../api/types";
import { nameOf } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { useGet, useSite } from "../../site/hooks";
import type { Site } from "../../site/site";
import { Card, Row } from "../../ui/layout";
import { List } from "../../ui/states";
import { attempt } from "../../ui/toasts";

type Lookalike = Schemas["LookalikeCard"];

/** Binds those that still resemble the same person's card, since a roster's merge would bring back someone who has left. */
async function bind(site: Site, chosen: Lookalike[]) {
  const holders = new Map(chosen.map(({ card_id, person_id }) => [card_id, person_id]));
  const { cards: current } = await json<Schemas["LookalikeCards"]>(site.url("cards/lookalikes"));
  const cardsByPerson = new Map<string, HeldCard[]>();
  for (const { card_id, person_id, enrolled } of current) {
    if (holders.get(card_id) !== person_id) continue;
    cardsByPerson.set(person_id, [...(cardsByPerson.get(person_id) ?? []), { ...enrolled, card_id }]);
  }
  if (!cardsByPerson.size) throw new Error(t("Someone has changed these cards meanwhile."));
  await change(
    "POST",
    site.url("roster"),
    [...cardsByPerson].map(([person_id, cards]) => ({ person_id, cards })),
  );
}

/** Unknown cards that a reader only spells differently from the roster. */
export function Lookalikes() {
  const site = useSite();
  const cards = useGet<Schemas["LookalikeCards"]>("cards/lookalikes").data?.cards;
  if (!cards?.length) return null;
  const start = (chosen: Lookalike[]) =>
    attempt(bind(site, chosen), t("Bound. The earlier swipes count too."));
  return (
    <Card
      title={t("Cards that nearly match")}
      text={t(
        "These were swiped and belong to nobody. They differ from an enrolled card only in case or leading zeros.",
      )}
      actions={
        cards.length > 1 && (
          <button class="button primary" onClick={() => start(cards)}>
            {t("Bind all {n}", { n: cards.length })}
          </button>
        )
      }
    >
      <List of={{ data: cards }} first={5} empty="">
        {(card) => (
          <Row
            key={card.card_id}
            title={card.card_id}
            detail={t("{name} has the card {id}", { name: nameOf(card), id: card.enrolled.card_id })}
          >
            <button
              class="button"
              aria-label={t("Bind {id} to {name}", { id: card.card_id, name: nameOf(card) })}
              onClick={() => start([card])}
            >
              {t("Bind")}
            </button>
          </Row>
        )}
      </List>
    </Card>
  );
}
