import { change } from "../api/client";
import type { Card, Member } from "../api/types";
import { now } from "../time/clock";
import type { Site } from "./site";

export function heldNow({ from, until, removed }: Card): boolean {
  return !removed && (!from || Date.parse(from) <= now()) && (!until || now() < Date.parse(until));
}

export function holderOf(cardId: string, roster: Member[] = []): Member | undefined {
  return roster.find((member) => member.cards.some((card) => card.card_id === cardId && heldNow(card)));
}

/** Those of `ids` that the member holds now, as they are once given up at `moment`. */
export function endedAt(moment: string, member: Member, ids: string[]): Card[] {
  return member.cards
    .filter((card) => heldNow(card) && ids.includes(card.card_id))
    .map((card) => ({ ...card, until: moment }));
}

/** Adds or changes these cards, and leaves the member's others as they are. */
export async function saveCards(site: Site, member: Member, add_cards: Card[]) {
  if (add_cards.length)
    await change("PATCH", site.url(`roster/${encodeURIComponent(member.person_id)}`), { add_cards });
}
