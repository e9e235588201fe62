import type { Card, Member } from "../api/types";
import { now } from "../time/clock";

export function heldNow({ from, until }: Card): boolean {
  return (!from || Date.parse(from) <= now()) && (!until || now() < Date.parse(until));
}

export function holderOf(cardId: string, roster: Member[] = []): Member | undefined {
  return roster.find((member) => member.cards.some((card) => card.card_id === cardId && heldNow(card)));
}
