// /presence.js on another origin's pages.

import type { Page } from "@playwright/test";
import type { Schemas } from "../src/api/types";
import type * as Script from "../src/presence/presence";
import { test as base, expect } from "./harness/fixtures";
import type { Server } from "./harness/server";
import { Website } from "./harness/website";

const test = base.extend<{ website: Website }>({
  website: async ({ server }, provide) => {
    const website = new Website(server);
    await website.start();
    await server.patch({
      allowed_origins: [website.origin],
      zones: { chat: {}, "room-*": { parent_id: "chat" }, "page-*": { public: "count" } },
    });
    await provide(website);
    website.stop();
  },
});

const members = (page: Page) => page.getByRole("listitem");

async function peopleIn(server: Server, zoneId: string): Promise<string[]> {
  const { people } = await server.get<Schemas["People"]>(`people?zone_id=${zoneId}`);
  return people.map((person) => person.person_id);
}

/** A list that grows by the URL of each socket that the page opens. */
function socketsOf(page: Page): string[] {
  const urls: string[] = [];
  page.on("websocket", (socket) => urls.push(socket.url()));
  return urls;
}

/** Connects from a blank page, by default with the backend's tokens, and notes what the script reports. */
async function probe(page: Page, website: Website, server: Server, options: Script.Options = {}) {
  await page.goto(`${website.origin}/blank?user=Ann`);
  const handle = await page.evaluateHandle(
    async ([url, given]) => {
      const { connect } = (await import(url)) as typeof Script;
      const seen = { statuses: [] as string[], errors: [] as string[], counts: {} as Record<string, number> };
      const presence = connect({
        zones: ["room-1"],
        token: () => fetch("/presence-token").then((reply) => reply.text()),
        onStatus: (status) => seen.statuses.push(status),
        onError: ({ code, zone_id }) => seen.errors.push(zone_id ? `${code} ${zone_id}` : code),
        onChange: ({ zone_id, count }) => (seen.counts[zone_id] = count),
        ...(given as object),
      });
      return { seen, presence };
    },
    [`${server.url}/presence.js`, options as unknown] as const,
  );
  const seen = () => handle.evaluate(({ seen }) => seen);
  return { handle, seen, status: async () => (await seen()).statuses.at(-1) };
}

test("the manual's member list follows who opens and closes the page, and tabs count once", async ({
  page,
  otherPhone,
  server,
  website,
}) => {
  server.addKey("backend", "staff");
  await otherPhone.goto(`${website.origin}/members?user=Bob`);
  await expect(members(otherPhone)).toHaveText(["Bob"]);
  const secondTab = await page.context().newPage();
  for (const tab of [page, secondTab]) await tab.goto(`${website.origin}/members?user=Ann`);
  for (const tab of [page, secondTab, otherPhone]) await expect(members(tab)).toHaveText(["Ann", "Bob"]);
  expect(await server.count("chat")).toBe(2);

  // Ann's grace would end before Bob's.
  await secondTab.close();
  await otherPhone.close();
  await expect(members(page)).toHaveText(["Ann"]);
  expect(await peopleIn(server, "room-1")).toEqual(["ann"]);
});

test("the manual's viewer count has each browser once, also one that forbids storage", async ({
  page,
  otherPhone,
  server,
  website,
}) => {
  server.addKey("backend", "staff");
  await otherPhone.addInitScript(() =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("Access is denied.", "SecurityError");
      },
    }),
  );
  const secondTab = await page.context().newPage();
  for (const tab of [otherPhone, page, secondTab]) await tab.goto(`${website.origin}/viewers`);
  for (const tab of [secondTab, page, otherPhone])
    await expect(tab.getByRole("paragraph")).toHaveText("2 viewing this page");
  const visitor = expect.stringMatching(/^visitor-/);
  expect(await peopleIn(server, "page-home")).toEqual([visitor, visitor]);
});

test("a token is renewed on the open socket, though the browser's clock is a day behind", async ({
  page,
  server,
  website,
}) => {
  website.ttls = ["8s"];
  await page.clock.setSystemTime(Date.now() - 86_400_000);
  const sockets = socketsOf(page);
  await page.goto(`${website.origin}/members?user=Ann`);
  await expect(members(page)).toHaveText(["Ann"]);
  await expect.poll(() => Date.now()).toBeGreaterThan(Date.parse(website.tokens[0]!.expires_at) + 1500);
  await server.send({ zone_id: "room-1", person_id: "cy", direction: "in" });
  await expect(members(page)).toHaveText(["Ann", "cy"]);
  expect([sockets.length, website.tokens.length]).toEqual([1, 2]);
});

test("a token that expires while the backend is down is replaced once that is back", async ({
  page,
  server,
  website,
}) => {
  website.ttls = ["3s"];
  const { seen, status } = await probe(page, website, server);
  await expect.poll(status, { intervals: [20] }).toBe("open");
  website.broken = true;
  await expect.poll(status).toBe("connecting");
  website.broken = false;
  await expect.poll(status).toBe("open");
  expect((await seen()).errors).toContain("no_token");
});

test("after a restart of the server, the page is in its zones again, with no leave between", async ({
  page,
  server,
  website,
}) => {
  const { handle, seen } = await probe(page, website, server, { zones: ["room-1", "room-2"] });
  await handle.evaluate(({ presence }) => presence.join("room-3"));
  await expect.poll(seen).toMatchObject({ counts: { "room-1": 1, "room-2": 1, "room-3": 1 } });
  await handle.evaluate(({ presence }) => presence.leave("room-2"));
  await expect.poll(() => peopleIn(server, "room-2")).toEqual([]);

  await server.restartWith();
  await server.send(...["1", "3"].map((id) => ({ zone_id: `room-${id}`, person_id: id, direction: "in" })));
  await expect
    .poll(seen)
    .toMatchObject({
      statuses: ["connecting", "open", "connecting", "open"],
      counts: { "room-1": 2, "room-3": 2 },
    });
  const { changes } = await server.get<Schemas["PresenceChanges"]>("changes");
  expect(changes.filter(({ change }) => change === "left" || change === "expired")).toMatchObject([
    { zone_id: "room-2", person_id: "ann" },
  ]);
});

test("a zone that the token lacks is reported and costs no other, and close() leaves them all", async ({
  page,
  server,
  website,
}) => {
  const { handle, seen, status } = await probe(page, website, server);
  await handle.evaluate(({ presence }) => presence.join("vault"));
  await expect.poll(seen).toMatchObject({ errors: ["forbidden vault"], counts: { "room-1": 1 } });

  const sent: unknown[] = [];
  page.on("websocket", (socket) =>
    socket.on("framesent", ({ payload }) => sent.push(JSON.parse(String(payload)))),
  );
  await page.evaluate(() => dispatchEvent(new Event("online")));
  await expect.poll(status).toBe("open");
  await handle.evaluate(({ presence }) => presence.close());
  await expect.poll(() => sent).toEqual([{ leave: "room-1" }]);
  await expect.poll(() => peopleIn(server, "room-1")).toEqual([]);
  expect(await status()).toBe("closed");
});

test("the socket is replaced when the network changes, and when the page is back from the cache", async ({
  page,
  server,
  website,
}) => {
  const sockets = socketsOf(page);
  const { status } = await probe(page, website, server);
  await expect.poll(status).toBe("open");
  await page.context().setOffline(true);
  await expect.poll(() => sockets.length).toBeGreaterThan(1);
  await page.context().setOffline(false);
  await expect.poll(status).toBe("open");

  // Playwright turns the back-forward cache off, so these are the events that it would send.
  const transition = (type: string) =>
    page.evaluate((type) => dispatchEvent(new PageTransitionEvent(type, { persisted: true })), type);
  await transition("pagehide");
  await expect.poll(() => peopleIn(server, "room-1"), { intervals: [200] }).toEqual([]);
  await transition("pageshow");
  await expect.poll(() => peopleIn(server, "room-1")).toEqual(["ann"]);
});

test("a page whose origin is not allowed learns why, and stops trying", async ({ page, server, website }) => {
  const sockets = socketsOf(page);
  await server.patch({ allowed_origins: ["https://app.example.com"] });
  const { seen } = await probe(page, website, server);
  await expect
    .poll(seen)
    .toEqual({ statuses: ["connecting", "closed"], errors: ["foreign_origin"], counts: {} });
  await page.evaluate(() => dispatchEvent(new Event("online")));
  expect(await server.count()).toBe(0);
  expect(sockets).toHaveLength(1);
});

test("a bad token that cannot be renewed ends the connection", async ({ page, server, website }) => {
  const { seen } = await probe(page, website, server, { token: "made.up.token" });
  await expect.poll(seen).toMatchObject({ statuses: ["connecting", "closed"], errors: [expect.any(String)] });
});

test("a server with no keys takes a person's id in place of a token", async ({ page, server, website }) => {
  const { seen } = await probe(page, website, server, { token: undefined, personId: "李 娜&1" });
  await expect.poll(seen).toMatchObject({ counts: { "room-1": 1 } });
  expect(await peopleIn(server, "room-1")).toEqual(["李 娜&1"]);
});
