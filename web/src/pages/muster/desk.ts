// This device's copies of musters, and the ticks that the server has not had yet.
//
// The page only ever shows a copy with those ticks laid over it, so it works alike with and without the server.

import { signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { may } from "../../access/rights";
import { hasCode, isFinal, json, pauseAfter, siteUrl } from "../../api/client";
import { repeat } from "../../api/repeat";
import type { Muster, Mustered } from "../../api/types";
import { randomId } from "../../offline/outbox";
import { kept } from "../../offline/storage";
import { now, stamp } from "../../time/clock";

interface Tick {
  personId: string;
  safe: boolean;
  timestamp: string;
}

export interface Copy {
  key: string;
  /** Its id is null while it exists on this device alone. */
  list: Muster;
  ticks: Tick[];
  takenAt: number;
  ending?: boolean;
}

/** The server, too, takes an older muster for a drill that nobody ended. */
export const CURRENT_MS = 2 * 3_600_000;
const KEPT_MS = 24 * 3_600_000;
const timeoutMs = 5000;

const idOf = (tick: Tick) => `${tick.timestamp} ${tick.personId}`;

export const isOver = (copy: Copy) => Boolean(copy.ending || copy.list.ended_at);
const owesServer = (copy: Copy) => copy.ticks.length > 0 || Boolean(copy.ending && !copy.list.ended_at);

/** What of a copy the server could not give back, if anything. */
export function unsentPart(copy: Copy): Copy[] {
  if (copy.list.id === null) return copy.ticks.length ? [copy] : [];
  return owesServer(copy) ? [{ ...copy, list: { ...copy.list, people: [] } }] : [];
}

export function peopleOf({ list, ticks }: Copy): Mustered[] {
  const people = new Map(list.people.map((person) => [person.person_id, person]));
  for (const { personId, safe, timestamp } of ticks) {
    const person = people.get(personId) ?? {
      person_id: personId,
      name: null,
      groups: [],
      zone_id: null,
      last_seen: null,
      status: "added",
      marked_at: null,
    };
    if (!person.marked_at || Date.parse(person.marked_at) <= Date.parse(timestamp))
      people.set(personId, { ...person, safe, marked_at: timestamp });
  }
  return [...people.values()];
}

export class MusterDesk {
  /** Whether the last exchange with the server failed. */
  readonly cutOff = signal(false);
  /** The key of the watched muster, if the server has none such. */
  readonly missing = signal("");
  private readonly store;
  private watched = "";
  private quietUntil = 0;
  /** Under a rate limit, starting from the first tick each time would never reach the last. */
  private readonly delivered = new Set<string>();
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

  /** Starts or joins the zone's muster, and returns its key. With no server it starts from `lastList`. */
  async start(zoneId: string, lastList?: Muster): Promise<string> {
    let list: Muster;
    try {
      list = await json(siteUrl(this.siteId, "musters", { zone_id: zoneId }), {
        method: "POST",
        timeoutMs: lastList ? 3000 : 20_000,
      });
    } catch (error) {
      if (isFinal(error) || !lastList) throw error;
      list = lastList;
    }
    const key = String(list.id ?? `here-${randomId(4)}`);
    this.take(key, list);
    return key;
  }

  tick(key: string, personId: string, safe: boolean) {
    const tick = { personId, safe, timestamp: stamp() };
    this.edit(key, (copy) => ({ ticks: [...copy.ticks.filter((each) => each.personId !== personId), tick] }));
    this.loop.wake();
  }

  end(key: string) {
    this.edit(key, () => ({ ending: true }));
    this.loop.wake();
  }

  /** For when the copies may name someone who has been erased. */
  dropLists() {
    this.store.update((copies) => copies.flatMap(unsentPart));
  }

  private edit(key: string, changes: (copy: Copy) => Partial<Copy>) {
    this.store.update((copies) =>
      copies.map((copy) => (copy.key === key ? { ...copy, ...changes(copy) } : copy)),
    );
  }

  private take(key: string, list: Muster, sent: Tick[] = []) {
    if (!may("people", this.siteId)) return;
    const held = this.copies.find((copy) => copy.key === key);
    const wasSent = (tick: Tick) => sent.some((each) => idOf(each) === idOf(tick));
    if (!held) this.store.update((copies) => [...copies, { key, list, ticks: [], takenAt: now() }]);
    else if (sent.length || JSON.stringify(held.list) !== JSON.stringify(list)) {
      this.edit(key, (copy) => ({ list, ticks: copy.ticks.filter((tick) => !wasSent(tick)) }));
    }
  }

  private async exchange(): Promise<number> {
    if (!may("people", this.siteId)) return 60_000;
    if (performance.now() < this.quietUntil) return this.quietUntil - performance.now();
    const isSpent = (copy: Copy) =>
      copy.key !== this.watched &&
      (copy.list.id === null || !owesServer(copy)) &&
      (now() - copy.takenAt > KEPT_MS || copy.list.ended_at);
    if (this.copies.some(isSpent)) this.store.update((copies) => copies.filter((copy) => !isSpent(copy)));
    const owed = this.copies.filter((copy) => copy.list.id === null || owesServer(copy));
    try {
      for (const key of new Set([this.watched, ...owed.map((copy) => copy.key)]))
        if (key) await this.exchangeOne(key);
      this.cutOff.value = false;
    } catch (error) {
      this.cutOff.value = true;
      this.quietUntil = performance.now() + pauseAfter(error, 0);
    }
    return 1000;
  }

  private async exchangeOne(key: string) {
    const copy = this.copies.find((each) => each.key === key);
    if (copy?.list.id === null) return this.share(copy);
    const url = siteUrl(this.siteId, `musters/${copy?.list.id ?? encodeURIComponent(key)}`);
    try {
      for (const tick of copy?.ticks.filter((each) => !this.delivered.has(url + idOf(each))) ?? []) {
        const { personId, ...body } = tick;
        await json(`${url}/people/${encodeURIComponent(personId)}`, { method: "PUT", body, timeoutMs }).catch(
          (error: unknown) => {
            // One name that the server will never take must not hold up the others.
            if (!isFinal(error) || error.status !== 400) throw error;
          },
        );
        this.delivered.add(url + idOf(tick));
      }
      if (copy?.ending && !copy.list.ended_at) await json(`${url}/end`, { method: "POST", timeoutMs });
      this.take(key, await json<Muster>(url, { timeoutMs }), copy?.ticks);
      this.delivered.clear();
    } catch (error) {
      if (!hasCode(error, "rate_limited")) this.delivered.clear();
      if (!isFinal(error) || !error.code) throw error;
      // The server has lost it, so the copy is all there is, and is shared anew.
      if (copy) this.edit(key, (held) => ({ list: { ...held.list, id: null, people: peopleOf(held) } }));
      else this.missing.value = key;
    }
  }

  /** Joins a muster that began on this device to the server's, which may list other people by now. */
  private async share(copy: Copy) {
    if (isOver(copy) || now() - copy.takenAt > CURRENT_MS) return;
    const list = await json<Muster>(siteUrl(this.siteId, "musters", { zone_id: copy.list.zone_id }), {
      method: "POST",
      timeoutMs,
    });
    const listed = new Set(list.people.map((person) => person.person_id));
    this.edit(copy.key, (held) => {
      const people = peopleOf(held);
      return {
        list: {
          ...list,
          people: [...list.people, ...people.filter((person) => !listed.has(person.person_id))],
        },
        ticks: people
          .filter((person) => person.marked_at || !listed.has(person.person_id))
          .map(({ person_id, safe, marked_at }) => ({
            personId: person_id,
            safe,
            timestamp: marked_at ?? held.list.started_at,
          })),
      };
    });
    this.loop.wake();
  }
}

export const MusterContext = createContext<MusterDesk | undefined>(undefined);

export function useDesk(): MusterDesk {
  return useContext(MusterContext)!;
}
