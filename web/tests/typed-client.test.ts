// What a user's own TypeScript makes of the server's /openapi.json and /presence.d.ts.

import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "./harness/fixtures";
import { presenceExamples } from "./harness/manual";

const MODULES = fileURLToPath(new URL("../node_modules", import.meta.url));

/** It compiles only if the types are right. An error names each operation whose reply is vague. */
const CHECKS = `
import createClient, { type FetchResponse } from "openapi-fetch";
import type { operations, paths } from "./headcount.js";
import { connect } from "./presence.js";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

const client = createClient<paths>();
const params = { path: { site: "default" } };
const { data } = await client.GET("/v1/sites/{site}/occupancy", { params });
true satisfies Same<NonNullable<typeof data>["count"], number>;
await client.PUT("/v1/sites/{site}", { params, body: { zones: { "room-*": { capacity: 10 } } } });
await client.PATCH("/v1/sites/{site}", { params, body: { allowed_origins: ["*"], name: null } });
await client.POST("/v1/sites/{site}/tokens", { params, body: { person_id: "ann", zones: [], data: { age: 9 } } });
await client.POST("/v1/sites/{site}/heartbeats", { params, body: { zone_id: "fleet", ids: ["van"], ttl: 90 } });
// @ts-expect-error A heartbeat needs a ttl.
await client.POST("/v1/sites/{site}/heartbeats", { params, body: { zone_id: "fleet", ids: ["van"] } });

type Id = keyof operations;
type Data<I extends Id> = Exclude<FetchResponse<operations[I], {}, \`\${string}/\${string}\`>["data"], undefined>;
type Replies<I extends Id> = operations[I]["responses"];
type Successes<I extends Id> = Replies<I>[keyof Replies<I> & (200 | 201)];
type HasJson<I extends Id> = [Extract<Successes<I>, { content: { "application/json": any } }>] extends [never] ? false : true;
type IsVague<T> = unknown extends T ? true : [T] extends [Record<string, never>] ? true : [T] extends [object] ? false : true;
type Vague = { [I in Id]: HasJson<I> extends true ? (IsVague<Data<I>> extends true ? I : never) : never }[Id];
declare const vague: Vague;
vague satisfies never;
true satisfies Same<[HasJson<"listChanges">, HasJson<"voidEvents">, HasJson<"getMetrics">], [true, true, false]>;
true satisfies Same<[IsVague<unknown>, IsVague<{ count: number } | string>], [true, true]>;

connect<{ name: string }>({
  zones: ["room-1"],
  token: async () => "",
  onChange: ({ members }) => members?.map(({ data }) => data?.name.toUpperCase()),
}).leave("room-1");
// @ts-expect-error Zones are a list.
connect({ zones: "room-1" });
`;

test("the manual's generated client compiles and runs, and every JSON reply has a type", async ({
  server,
}) => {
  const folder = test.info().outputPath("client");
  const write = (name: string, text: string) => writeFileSync(join(folder, name), text);
  const node = (...args: string[]) => {
    const env = { ...process.env, FORCE_COLOR: "0" };
    const { status, stdout, stderr } = spawnSync(process.execPath, args, {
      cwd: folder,
      env,
      encoding: "utf8",
    });
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  };
  mkdirSync(folder, { recursive: true });
  symlinkSync(MODULES, join(folder, "node_modules"));
  write("package.json", JSON.stringify({ type: "module" }));
  write("example.ts", presenceExamples("ts", server)[0]!);
  write("checks.ts", CHECKS);
  write("presence.d.ts", await (await fetch(`${server.url}/presence.d.ts`)).text());
  await server.send({ zone_id: "lobby", in: 12 });

  node("node_modules/openapi-typescript/bin/cli.js", `${server.url}/openapi.json`, "-o", "headcount.d.ts");
  const options = "--strict --target es2022 --module nodenext".split(" ");
  node("node_modules/typescript/bin/tsc", ...options, "example.ts", "checks.ts");
  expect(node("example.js")).toBe("12\n");
});
