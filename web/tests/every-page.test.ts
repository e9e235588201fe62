import type { Muster } from "../src/api/types";
import { chinese } from "../src/i18n/zh";
import { WEEKDAY_IDS } from "../src/time/days";
import { expect, figure, PHONE, press, test } from "./harness/fixtures";
import { inspect, MARKUP } from "./harness/inspect";
import { day, pass } from "./harness/school";
import type { Server } from "./harness/server";

/** Gives that name to one of everything, as its id too, and lists the pages that then show it. */
async function nameEverything(server: Server): Promise<string[]> {
  const id = MARKUP;
  await server.patch({
    name: id,
    zones: { [id]: { name: id, capacity: 5 }, constructor: { parent_id: id } },
    devices: { [id]: { name: id } },
    classes: { [id]: { name: id, group: id, zone_id: id, days: WEEKDAY_IDS, start: "08:00", end: "15:00" } },
  });
  await server.call("POST", "roster", [
    { person_id: id, name: id, groups: [id], cards: [{ card_id: id }] },
    { person_id: "__proto__", groups: [id] },
  ]);
  await server.send(
    { ...pass(id, "in", id, "08:00"), device_id: id, trace_id: "t1" },
    { zone_id: id, count: 2, timestamp: `${day()}T09:00` },
    { zone_id: id, [id]: 1 },
  );
  await server.send({ ...pass(id, "out", id, "08:30"), device_id: id });
  await server.call("POST", "voids", { device_id: id, from: `${day()}T08:15`, to: `${day()}T08:45` });
  await server.call("POST", `import?name=${encodeURIComponent(id)}`, [pass(id, "in", id, "07:00", 1)]);
  const muster = await server.call<Muster>("POST", "musters");
  const zoned = ["zone", "roll-call", "door", "kiosk", "tally", "sign"].map(
    (name) => `${name}?zone=${encodeURIComponent(id)}`,
  );
  const lesson = ["roll-call", "code"].map((name) => `${name}?class=${encodeURIComponent(id)}&date=${day()}`);
  const tabs = [
    ...["events", "rejected", "voided", "devices", "checks"].map((tab) => `why?tab=${tab}`),
    ...["site", "zones", "devices", "people", "classes", "keys", "log", "alerts", "privacy", "audit"].map(
      (tab) => `setup?tab=${tab}`,
    ),
  ];
  return [
    `${server.url}/#/?all=1`,
    ...["now", "rooms", "muster", `muster?id=${muster.id}`, ...zoned, ...lesson, ...tabs].map((address) =>
      server.page(address),
    ),
  ];
}

const LOOKS = [
  { name: "on a desktop in English", add: "Add a device", use: {} },
  {
    name: "on a dark phone in Chinese",
    add: "添加设备",
    use: { viewport: PHONE, locale: "zh-CN", colorScheme: "dark" } as const,
  },
];

for (const { name, add, use } of LOOKS) {
  test.describe(() => {
    test.use(use);

    test(`${name}, every page keeps names as text, fits, and has no serious fault by axe`, async ({
      page,
      server,
    }) => {
      test.slow();
      for (const address of await nameEverything(server)) {
        await page.goto(address);
        await inspect(page, address);
      }
      await page.goto(server.page("setup?tab=devices"));
      await press(page, add);
      await inspect(page, "a dialog");
    });
  });
}

test("the keyboard alone reaches a zone and corrects its count", async ({ page, school }) => {
  const tabTo = async (name: string) => {
    const isThere = () =>
      page.evaluate(
        (text) =>
          document.activeElement?.matches("a, button") &&
          document.activeElement.textContent?.startsWith(text),
        name,
      );
    for (let presses = 0; presses < 30 && !(await isThere()); presses++) await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
  };
  await school.send(pass("ann", "in", "gym"));
  await page.goto(school.page("now"));
  await expect(figure(page, "Inside now")).toHaveText("1");
  await tabTo("Skip to the page");
  await tabTo("Gym");
  await expect(page).toHaveTitle(/Gym/);
  await tabTo("Correct the count");
  await expect(page.getByRole("spinbutton")).toBeFocused();
  await page.keyboard.type("8\n");
  await expect(figure(page, "Inside now")).toHaveText("8");
  await expect(page.getByRole("button", { name: "Correct the count" })).toBeFocused();
});

test("the language and the colours are chosen under More, and remembered", async ({ page, school }) => {
  await page.setViewportSize(PHONE);
  await page.goto(school.page("door"));
  await press(page, "More");
  await press(page, "Dark");
  await press(page, "中文");
  await page.reload();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("门口");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("each translation has the placeholders of its English", () => {
  const placeholders = (text: string) => new Set(text.match(/\{\w+\}/g));
  for (const [english, translation] of Object.entries(chinese))
    expect(placeholders(translation), english).toEqual(placeholders(english));
});
