import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { expect } from "@playwright/test";

export const BINARY =
  process.env.HEADCOUNT_BINARY ?? fileURLToPath(new URL("../../../build/release/headcount", import.meta.url));

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await new Promise((closed) => probe.close(closed));
  return port;
}

/** A real headcount, which comes back on the same port with the same data. */
export class Server {
  readonly url: string;
  private process?: ChildProcess;

  constructor(
    readonly port: number,
    private readonly flags: string[],
  ) {
    this.url = `http://127.0.0.1:${port}`;
  }

  async start() {
    const args = ["serve", "--listen", `127.0.0.1:${this.port}`, "--log-level", "error", ...this.flags];
    this.process = spawn(BINARY, args, { stdio: ["ignore", "ignore", "inherit"] });
    await once(this.process, "spawn");
    const isReady = () =>
      fetch(`${this.url}/readyz`).then(
        (response) => response.ok,
        () => false,
      );
    await expect.poll(isReady, { timeout: 60_000, intervals: [50] }).toBe(true);
  }

  async stop() {
    if (this.process?.kill()) await once(this.process, "exit");
  }

  async restartWith(...flags: string[]) {
    await this.stop();
    this.flags.push(...flags);
    await this.start();
  }

  /** A route of the site "default", unless it starts with a slash. */
  async call<T>(method: string, route: string, body?: unknown): Promise<T> {
    const path = route.startsWith("/") ? route : `/v1/sites/default${route && "/"}${route}`;
    const response = await fetch(this.url + path, {
      method,
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${text}`);
    return JSON.parse(text || "null") as T;
  }

  get<T>(route: string) {
    return this.call<T>("GET", route);
  }

  patch(settings: object) {
    return this.call("PATCH", "", settings);
  }

  send(...events: object[]) {
    return this.call("POST", "events", events);
  }

  async count(zoneId = ""): Promise<number> {
    return (await this.get<{ count: number }>(zoneId ? `occupancy?zone_id=${zoneId}` : "occupancy")).count;
  }

  page(address: string): string {
    return `${this.url}/#/default/${address}`;
  }

  /** As a phone on the school's network sees it: not a secure context. */
  plainPage(address: string): string {
    return this.page(address).replace("127.0.0.1", "school.test");
  }
}
