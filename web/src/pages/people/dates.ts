// The times of a membership or a card, as days. The server writes them with the site's offset.

import type { Membership } from "../../api/types";
import { dayRange } from "../../i18n/formats";
import { addDays } from "../../time/days";

type Held = Pick<Membership, "from" | "until">;

export const firstDayOf = ({ from }: Held) => from?.slice(0, 10);

/** `until` is exclusive, so one at midnight ends the day before. */
export function lastDayOf({ until }: Held): string | undefined {
  return until && addDays(until.slice(0, 10), until.slice(11, 19) === "00:00:00" ? -1 : 0);
}

export function withDays(name: string, held: Held): string {
  const days = dayRange(firstDayOf(held), lastDayOf(held));
  return days ? `${name} (${days})` : name;
}
