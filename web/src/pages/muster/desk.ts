// This device's copies of musters, and their exchange with the server.
//
// The page only ever shows a copy, so it works alike with and without the server. The device reports what its warden
// did and when. The server alone decides which muster that belongs to and who is on it, so all devices end alike.

import { signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { may } from "../../access/rights";
import { hasCode, isFinal, json, pauseAfter, siteUrl } from "../../api/client";
import { repeat } from "../../api/repeat";
import type { Muster, MusterSummary, Mustered, Schemas } from "../../api/types";
import { route } from "../../app/router";
import { randomId } from "../../offline/outbox";
import { kept } from "../../offline/storage";
import { now, stamp } from "../../time/clock";
import { asUnshared, endOf, isOver, owesServer, unsentPart, type Copy, type Tick } from "./copy";

/** A muster that this device holds or has heard of. `key` opens it. */
export type Known = MusterSummary & { key: string };

const KEPT_MS = 24 * 3_600_000;
/** How long a warden waits for the server before starting without it. */
const PATIENCE_MS = 3000;

const idOf = (tick: Tick) => `${tick.timestamp} ${tick.personId}`;

/** Now, but later than what the warden overrules, even if that came from a device whose clock is ahead. */
function stampAfter(overruled?: string | null): string {
  const time = Math.max(Date.parse(stamp()), overruled ? Date.parse(overruled) + 1 : 0);
  return new Date(time).toISOString();
}

export class MusterDesk {
  /** Whether the last exchange with the server failed. */
  readonly cutOff = signal(false);
  /** The key of the watched muster, if the server has none such. */
  readonly missing = signal("");
  private readonly store;
  /** From the address at first, since the first exchange may come before the page is shown. */
  private watched = (route.peek().page === "muster" && route.peek().params.id) || "";
  private quietUntil = 0;
  private readonly loop = repeat(() => this.exchange());

  constructor(private readonly siteId: string) {
    this.store = kept<Copy[]>(`musters:${siteId}`, []);
  }

  stop() {
    this.loop.stop();
  }

  get copies(): Copy[] {
    return this.store.value;
  }

  /** Keeps this one fresh. A key is the server's id, or the one that `start` gave. */
  watch(key: string) {
    this.watched = key;
    this.loop.wake();
  }

  /** The server's musters together with this device's, each once, the last started first. */
  known(stored: MusterSummary[] = []): Known[] {
    const musters = new Map(stored.map((each) => [String(each.id), { ...each, key: String(each.id) }]));
    for (const copy of this.copies) {
      const id = String(copy.list.id ?? copy.key);
      const list = musters.get(id) ?? copy.list;
      const ended_at = copy.ending === undefined ? list.ended_at : endOf(copy);
      musters.set(id, { ...list, ended_at, key: copy.key });
    }
    return [...musters.values()].sort(
      (one, other) => Date.parse(other.started_at) - Date.parse(one.started_at),
    );
  }

  /** The zone's last muster as far as can be learnt at once, and whether the server answered. */
  async latest(zoneId: string): Promise<{ muster?: Known; answered: boolean }> {
    const stored = await json<Schemas["Musters"]>(siteUrl(this.siteId, "musters"), {
      timeoutMs: PATIENCE_MS,
    }).catch(() => undefined);
    const muster = this.known(stored?.musters).find((each) => (each.zone_id ?? "") === zoneId);
    return { muster, answered: Boolean(stored) };
  }

  /** Starts or joins the zone's muster, and returns its key. With no server it starts from `lastList`. */
  async start(zoneId: string, lastList: Muster | undefined, after?: string): Promise<string> {
    const startedAt = stampAfter(after);
    try {
      const list = await json<Muster>(siteUrl(this.siteId, "musters", { zone_id: zoneId }), {
        method: "POST",
        // Another warden's start and end may have arrived since this one looked.
        body: { after: after ?? new Date(now() - KEPT_MS).toISOString() },
        timeoutMs: lastList ? PATIENCE_MS : 20_000,
      });
      this.take(String(list.id), list);
      return String(list.id);
    } catch (error) {
      if (isFinal(error) || !lastList) throw error;
      return this.startAlone(lastList, after, startedAt);
    }
  }

  startAlone(lastList: Muster, after?: string, startedAt = stampAfter(after)): string {
    const key = `here-${randomId(4)}`;
    const list = { ...lastList, started_at: startedAt };
    this.store.update((copies) => [
      ...copies,
      { key, list, ticks: [], takenAt: now(), listedAt: lastList.started_at, after },
    ]);
    return key;
  }

  tick(key: string, person: Mustered, safe: boolean) {
    // This device's old list may have someone who has left. A tick that is taken back must not add them.
    const isOnOldList = this.copyOf(key)?.listedAt !== undefined && person.status !== "added";
    const timestamp = stampAfter(person.marked_at);
    this.note(key, { personId: person.person_id, safe, timestamp, removed: isOnOldList && !safe });
  }

  add(key: string, name: string) {
    this.note(key, { personId: name, safe: true, timestamp: stamp(), typed: true });
  }

  remove(key: string, person: Mustered) {
    const timestamp = stampAfter(person.marked_at);
    this.note(key, { personId: person.person_id, safe: false, timestamp, removed: true });
  }

  end(key: string) {
    this.edit(key, (copy) => ({ ending: true, endingAt: stampAfter(copy.endingAt ?? copy.list.started_at) }));
    this.loop.wake();
  }

  reopen(key: string) {
    this.edit(key, (copy) => ({ ending: false, endingAt: stampAfter(endOf(copy)) }));
    this.loop.wake();
  }

  /** For when the copies may name someone who has been erased. */
  dropLists() {
    this.store.update((copies) => copies.flatMap(unsentPart));
  }

  private copyOf(key: string): Copy | undefined {
    return this.copies.find((copy) => copy.key === key);
  }

  private note(key: string, tick: Tick) {
    this.edit(key, ({ ticks }) => {
      const isTheirs = (each: Tick) => each.personId === tick.personId;
      const typed = tick.typed ?? ticks.find(isTheirs)?.typed;
      return { ticks: [...ticks.filter((each) => !isTheirs(each)), { ...tick, typed }] };
    });
    this.loop.wake();
  }

  /** `shown` stands in if the copy is not stored: another tab drops an ended one that it does not show. */
  private edit(key: string, changes: (copy: Copy) => Partial<Copy>, shown = this.copyOf(key)) {
    if (!may("muster", this.siteId)) return;
    this.store.update((copies) => {
      const copy = copies.find((each) => each.key === key) ?? shown;
      if (!copy) return copies;
      const edited = { ...copy, ...changes(copy) };
      return copies.includes(copy)
        ? copies.map((each) => (each === copy ? edited : each))
        : [...copies, edited];
    });
  }

  /** Takes the server's list, in reply to what `sent` had. What the warden did meanwhile is still owed. */
  private take(key: string, list: Muster, sent?: Copy) {
    const held = this.copyOf(key);
    if (held && !sent && JSON.stringify(held.list) === JSON.stringify(list)) return;
    const delivered = new Set(sent?.ticks.map(idOf));
    const settle = (copy: Copy) => ({
      list,
      listedAt: undefined,
      ticks: copy.ticks.filter((tick) => !delivered.has(idOf(tick))),
      ...(sent && sent.endingAt === copy.endingAt && { ending: undefined, endingAt: undefined }),
    });
    this.edit(key, settle, held ?? { key, list, ticks: [], takenAt: now() });
  }

  private async exchange(): Promise<number> {
    if (!may("muster", this.siteId)) return 60_000;
    if (performance.now() < this.quietUntil) return this.quietUntil - performance.now();
    const isSpent = (copy: Copy) =>
      copy.key !== this.watched && !owesServer(copy) && (now() - copy.takenAt > KEPT_MS || isOver(copy));
    if (this.copies.some(isSpent)) this.store.update((copies) => copies.filter((copy) => !isSpent(copy)));
    let failed = false;
    // In the order of their starts, so that the end of one muster is known before the next begins.
    for (const key of new Set([...this.copies.filter(owesServer).map((copy) => copy.key), this.watched])) {
      try {
        if (key) await this.exchangeOne(key);
      } catch (error) {
        failed = true;
        this.quietUntil = performance.now() + pauseAfter(error, 0);
        if (!isFinal(error)) break;
      }
    }
    this.cutOff.value = failed;
    return 1000;
  }

  private async exchangeOne(key: string, mostTicks = Infinity): Promise<void> {
    const copy = this.copyOf(key);
    const sent = copy && owesServer(copy) ? { ...copy, ticks: copy.ticks.slice(0, mostTicks) } : undefined;
    try {
      const url = siteUrl(this.siteId, `musters/${copy?.list.id ?? encodeURIComponent(key)}`);
      this.take(key, await (sent ? this.send(sent) : json<Muster>(url, { timeoutMs: 5000 })), sent);
    } catch (error) {
      if (!isFinal(error) || !error.code) throw error;
      if (!copy) this.missing.value = key;
      else if (hasCode(error, "not_found") && copy.list.id !== null) this.recover(copy);
      else if (!sent?.ticks.length || ![400, 413].includes(error.status)) throw error;
      // One tick that the server will never take must not hold up the others.
      else if (sent.ticks.length > 1) return this.exchangeOne(key, sent.ticks.length >> 1);
      else this.take(key, await this.send({ ...sent, ticks: [] }), sent);
    }
  }

  private send({ list, ticks, ending, endingAt = stamp(), after }: Copy): Promise<Muster> {
    const changes = {
      marks: ticks.map(({ personId, typed, ...mark }) => ({
        [typed ? "name" : "person_id"]: personId,
        ...mark,
      })),
      ...(ending !== undefined && { [ending ? "ended_at" : "reopened_at"]: endingAt }),
    };
    if (list.id !== null)
      return json(siteUrl(this.siteId, `musters/${list.id}`), {
        method: "PATCH",
        body: changes,
        timeoutMs: 5000,
      });
    return json(siteUrl(this.siteId, "musters", { zone_id: list.zone_id }), {
      method: "POST",
      body: { ...changes, started_at: list.started_at, after },
    });
  }

  /** The server has lost the muster, as after a restore. One that is over and done was deleted on purpose. */
  private recover(copy: Copy) {
    if (owesServer(copy) || !isOver(copy)) this.edit(copy.key, asUnshared);
    else this.store.update((copies) => copies.filter((each) => each.key !== copy.key));
  }
}

export const MusterContext = createContext<MusterDesk | undefined>(undefined);

export function useDesk(): MusterDesk {
  return useContext(MusterContext)!;
}
