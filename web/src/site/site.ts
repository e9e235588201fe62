import { computed, signal } from "@preact/signals";
import { reaches } from "../access/rights";
import {
  change,
  edits,
  isFinal,
  json,
  pauseAfter,
  Refusal,
  siteUrl,
  withParams,
  type Params,
} from "../api/client";
import { repeat } from "../api/repeat";
import type { CountForms, NewEvent, Receipt, Settings, ZoneCount } from "../api/types";
import { href } from "../app/router";
import { shortDay } from "../i18n/formats";
import { t } from "../i18n/translate";
import { randomId } from "../offline/outbox";
import { keep, recall } from "../offline/storage";
import { now } from "../time/clock";
import { dayAt, wallTime } from "../time/days";
import { Live } from "./live";
import { growTree } from "./tree";
import { ZoneRules } from "./zoneRules";

type LiveFigures = CountForms & Pick<ZoneCount, "silent" | "capacity">;

const EMPTY_ZONE = { count: 0, low: 0, high: 0, counted: 0, identified: 0, silent: false };

/** The site that the page is about. Components that read from it follow its changes. */
export class Site {
  readonly live: Live;
  readonly state = signal<"loading" | "ready" | "missing">("loading");

  private readonly document = signal<Settings | undefined>(undefined);
  private readonly minute = signal(now());
  private readonly day = computed(() => dayAt(Math.max(this.minute.value, now()), this.settings));
  private readonly zoneRules = computed(() => new ZoneRules(this.settings.zones));
  /** As text, so that the tree is grown again only when the list differs. */
  private readonly undeclared = computed(() =>
    JSON.stringify(
      [...(this.live.counts.value?.zones.keys() ?? [])].filter((id) => !this.zones.declared.has(id)),
    ),
  );
  private readonly grown = computed(() =>
    growTree([
      ...[...this.zones.declared].map(([id, zone]) => ({ id, ...zone })),
      ...(JSON.parse(this.undeclared.value) as string[]).map((id) => ({
        id,
        parent_id: this.zones.settingsOf(id)?.parent_id,
      })),
    ]),
  );
  private readonly loop = repeat(() => this.readSettings());
  private readonly unsubscribe = edits.subscribe(this.loop.wake);

  constructor(readonly id: string) {
    this.live = new Live(id);
    // With the last settings seen, the door and muster pages open without the server.
    this.adopt(recall(`settings:${id}`));
    this.live.link.subscribe(() => (this.minute.value = now()));
  }

  stop() {
    this.live.stop();
    this.loop.stop();
    this.unsubscribe();
  }

  /** Only once the state is "ready". */
  get settings(): Settings {
    return this.document.value!;
  }
  get name(): string {
    return this.settings.name || (this.id === "default" ? t("My site") : this.id);
  }
  get zones(): ZoneRules {
    return this.zoneRules.value;
  }
  /** The declared zones, and the others that the live counts list. It has no rules. */
  get tree() {
    return this.grown.value;
  }
  get today(): string {
    return this.day.value;
  }
  get wallTime(): string {
    return wallTime(now(), this.settings.timezone);
  }

  /** Today on the calendar, by which lessons go. It differs from `today` until the day's first period starts. */
  get date(): string {
    return this.wallTime.slice(0, 10);
  }

  zoneName(zoneId: string | null | undefined): string {
    return zoneId ? (this.tree.get(zoneId)?.name ?? zoneId) : t("Whole site");
  }

  deviceName(deviceId: string): string {
    const { devices } = this.settings;
    return (Object.hasOwn(devices, deviceId) && devices[deviceId]!.name) || deviceId;
  }

  /** The live figures of a zone, or with "" of the site. Missing until the server has been heard. */
  occupancy(zoneId: string): LiveFigures | undefined {
    const counts = this.live.counts.value;
    if (!counts) return undefined;
    if (!zoneId) return { ...counts, capacity: null };
    return (
      counts.zones.get(zoneId) ?? { ...EMPTY_ZONE, capacity: this.zones.settingsOf(zoneId)?.capacity ?? null }
    );
  }

  /** A time on the site's clock, with its date unless that is today's. */
  when(time: string | number | null | undefined, seconds = false): string {
    if (time == null) return "–";
    const local = wallTime(new Date(time).getTime(), this.settings.timezone);
    const [clock, present] = [local.slice(11, seconds ? 19 : 16), this.wallTime];
    if (local.slice(0, 10) === present.slice(0, 10)) return clock;
    return `${shortDay(local, local.slice(0, 4) !== present.slice(0, 4))} ${clock}`;
  }

  /** Whether the retention limit has deleted the events at this time on the site's clock. */
  hasDropped(time: string): boolean {
    const keptFrom = this.live.keptFrom.value;
    return (
      keptFrom !== null &&
      time.slice(0, 16) < wallTime(Date.parse(keptFrom), this.settings.timezone).slice(0, 16)
    );
  }

  /** A route that starts with a slash is the whole server's. */
  url(route: string, params?: Params): string {
    return route.startsWith("/") ? withParams(`v1${route}`, params) : siteUrl(this.id, route, params);
  }
  href(page: string, params?: Params): string {
    return href(this.id, page, params);
  }

  /** The settings as they are now. Those that the page holds may be 30 seconds old. */
  async reread(): Promise<Settings> {
    this.adopt(await json<Settings>(this.url("")));
    return this.settings;
  }

  /** A merge patch, in which null removes a key. */
  async patch(changes: object, params?: Params) {
    this.adopt(await change<Settings>("PATCH", this.url("", params), changes));
  }

  /** For corrections, which rest on the count as it was just read and so must not wait in the outbox. */
  async send(events: NewEvent[]) {
    const receipt = await change<Receipt>(
      "POST",
      this.url("events", { correction: true }),
      events.map((event) => ({ event_id: randomId(), ...event })),
    );
    if (receipt.rejected[0]) throw new Refusal(422, receipt.rejected[0].code, receipt.rejected[0].message);
  }

  private adopt(settings: Settings | undefined) {
    if (!settings) return;
    if (JSON.stringify(settings) !== JSON.stringify(this.document.peek())) {
      this.document.value = settings;
      keep(`settings:${this.id}`, settings);
    }
    this.state.value = "ready";
  }

  private async readSettings(): Promise<number> {
    this.minute.value = now();
    try {
      const asked = edits.peek();
      const settings = await json<Settings>(this.url(""));
      if (asked === edits.peek() && reaches(this.id)) this.adopt(settings);
      return 30_000;
    } catch (error) {
      if (isFinal(error) && error.code) this.state.value = "missing";
      return pauseAfter(error, 3000);
    }
  }
}
