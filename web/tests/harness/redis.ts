import { spawn, spawnSync, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { expect } from "@playwright/test";

/** A real redis-server, which comes back on the same port and empty. */
export class Redis {
  readonly url: string;
  private process?: ChildProcess;

  constructor(private readonly port: number) {
    this.url = `redis://127.0.0.1:${port}`;
  }

  async start() {
    const args = [
      "--bind",
      "127.0.0.1",
      "--port",
      `${this.port}`,
      "--save",
      "",
      "--dbfilename",
      `none-${this.port}.rdb`,
    ];
    const program = process.env.REDKIT_REDIS_SERVER ?? "redis-server";
    this.process = spawn(program, args, { cwd: tmpdir(), stdio: "ignore" });
    await once(this.process, "spawn");
    const ping = () => spawnSync("redis-cli", ["-u", this.url, "ping"], { encoding: "utf8" }).stdout;
    await expect.poll(ping, { intervals: [50] }).toBe("PONG\n");
  }

  async stop() {
    if (this.process?.kill()) await once(this.process, "exit");
  }
}
