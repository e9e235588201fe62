import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { NOON_ZONE, openSchool } from "./school";
import { Server } from "./server";

export { expect };

/** Marks a test that opens a page without the server, which plain HTTP does not allow. */
export const SERVICE_WORKER = { tag: "@service-worker" };

export const PHONE = { width: 390, height: 844 };

/** `server` is empty, and `school` is the same server with zones and a roster. */
export const test = base.extend<{ server: Server; school: Server; otherPhone: Page }>({
  timezoneId: NOON_ZONE,
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  server: async ({}, provide) => {
    const folder = await mkdtemp(join(tmpdir(), "headcount-"));
    const server = new Server(0, ["--db", join(folder, "test.db"), "--timezone", NOON_ZONE]);
    try {
      await server.start();
      await provide(server);
    } finally {
      await server.stop();
      await rm(folder, { recursive: true });
    }
  },
  school: async ({ server, context }, provide) => {
    await openSchool(server);
    await server.trust(context);
    await provide(server);
  },
  // Every test also fails on an uncaught error, and on anything that the page tries to load from elsewhere.
  page: async ({ page }, provide) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "console",
      (message) => message.text().includes("Content Security Policy") && faults.push(message.text()),
    );
    await provide(page);
    expect(faults).toEqual([]);
  },
  otherPhone: async ({ browser }, provide) => {
    const context = await browser.newContext({ viewport: PHONE });
    await provide(await context.newPage());
    await context.close();
  },
});

type Scope = Page | Locator;

export const figure = (scope: Scope, name: string) =>
  scope.getByRole("group", { name, exact: true }).locator("strong");
export const card = (scope: Scope, name: string) => scope.getByRole("region", { name, exact: true });
export const row = (scope: Scope, hasText: string) => scope.getByRole("listitem").filter({ hasText });
export const field = (scope: Scope, name: string) => scope.getByLabel(name, { exact: true });
export const press = (scope: Scope, name: string) => scope.getByRole("button", { name, exact: true }).click();
export const follow = (scope: Scope, name: string) => scope.getByRole("link", { name, exact: true }).click();

export async function fill(scope: Scope, values: Record<string, string>) {
  for (const [name, value] of Object.entries(values)) await field(scope, name).fill(value);
}

/** Fills in the open dialog, presses its button, and waits for it to close. */
export async function confirm(page: Page, button: string, values: Record<string, string> = {}) {
  const dialog = page.getByRole("dialog");
  await fill(dialog, values);
  await press(dialog, button);
  await expect(dialog).toBeHidden();
}

export const upload = (page: Page, label: string, content: Buffer | string, name = "file.csv") =>
  field(page, label).setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(content) });

/** A list that grows by each request of the page that the server refuses. */
export function refusalsOf(page: Page): string[] {
  const refusals: string[] = [];
  page.on(
    "response",
    (response) => response.status() >= 400 && refusals.push(`${response.status()} ${response.url()}`),
  );
  return refusals;
}

export async function downloaded(page: Page, action: () => Promise<unknown>): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), action()]);
  return readFile(await download.path(), "utf8");
}
