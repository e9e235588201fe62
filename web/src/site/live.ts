// A site's counts as they change: by WebSocket, and by polling where that does not get through.
//
// A socket that has died quietly looks like a quiet site. So the status is polled all along, and when it
// shows a change that the socket has not brought, the counts are read and the socket is replaced.

import { batch, computed, signal } from "@preact/signals";
import { may } from "../access/rights";
import { hasCode, json, pauseAfter, refreshAll, request, siteUrl } from "../api/client";
import { repeat } from "../api/repeat";
import type { CountForms, Occupancy, OccupancyUpdate, Status, ZoneCount } from "../api/types";
import { now, setClock } from "../time/clock";

const POLL_MS = 2000;
const HEARTBEAT_MS = 4000;
const CLOCK_MS = 60_000;
const PAINT_MS = 120;
const timeoutMs = 8000;

export interface Counts extends Omit<Occupancy, "zones"> {
  zones: Map<string, ZoneCount>;
}

function figuresOf(counts?: Counts): string {
  const formsOf = ({ count, low, high, counted }: CountForms) => `${count} ${low} ${high} ${counted}`;
  return JSON.stringify([
    counts && formsOf(counts),
    [...(counts?.zones.values() ?? [])].map((zone) => `${zone.zone_id} ${formsOf(zone)}`).sort(),
  ]);
}

export class Live {
  readonly counts = signal<Counts | undefined>(undefined);
  readonly link = signal<"connecting" | "socket" | "polling" | "lost">("connecting");
  readonly version = signal(0);
  /** Whether the site has never had an event. */
  readonly unused = signal(false);
  /** The retention limit has deleted the events before this time. */
  readonly keptFrom = signal<string | null>(null);
  /** Whether the counts on screen may be behind. */
  readonly stale = computed(() => this.link.value === "lost" || (this.counts.value?.stale ?? false));
  /** When the server was last heard. */
  heardAt?: number;

  private readonly hasCounts = may("counts");
  private newest?: Counts;
  private socket?: WebSocket;
  private messages = 0;
  private messagesAtBeat = 0;
  private clockDue = 0;
  private socketDue = 0;
  private painting?: ReturnType<typeof setTimeout>;
  private stopped = false;
  private readonly loop = repeat(() => this.beat());

  constructor(private readonly siteId: string) {
    addEventListener("online", this.loop.wake);
    addEventListener("offline", this.loop.wake);
    document.addEventListener("visibilitychange", this.loop.wake);
  }

  stop() {
    this.stopped = true;
    this.loop.stop();
    this.hangUp();
    removeEventListener("online", this.loop.wake);
    removeEventListener("offline", this.loop.wake);
    document.removeEventListener("visibilitychange", this.loop.wake);
  }

  private async beat(): Promise<number> {
    try {
      await (this.hasCounts ? this.check() : this.ping());
      this.heardAt = now();
      if (this.link.peek() === "lost") refreshAll();
      if (this.link.peek() !== "socket") this.link.value = "polling";
      if (this.hasCounts && !this.socket && !this.stopped && performance.now() >= this.socketDue)
        this.connect();
    } catch (error) {
      // A server that only finds the polling too much still feeds the socket.
      if (hasCode(error, "rate_limited") && this.link.peek() === "socket")
        return pauseAfter(error, HEARTBEAT_MS);
      this.hangUp();
      this.socketDue = 0;
      this.link.value = "lost";
      return pauseAfter(error, POLL_MS);
    }
    return this.link.peek() === "socket" || !this.hasCounts ? HEARTBEAT_MS : POLL_MS;
  }

  private async check() {
    const status = await json<Status>(siteUrl(this.siteId, "status"), { timeoutMs });
    this.keptFrom.value = status.kept_from;
    const missed = this.messages === this.messagesAtBeat && status.version !== this.newest?.version;
    if (this.link.peek() !== "socket" || missed || performance.now() > this.clockDue) await this.poll();
    this.messagesAtBeat = this.messages;
    this.unused.value = status.events === 0 && !status.kept_from;
  }

  /** A key that may only send learns just that the server is there, and its time to the second. */
  private async ping() {
    const began = performance.now();
    const time = (await request("v1/node", { timeoutMs })).headers.get("Date");
    if (time) setClock(time, performance.now() - began + 1000);
  }

  private async poll() {
    const [messages, began, before] = [this.messages, performance.now(), figuresOf(this.newest)];
    const occupancy = await json<Occupancy>(siteUrl(this.siteId, "occupancy"), { timeoutMs });
    setClock(occupancy.timestamp, performance.now() - began);
    this.clockDue = began + CLOCK_MS;
    if (this.messages !== messages) return;
    this.take(occupancy, true);
    // Its next message would be a difference from counts that are no longer the ones held.
    if (this.link.peek() === "socket" && figuresOf(this.newest) !== before) this.hangUp();
  }

  private connect() {
    const url = new URL(siteUrl(this.siteId, "live"), location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = (this.socket = new WebSocket(url));
    this.socketDue = performance.now() + 2 * HEARTBEAT_MS;
    let first = true;
    socket.onmessage = (message: MessageEvent<string>) => {
      this.messages++;
      this.heardAt = now();
      this.take(JSON.parse(message.data) as OccupancyUpdate, first);
      first = false;
      this.link.value = "socket";
    };
    socket.onclose = () => {
      this.hangUp();
      this.loop.wake();
    };
  }

  private hangUp() {
    if (this.socket) this.socket.onmessage = this.socket.onclose = null;
    this.socket?.close();
    this.socket = undefined;
    if (this.link.peek() === "socket") this.link.value = "polling";
  }

  private take(occupancy: OccupancyUpdate, whole: boolean) {
    const zones = new Map(whole ? undefined : this.newest?.zones);
    for (const zone of occupancy.zones) zones.set(zone.zone_id, zone);
    for (const id of occupancy.removed ?? []) zones.delete(id);
    this.newest = { ...occupancy, zones };
    // A busy site sends forty messages a second, which nobody can read.
    if (whole) this.paint();
    else this.painting ??= setTimeout(() => this.paint(), PAINT_MS);
  }

  private paint() {
    clearTimeout(this.painting);
    this.painting = undefined;
    batch(() => {
      this.counts.value = this.newest;
      this.version.value = this.newest?.version ?? 0;
      if (this.newest?.count) this.unused.value = false;
    });
  }
}
