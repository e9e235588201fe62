// Keeps one WebSocket open, through lost connections, expiring tokens and the browser's back-forward cache.
//
// A try gets a token, opens a socket, and if that is refused asks why. `hangUp` ends whichever of these is under way,
// and raises `epoch`, by which the steps that were waiting for an answer know to stop.

import type { Options, PresenceError, Status } from "./presence";
import { refusalOf } from "./refusal";
import { Tokens } from "./tokens";
import { visitorId } from "./visitor";
import { Zones, type ZoneUpdate } from "./zones";

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 30_000;
/** How long a try may take, and how long the application may take to renew a token. */
const PATIENCE_MS = 20_000;
/** A socket that lasted this long was no failure, so the pauses start afresh. */
const STEADY_MS = 10_000;
/** New tokens may be refused for a while, as when the backend's secret is being replaced. */
const MOST_REFUSED_TOKENS = 10;
/** Proxies limit the length of a URL. The zones that do not fit are joined by message. */
const LONGEST_URL = 4000;
const TOKEN_EXPIRED = 4001;
const NO_LONGER_ALLOWED = 4003;
const ERASED = 4004;

/** Random, so that the clients of a server that restarts do not all come back at once. */
function pauseAfter(failures: number): number {
  return Math.min(FIRST_PAUSE_MS * 1.5 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
}

/** An exception in one of the application's callbacks must not break the connection. */
function notify<T>(callback: ((value: T) => void) | undefined, value: T) {
  try {
    callback?.(value);
  } catch (error) {
    reportError(error);
  }
}

export class Connection {
  private readonly endpoint: URL;
  private readonly tokens?: Tokens;
  private readonly zones = new Zones();
  /** The zones of `join`. They stay out of the URL, where one bad zone would refuse them all. */
  private readonly joinedLater = new Set<string>();
  private readonly listeners = new AbortController();
  private status?: Status;
  private socket?: WebSocket;
  private epoch = 0;
  /** The one thing that is waited for: the next try, the end of this try's patience, or the next renewal. */
  private timer?: ReturnType<typeof setTimeout>;
  private failures = 0;
  private refusedTokens = 0;
  private lastComplaint?: string;

  constructor(
    private readonly options: Options,
    scriptHome: URL,
  ) {
    const server = new URL(options.url ?? scriptHome, location.href);
    const path = `/v1/sites/${encodeURIComponent(options.site ?? "default")}/presence`;
    this.endpoint = new URL(server.pathname.replace(/\/+$/, "") + path, server.href.replace(/^ws/, "http"));
    if (options.token !== undefined) this.tokens = new Tokens(options.token);
    for (const zoneId of options.zones ?? []) this.zones.add(zoneId);

    const { signal } = this.listeners;
    const restart = () => this.restart();
    // A socket can look open for minutes after its network has gone. A server on this machine needs no network, so
    // "offline" is a reason to try again, and not to wait for "online".
    addEventListener("online", restart, { signal });
    addEventListener("offline", restart, { signal });
    // An open socket would keep the page out of the back-forward cache. There is no leave, so that the grace covers
    // the way to the next page.
    addEventListener("pagehide", () => this.hangUp(), { signal });
    addEventListener("pageshow", (event) => event.persisted && restart(), { signal });
    // No callback runs before `connect` has returned.
    queueMicrotask(restart);
  }

  join(zoneId: string) {
    if (!this.zones.add(zoneId)) return;
    this.joinedLater.add(zoneId);
    this.send({ join: zoneId });
  }

  leave(zoneId: string) {
    this.joinedLater.delete(zoneId);
    if (this.zones.delete(zoneId)) this.send({ leave: zoneId });
  }

  close() {
    for (const zoneId of this.zones.ids) this.leave(zoneId);
    this.hangUp();
    this.listeners.abort();
    this.setStatus("closed");
  }

  private restart() {
    this.failures = 0;
    void this.attempt();
  }

  private retry(atLeastMs = 0) {
    this.hangUp();
    this.after(atLeastMs + pauseAfter(this.failures++), () => void this.attempt());
    this.setStatus("connecting");
  }

  private async attempt() {
    if (this.status === "closed") return;
    this.hangUp();
    const { epoch } = this;
    this.after(PATIENCE_MS, () => this.retry());
    this.setStatus("connecting");
    const token = this.tokens && (await this.currentToken(this.tokens));
    if (epoch !== this.epoch) return;
    if (token === null) this.retry();
    else this.open(token);
  }

  /** Returns null if the application's function fails. */
  private async currentToken(tokens: Tokens): Promise<string | null> {
    try {
      return await tokens.current();
    } catch (error) {
      const cause = error instanceof Error ? error.message : String(error);
      this.complain({ code: "no_token", message: `the function token failed: ${cause}` });
      return null;
    }
  }

  private urlWith(token?: string): URL {
    const url = new URL(this.endpoint);
    if (token !== undefined) url.searchParams.set("token", token);
    else if (this.options.personId !== undefined) url.searchParams.set("person_id", this.options.personId);
    else url.searchParams.set("visitor", visitorId());
    for (const zoneId of this.zones.ids) {
      if (!this.joinedLater.has(zoneId) && url.href.length < LONGEST_URL)
        url.searchParams.append("zone_id", zoneId);
    }
    return url;
  }

  private open(token?: string) {
    const url = this.urlWith(token);
    let socket: WebSocket;
    try {
      socket = this.socket = new WebSocket(url.href.replace(/^http/, "ws"));
    } catch (error) {
      // For one, a page on HTTPS may not connect to a server on plain HTTP.
      return this.giveUp({ code: "bad_url", message: String(error) });
    }
    socket.onclose = () => void this.explain(url);
    socket.onmessage = (message: MessageEvent<string>) => this.receive(message.data);
    socket.onopen = () => {
      const openedAt = performance.now();
      socket.onclose = ({ code }) => this.lost(code, performance.now() - openedAt);
      clearTimeout(this.timer);
      this.refusedTokens = 0;
      this.lastComplaint = undefined;
      const [named, wanted] = [url.searchParams.getAll("zone_id"), this.zones.ids];
      for (const zoneId of named) if (!wanted.includes(zoneId)) this.send({ leave: zoneId });
      for (const zoneId of wanted) if (!named.includes(zoneId)) this.send({ join: zoneId });
      if (this.tokens?.renewable) this.planRenewal(this.tokens, token!, 0);
      this.setStatus("open");
    };
  }

  private receive(text: string) {
    const { zones, errors } = JSON.parse(text) as { zones: ZoneUpdate[]; errors: PresenceError[] };
    for (const update of zones) {
      const zone = this.zones.apply(update);
      if (zone) notify(this.options.onChange, zone);
    }
    for (const error of errors) {
      // The socket is not in that zone, so a later `join` must be sent.
      if (error.zone_id != null) this.zones.delete(error.zone_id);
      this.report(error);
    }
  }

  /** `sent` is the token that the server has. A function that fails or repeats itself is asked ever less often. */
  private planRenewal(tokens: Tokens, sent: string, failures: number) {
    const { epoch } = this;
    const renew = async () => {
      this.after(PATIENCE_MS, () => void renew());
      const token = (await this.currentToken(tokens)) ?? sent;
      if (epoch !== this.epoch) return;
      if (token !== sent) this.send({ token });
      this.planRenewal(tokens, token, token === sent ? failures + 1 : 0);
    };
    this.after(Math.max(tokens.dueIn(), pauseAfter(failures)), () => void renew());
  }

  private lost(code: number, lastedMs: number) {
    if (code === ERASED) return this.giveUp({ code: "erased", message: "the person has been erased" });
    if (code === TOKEN_EXPIRED || code === NO_LONGER_ALLOWED) this.tokens?.discard();
    if (lastedMs >= STEADY_MS) this.failures = 0;
    // A hidden tab's timer may have missed the renewal, and could miss the grace too.
    if (code === TOKEN_EXPIRED && lastedMs >= STEADY_MS) void this.attempt();
    else this.retry();
  }

  private async explain(url: URL) {
    const { epoch } = this;
    const refusal = await refusalOf(url);
    if (epoch !== this.epoch) return;
    if (!refusal) return this.retry();
    const { status, error, retryAfterMs } = refusal;
    let curable = status === 408 || status === 429 || status >= 500;
    if (status === 401 && this.tokens?.renewable) {
      this.tokens.discard();
      curable = ++this.refusedTokens < MOST_REFUSED_TOKENS;
    }
    if (!curable) return this.giveUp(error);
    this.retry(retryAfterMs);
    this.complain(error);
  }

  private giveUp(error: PresenceError) {
    this.report(error);
    this.close();
  }

  private hangUp() {
    this.epoch++;
    clearTimeout(this.timer);
    if (this.socket) this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket?.close(1000);
    this.socket = undefined;
  }

  private send(message: object) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  private after(delayMs: number, action: () => void) {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, Math.min(delayMs, 2 ** 31 - 1));
  }

  private setStatus(status: Status) {
    if (status === this.status || this.status === "closed") return;
    this.status = status;
    notify(this.options.onStatus, status);
  }

  /** Reports an error that each try may repeat only once. */
  private complain(error: PresenceError) {
    if (error.code === this.lastComplaint || this.status === "closed") return;
    this.lastComplaint = error.code;
    this.report(error);
  }

  private report(error: PresenceError) {
    notify(
      this.options.onError ?? (({ code, message }) => console.error(`headcount: ${message} (${code})`)),
      error,
    );
  }
}
