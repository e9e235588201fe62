// `npm run screenshots` pictures every page of the demo, into build/screenshots or $SCREENSHOTS.

import { join } from "node:path";
import { expect, test } from "@playwright/test";
import type { Muster, Occupancy, Schemas, Settings } from "../src/api/types";
import { PHONE } from "./harness/fixtures";
import { day } from "./harness/school";
import { freePort, Server } from "./harness/server";

const FOLDER = process.env.SCREENSHOTS ?? "../build/screenshots";
const DESKTOP = { width: 1280, height: 860 };
const LOOKS = [
  ["desktop", "en-GB", "light"],
  ["phone", "en-GB", "light"],
  ["desktop", "zh-CN", "light"],
  ["phone", "zh-CN", "light"],
  ["desktop", "en-GB", "dark"],
  ["phone", "zh-CN", "dark"],
] as const;

let demo: Server;
let timezoneId: string;
let pages: Record<string, string>;

test.beforeAll(async () => {
  demo = new Server(await freePort(), [
    "--demo",
    ...(process.env.DEMO_TIMEZONE ? ["--timezone", process.env.DEMO_TIMEZONE] : []),
  ]);
  await demo.start();
  const settings = await demo.get<Settings>("");
  timezoneId = settings.timezone;
  const { zones } = await demo.get<Occupancy>("occupancy");
  const fullest = zones
    .filter((each) => each.capacity && each.parent_id)
    .sort((one, other) => other.count - one.count)[0]!;
  const { lessons } = await demo.get<Schemas["Lessons"]>(`lessons?from=${day(7)}&to=${day(-1)}`);
  const lesson = lessons.filter(({ status }) => status === "taken").at(-1)!;
  const muster = await demo.call<Muster>("POST", "musters");
  const tabs = (page: string, names: string[]) =>
    Object.fromEntries(names.map((tab) => [`${page}-${tab}`, `${page}?tab=${tab}`]));
  pages = {
    now: "now",
    history: "zone",
    rooms: "rooms",
    ...Object.fromEntries(
      ["zone", "door", "kiosk", "tally", "sign"].map((page) => [page, `${page}?zone=${fullest.zone_id}`]),
    ),
    "roll-call": `roll-call?day=${lesson.date}`,
    register: `roll-call?class=${lesson.class}&date=${lesson.date}`,
    term: "term",
    "term-pupils": "term?view=pupils",
    "muster-start": "muster",
    muster: `muster?id=${muster.id}`,
    ...tabs("why", ["events", "rejected", "devices", "checks"]),
    ...tabs("setup", [
      "site",
      "zones",
      "devices",
      "people",
      "classes",
      "keys",
      "log",
      "alerts",
      "privacy",
      "audit",
    ]),
  };
});

test.afterAll(() => demo.stop());

test("the picture for docs/images/now.png", async ({ browser }) => {
  const page = await browser.newPage({ viewport: { width: 1280, height: 968 }, timezoneId });
  await page.goto(demo.page("now"));
  await expect(page.getByText("Live", { exact: true })).toBeVisible();
  await expect(page.getByText("A typical")).toBeVisible();
  await expect(page.getByRole("region", { name: "Forecast" })).toBeVisible();
  await expect(page.getByText("Still counting")).toBeHidden({ timeout: 120_000 });
  await expect(page.locator(".zones li:not(:has(polyline))")).toHaveCount(0);
  await page.screenshot({ path: join(FOLDER, "now.png") });
  await page.close();
});

for (const [size, locale, colorScheme] of LOOKS) {
  const look = `${size}-${locale.slice(0, 2)}-${colorScheme}`;
  test(look, async ({ browser }) => {
    const page = await browser.newPage({
      viewport: size === "phone" ? PHONE : DESKTOP,
      locale,
      colorScheme,
      timezoneId,
    });
    const shoot = async (name: string, address: string) => {
      await page.goto("about:blank");
      await page.goto(address, { waitUntil: "networkidle" });
      await expect(page.getByRole("progressbar")).toHaveCount(0);
      await page.screenshot({ path: join(FOLDER, look, `${name}.png`) });
      await page.setViewportSize({
        ...page.viewportSize()!,
        height: Math.min(2400, await page.evaluate(() => document.documentElement.scrollHeight)),
      });
      await expect(page.locator(".zones li:not(:has(polyline))")).toHaveCount(0);
      await page.screenshot({ path: join(FOLDER, look, `${name}-long.png`) });
      await page.setViewportSize(size === "phone" ? PHONE : DESKTOP);
    };
    for (const [name, address] of Object.entries(pages)) await shoot(name, demo.page(address));
    await demo.call("PUT", "/v1/sites/annex", { name: "Annex", timezone: timezoneId });
    await shoot("sites", demo.url);
    await shoot("empty", `${demo.url}/#/annex/now`);
    await page.close();
  });
}
