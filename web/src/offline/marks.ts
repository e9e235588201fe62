// A teacher's marks wait here, in the browser's storage, until the server has acknowledged them.
//
// Each has its `marked_at` from the start, and the server keeps the latest, so sending one twice does no harm.
// Each also has its own storage key, so two tabs never overwrite each other's.

import { batch, signal } from "@preact/signals";
import { may, session } from "../access/rights";
import { hasCode, isFinal, json, pauseAfter, Refusal, siteUrl } from "../api/client";
import { repeat, type Loop } from "../api/repeat";
import type { Schemas } from "../api/types";
import { t } from "../i18n/translate";
import { now } from "../time/clock";
import { toast } from "../ui/toasts";
import { randomId } from "./outbox";
import { keep, keysUnder, recall } from "./storage";

export type NewMark = Omit<Schemas["MarkInput"], "marked_at">;

export interface QueuedMark {
  key: string;
  siteId: string;
  /** The name of the key under which it was made. */
  by: string | null;
  mark: NewMark & { marked_at: string };
}

export interface RefusedMark extends QueuedMark {
  refusal: Pick<Refusal, "status" | "code" | "message">;
}

const BATCH = 500;
const RETRY_MS = 2000;
const IDLE_MS = 5000;
/** A last mark that lies further ahead than this was timed by a clock that has been put right since. */
const LONGEST_LEAD_MS = 60_000;

/** Oldest first, as are the next two. */
export const unsentMarks = signal<QueuedMark[]>([]);
/** The marks that the server has taken since this page was loaded, or its session began. */
export const sentMarks = signal<QueuedMark[]>([]);
/** The marks that the server would not take, until someone dismisses them. */
export const refusedMarks = signal<RefusedMark[]>([]);
/** Whether the last attempt to send failed. */
export const marksStuck = signal(false);

/** Of marks that another key made and this one may not send. They wait for the next session. */
const foreignKeys = new Set<string>();
let loop: Loop | undefined;
let sending: Promise<void> | undefined;
/** The server has asked for a pause, which new marks must not cut short. */
let quietUntil = 0;

const stored = <T>(kind: string) => keysUnder(`${kind}:`).flatMap((key) => recall<T>(key) ?? []);
const keysOf = (marks: QueuedMark[]) => marks.map(({ key }) => key);

/** A mark that has left the queue and was not refused has been sent, by this tab or another. */
function reread() {
  const [unsent, refused] = [stored<QueuedMark>("mark"), stored<RefusedMark>("refused")];
  const left = new Set(keysOf([...unsent, ...refused]));
  const sent = unsentMarks.peek().filter(({ key }) => !left.has(key));
  batch(() => {
    if (sent.length) sentMarks.value = [...sentMarks.peek(), ...sent];
    if (keysOf(unsent).join() !== keysOf(unsentMarks.peek()).join()) unsentMarks.value = unsent;
    if (keysOf(refused).join() !== keysOf(refusedMarks.peek()).join()) refusedMarks.value = refused;
  });
}

/** The server's time, but later than this device's marks so far, also after a reload or a step of its clock. */
function nextMarkTime(): string {
  const last = recall<number>("last-mark") ?? 0;
  const mustFollow = keysUnder("mark:").length > 0 || last - now() < LONGEST_LEAD_MS;
  const time = Math.max(Math.round(now()), mustFollow ? last + 1 : 0);
  keep("last-mark", time);
  return new Date(time).toISOString();
}

export function queueMarks(siteId: string, marks: NewMark[]) {
  for (const mark of marks) {
    const marked_at = nextMarkTime();
    const key = `mark:${marked_at}:${randomId(4)}`;
    const by = session.peek()?.name ?? null;
    keep(key, { key, siteId, by, mark: { ...mark, marked_at } } satisfies QueuedMark);
  }
  reread();
  loop?.wake();
}

export function dismissRefusedMarks(marks: RefusedMark[]) {
  for (const { key } of marks) keep(`refused:${key}`, undefined);
  reread();
}

/** Only the server's own word ends the waiting, not a proxy's error page. */
export function isRefused(error: unknown): error is Refusal {
  return (
    hasCode(error, "forbidden") || hasCode(error, "beyond_retention") || (isFinal(error) && !!error.code)
  );
}

function setAside(queued: QueuedMark, { status, code, message }: Refusal) {
  if (code === "forbidden" && queued.by !== session.peek()?.name) return void foreignKeys.add(queued.key);
  // A sign-out may have removed it meanwhile.
  if (!recall(queued.key)) return;
  keep(`refused:${queued.key}`, { ...queued, refusal: { status, code, message } } satisfies RefusedMark);
  keep(queued.key, undefined);
}

async function deliver(marks: QueuedMark[]) {
  try {
    const { superseded: n } = await json<Schemas["MarksStored"]>(siteUrl(marks[0]!.siteId, "marks"), {
      method: "PUT",
      body: marks.length === 1 ? marks[0]!.mark : marks.map(({ mark }) => mark),
      timeoutMs: 10_000,
    });
    for (const { key } of marks) keep(key, undefined);
    if (n) toast({ text: t("{n} mark gave way to a later one.|{n} marks gave way to later ones.", { n }) });
  } catch (error) {
    if (!isRefused(error)) throw error;
    if (marks.length === 1) return setAside(marks[0]!, error);
    // One bad mark refuses them all, so it is found by halving.
    await deliver(marks.slice(0, marks.length >> 1));
    await deliver(marks.slice(marks.length >> 1));
  }
}

/** A mark for all goes alone, since whom it reaches depends on the marks before it. */
function nextBatch(): QueuedMark[] {
  reread();
  const ready = unsentMarks
    .peek()
    .filter((each) => may("register", each.siteId) && !foreignKeys.has(each.key));
  const end = ready.findIndex((each) => each.mark.all || each.siteId !== ready[0]!.siteId);
  return ready.slice(0, end < 0 ? BATCH : Math.min(BATCH, Math.max(1, end)));
}

async function drain() {
  for (let marks = nextBatch(); marks.length; marks = nextBatch()) await deliver(marks);
}

/** Resolves once the server has judged every mark that this key may send, and rejects if it does not answer. */
export function sendMarks(): Promise<void> {
  return (sending ??= drain().finally(() => (sending = undefined)));
}

async function flush(): Promise<number> {
  if (performance.now() < quietUntil) return quietUntil - performance.now();
  try {
    await sendMarks();
    marksStuck.value = false;
    return IDLE_MS;
  } catch (error) {
    marksStuck.value = true;
    quietUntil = performance.now() + pauseAfter(error, 0);
    return RETRY_MS;
  }
}

export function startMarkQueue() {
  const { wake } = (loop = repeat(flush));
  addEventListener("online", wake);
  addEventListener("storage", reread);
  session.subscribe(() => {
    foreignKeys.clear();
    reread();
    sentMarks.value = [];
    wake();
  });
}
