// What this browser lets go of when a session ends.

import { keep, keysUnder, recall } from "../offline/storage";
import { unsentPart, type Copy } from "../pages/muster/copy";

function forget(...kinds: string[]) {
  for (const key of kinds.flatMap((kind) => keysUnder(`${kind}:`))) keep(key, undefined);
}

const copiesAt = (key: string) => recall<Copy[]>(key) ?? [];

/** Every list of people. What the server has not had yet stays, for the next session to send. */
export function forgetLists() {
  forget("standby", "kiosk", "rejected", "lessons", "register", "refused", "roll-call");
  for (const key of keysUnder("musters:")) {
    const unsent = copiesAt(key).flatMap(unsentPart);
    keep(key, unsent.length ? unsent : undefined);
  }
}

/** How many events, marks and ticks exist on this device alone. */
export function countUnsent(): number {
  const ticks = keysUnder("musters:")
    .flatMap(copiesAt)
    .flatMap((copy) => copy.ticks);
  return ticks.length + keysUnder("outbox:").length + keysUnder("mark:").length;
}

export function forgetUnsent() {
  forget("outbox", "mark", "musters");
}

export function forgetSites() {
  forget("settings", "tally");
  keep("sites", undefined);
}
