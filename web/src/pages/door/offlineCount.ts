// A kiosk's estimate of how full its zone is while the server does not answer. It only words a greeting, and
// never decides what is stored.

import type { Receipt } from "../../api/types";
import { waiting, type Letter } from "../../offline/outbox";
import { keep, recall } from "../../offline/storage";
import type { Site } from "../../site/site";
import { now } from "../../time/clock";
import { secondsIn } from "../../time/durations";

interface LastHeard {
  at: number;
  /** Of the kiosk's zone and, where the key may read them, of those above it. */
  counts: [zoneId: string, count: number][];
  /** The codes whose last swipe here the server took as an entry. */
  inside: string[];
}

const REMEMBERED = 2000;

const codeOf = ({ event }: Letter) => event.card_id ?? event.person_id ?? "";

export class OfflineCount {
  private readonly key: string;

  constructor(
    private readonly site: Site,
    private readonly zoneId: string,
  ) {
    this.key = `kiosk:${JSON.stringify([site.id, zoneId, "heard"])}`;
  }

  /** Keeps the live counts for after a reload, until the function that it returns is called. */
  follow(): () => void {
    return this.site.live.counts.subscribe((live) => {
      if (!live) return;
      const counts = this.path().map((id): [string, number] => [id, live.zones.get(id)?.count ?? 0]);
      keep(this.key, { ...this.lastHeard(), at: now(), counts });
    });
  }

  learn(letter: Letter, { direction, count = 0 }: Receipt) {
    const heard = this.lastHeard();
    const others = heard.inside.filter((code) => code !== codeOf(letter));
    keep(this.key, {
      at: now(),
      counts: [...new Map(heard.counts).set(this.zoneId, count)],
      inside: (direction === "in" ? [...others, codeOf(letter)] : others).slice(-REMEMBERED),
    });
  }

  /** The zone that this unsent swipe probably takes over its capacity, after the unsent swipes before it. */
  overfilledBy(swipe: Letter): string | undefined {
    const heard = this.lastHeard();
    const inside = new Set(heard.inside);
    let gained = 0;
    let isEntry = false;
    for (const letter of waiting.peek()) {
      if (!letter.swipe || letter.siteId !== this.site.id || letter.event.zone_id !== this.zoneId) continue;
      const wasInside = inside.delete(codeOf(letter));
      isEntry = (letter.event.direction ?? (wasInside ? "out" : "in")) === "in";
      if (isEntry) inside.add(codeOf(letter));
      gained += isEntry ? Number(!wasInside) : -1;
      if (letter.key === swipe.key) break;
    }
    const counts = new Map(heard.counts);
    const isOver = (id: string) =>
      (counts.get(id) ?? 0) + gained > (this.site.zones.settingsOf(id)?.capacity ?? Infinity);
    return isEntry ? this.path().findLast(isOver) : undefined;
  }

  private path(): string[] {
    return this.site.zones.pathTo(this.zoneId);
  }

  /** What is older than the longest stay says nothing about who is inside. */
  private lastHeard(): LastHeard {
    const heard = recall<LastHeard>(this.key);
    const isRecent = heard && now() - heard.at < 1000 * secondsIn(this.site.settings.max_stay);
    return isRecent ? heard : { at: now(), counts: [], inside: [] };
  }
}
