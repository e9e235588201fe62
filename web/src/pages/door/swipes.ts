// What a kiosk makes of a scanned code.

import { may } from "../../access/rights";
import { json } from "../../api/client";
import type { Direction, Member } from "../../api/types";
import { post, stuck, waiting } from "../../offline/outbox";
import { keep, recall } from "../../offline/storage";
import { holderOf } from "../../site/cards";
import type { Site } from "../../site/site";

import { deviceId } from "./Screen";

export type Mode = Direction | "auto";

export interface Swipe {
  code: string;
  mode: Mode;
  direction: Direction;
  name?: string | null;
  at: number;
}

/** Someone who holds their badge to the reader twice must not be signed out again. */
const REPEAT_MS = 5000;
const REMEMBERED = 2000;

/** Takes one zone's swipes, one after the other. */
export class Swipes {
  private recent: Swipe[] = [];
  private turn: Promise<unknown> = Promise.resolve();
  private readonly key: string;

  constructor(
    private readonly site: Site,
    private readonly zoneId: string,
  ) {
    this.key = `kiosk:${JSON.stringify([site.id, zoneId])}`;
  }

  take(code: string, mode: Mode, roster?: Member[]): Promise<Swipe> {
    const at = performance.now();
    const taken = this.turn.then(async () => {
      this.recent = this.recent.filter((swipe) => at - swipe.at < REPEAT_MS);
      const repeated = this.recent.find((swipe) => swipe.code === code && swipe.mode === mode);
      if (repeated) return repeated;

      const holder = holderOf(code, roster);
      // A barcode often holds the person's own id.
      const named = holder ? undefined : roster?.find((member) => member.person_id === code);
      const person = holder ?? named;
      const direction =
        mode === "auto" ? ((await this.isInside(code, person?.person_id ?? code)) ? "out" : "in") : mode;
      post(this.site.id, {
        zone_id: this.zoneId,
        device_id: deviceId("kiosk"),
        direction,
        ...(named ? { person_id: code } : { card_id: code }),
      });
      const others = this.cameIn().filter((each) => each !== code);
      keep(this.key, {
        day: this.site.today,
        codes: (direction === "in" ? [...others, code] : others).slice(-REMEMBERED),
      });

      const swipe = { code, mode, direction, name: person?.name, at };
      this.recent = [...this.recent.filter((each) => each.code !== code), swipe];
      return swipe;
    });
    this.turn = taken;
    return taken;
  }

  /** The codes whose last swipe here today was an entry. */
  private cameIn(): string[] {
    const stored = recall<{ day: string; codes: string[] }>(this.key);
    return stored?.day === this.site.today ? stored.codes : [];
  }

  /** The server knows of other doors too. Where it is gone, behind or not to be asked, this door's own memory has to do. */
  private async isInside(code: string, personId: string): Promise<boolean> {
    const behind = waiting.peek().some(({ event }) => (event.card_id ?? event.person_id) === code);
    const remembered = this.cameIn().includes(code);
    if (
      !may("people") ||
      behind ||
      this.site.live.link.peek() === "lost" ||
      (stuck.peek() && waiting.peek().length)
    )
      return remembered;
    return json<{ people: unknown[] }>(
      this.site.url("people", { zone_id: this.zoneId, person_id: personId }),
      { timeoutMs: 3000 },
    ).then(
      ({ people }) => people.length > 0,
      () => remembered,
    );
  }
}
