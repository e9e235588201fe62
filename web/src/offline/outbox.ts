// Events wait here, in the browser's storage, until the server has acknowledged them.
//
// Each has its own timestamp and event_id from the start, so however often it is sent, by however many tabs,
// it counts once. Each also has its own storage key, so two tabs never overwrite each other's.

import { signal } from "@preact/signals";
import { may, session } from "../access/rights";
import { isFinal, json, pauseAfter, siteUrl } from "../api/client";
import { repeat, type Loop } from "../api/repeat";
import type { NewEvent, Receipt } from "../api/types";
import { stamp } from "../time/clock";
import { keep, keysUnder, recall } from "./storage";

export interface Letter {
  key: string;
  siteId: string;
  event: NewEvent;
  /** A kiosk's pass, which the server gives a direction if it has none. Each is sent on its own. */
  swipe?: boolean;
}

interface Rejected extends Letter {
  code: string;
}

/** The server's last word on a letter. `rejection` is the code of its cause. */
export interface Delivery {
  letter: Letter;
  receipt?: Receipt;
  rejection?: string;
}

const MOST_REJECTED = 200;
const BATCH = 500;

export const waiting = signal<Letter[]>([]);
/** Whether the last attempt to send failed. */
export const stuck = signal(false);
/** The events that the server would not take, oldest first, until someone dismisses them. */
export const rejected = signal<Rejected[]>([]);

const listeners = new Set<(delivery: Delivery) => void>();
let loop: Loop | undefined;
/** The server has asked for a pause, which new events must not cut short. */
let quietUntil = 0;

/** crypto.randomUUID is missing on plain HTTP. */
export function randomId(bytes = 12): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
}

function reread() {
  const letters = keysUnder("outbox:").flatMap((key) => recall<Letter>(key) ?? []);
  if (letters.length || waiting.peek().length) waiting.value = letters;
  const refused = keysUnder("rejected:").flatMap((key) => recall<Rejected>(key) ?? []);
  if (refused.length || rejected.peek().length) rejected.value = refused;
}

/** Calls back for each letter that this tab delivers, until the function that it returns is called. */
export function onDelivery(listener: (delivery: Delivery) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Takes the keys of their letters. */
export function dismissRejected(keys: string[]) {
  for (const key of keys) keep(`rejected:${key}`, undefined);
  reread();
}

export function post(siteId: string, event: NewEvent, { swipe = false } = {}): Letter {
  const [timestamp, event_id] = [stamp(), randomId()];
  const key = `outbox:${timestamp}:${event_id}`;
  const letter = { key, siteId, event: { timestamp, event_id, ...event }, swipe };
  keep(key, letter);
  waiting.value = [...waiting.peek(), letter];
  loop?.wake();
  return letter;
}

async function deliver({ siteId, swipe, event }: Letter, letters: Letter[]) {
  const [url, body] = swipe
    ? [siteUrl(siteId, "swipe"), event]
    : [siteUrl(siteId, "events"), letters.map((letter) => letter.event)];
  const { receipt, refusal } = await json<Receipt>(url, { method: "POST", body, timeoutMs: 10_000 }).then(
    (reply) => ({ receipt: reply, refusal: undefined }),
    (error: unknown) => {
      // Only the server's own word ends the waiting, not a proxy's error page.
      if (!isFinal(error) || !error.code) throw error;
      return { receipt: undefined, refusal: error.code };
    },
  );
  const deliveries = letters.flatMap((letter, index): Delivery[] => {
    const rejection = refusal ?? receipt?.rejected.find((each) => each.index === index)?.code;
    if (rejection === "ahead_of_clock") {
      // The device's clock jumped. Nothing was stored, and without a time it counts now, once by its event_id.
      keep(letter.key, { ...letter, event: { ...letter.event, timestamp: undefined } });
      return [];
    }
    keep(letter.key, undefined);
    if (rejection) keep(`rejected:${letter.key}`, { ...letter, code: rejection });
    return [{ letter, receipt, rejection }];
  });
  for (const key of keysUnder("rejected:").slice(0, -MOST_REJECTED)) keep(key, undefined);
  for (const delivery of deliveries) for (const listener of listeners) listener(delivery);
}

async function flush(): Promise<number> {
  reread();
  // The others wait for a key that may send them.
  const ready = waiting.peek().filter((letter) => may("send", letter.siteId));
  const [first] = ready;
  if (!first) return 5000;
  if (performance.now() < quietUntil) return quietUntil - performance.now();
  const isAlike = (letter: Letter) => letter.siteId === first.siteId && !letter.swipe;
  try {
    await deliver(first, first.swipe ? [first] : ready.filter(isAlike).slice(0, BATCH));
    stuck.value = false;
    return 0;
  } catch (error) {
    stuck.value = true;
    quietUntil = performance.now() + pauseAfter(error, 0);
    return 2000;
  }
}

export function startOutbox() {
  loop = repeat(flush);
  addEventListener("online", loop.wake);
  session.subscribe(loop.wake);
}
