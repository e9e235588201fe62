import type { Page } from "@playwright/test";
import type { Member, Occupancy, Settings, Stats } from "../src/api/types";
import { confirm, expect, field, figure, PHONE, press, row, test } from "./harness/fixtures";
import { inspect } from "./harness/inspect";
import { eventsOf, scan } from "./harness/kiosk";
import { day, NOON_ZONE, pass } from "./harness/school";

test.use({ viewport: PHONE });

const FIVE = ["ann", "bob", "cat", "dan", "eve"];
const HOW_MANY = "How many people are inside?";

async function openCorrection(page: Page, counted?: string) {
  await press(page, "Correct the count");
  await expect(field(page, HOW_MANY)).toBeFocused();
  if (counted) await field(page, HOW_MANY).fill(counted);
}

test("lowering a badge room's count signs people out, and nothing refused or unchanged is stored", async ({
  page,
  school,
}) => {
  await school.send(...FIVE.map((id) => pass(id, "in", "gym", "08:00")));
  await page.goto(school.page("zone?zone=gym"));
  await openCorrection(page, "3");
  await press(page, "Save");
  await expect(page.getByRole("alert")).toHaveText("Tick 2 more people who have left.");
  await inspect(page, "who has left", "Ann Lee");
  await confirm(page, "Cancel");
  await openCorrection(page);
  await confirm(page, "Save");
  expect(await eventsOf(school)).toHaveLength(5);

  await openCorrection(page, "3");
  for (const name of ["Ann Lee", "eve"]) await field(page, name).check();
  await confirm(page, "Save");
  await expect(figure(page, "Inside now")).toHaveText("3");
  await school.send(...["bob", "cat", "dan"].map((id) => pass(id, "out", "gym")));
  expect(await school.count()).toBe(0);
});

test("raising a badge room's count adds only the people who were missing", async ({ page, school }) => {
  await school.send(pass("ann", "in", "gym", "08:00"), pass("bob", "in", "gym", "08:00"));
  await page.goto(school.page("zone?zone=gym"));
  await openCorrection(page, "4");
  await field(page, "Cat Diaz").check();
  await confirm(page, "Save");
  await expect(figure(page, "Inside now")).toHaveText("4");
  await school.send(...["ann", "bob", "cat"].map((id) => pass(id, "out", "gym")));
  await expect(figure(page, "Inside now")).toHaveText("1");
  await openCorrection(page, "0");
  await confirm(page, "Save");
  expect(await school.count()).toBe(0);
});

test("a room with a sensor gets a count, and not below the sensors inside it", async ({ page, school }) => {
  await school.send({ zone_id: "hall", in: 9 }, { zone_id: "lab", in: 2 }, pass("ann", "in", "hall"));
  await page.goto(school.page("zone?zone=hall"));
  await openCorrection(page, "1");
  await press(page, "Save");
  await expect(page.getByRole("alert")).toContainText("The zones inside count 2 by themselves.");
  await confirm(page, "Save", { [HOW_MANY]: "6" });
  expect((await eventsOf(school)).slice(3)).toMatchObject([{ zone_id: "hall", count: 6, count_after: 6 }]);
});

test("a past day's page corrects and clears that day, and leaves today's count", async ({ page, school }) => {
  await school.send(
    { zone_id: "gym", in: 8, timestamp: `${day(1)}T09:00` },
    { zone_id: "gym", in: 2 },
    pass("ann", "in", "lab", "09:00", 1),
    pass("ann", "out", "lab", "23:00", 1),
    pass("bob", "in", "lab"),
  );
  const occupancyAt = (zone: string, clock: string) =>
    school.get<Occupancy>(`occupancy?zone_id=${zone}&at=${day(1)}T${clock}`);
  const countAt = async (zone: string, clock: string) => (await occupancyAt(zone, clock)).count;
  const time = page.getByLabel(/^Time on/);
  const howMany = field(page, "How many people were inside?");
  for (const [zone, before] of [
    ["gym", 8],
    ["lab", 1],
  ] as const) {
    await page.goto(school.page(`zone?zone=${zone}&day=${day(1)}`));
    await press(page, "Correct the count");
    await time.fill("22:00");
    await expect(howMany).toHaveValue(String(before));
    await howMany.fill("3");
    await confirm(page, "Save");
    expect([(await occupancyAt(zone, "21:59")).as_shown, await countAt(zone, "22:00")]).toEqual([before, 3]);
  }
  // A count by hand also corrects a sensor's count before it. Known people stay as they swiped.
  expect([await countAt("gym", "21:59"), await countAt("lab", "21:59")]).toEqual([3, 1]);
  expect([await school.count("gym"), await school.count("lab")]).toEqual([2, 1]);

  await press(page, "Clear the zone");
  await time.fill("22:30");
  await confirm(page, "Clear");
  expect([await countAt("lab", "22:30"), await school.count("lab")]).toEqual([0, 1]);
});

test("a device is mounted backwards from a date, and its events read as they counted", async ({
  page,
  school,
}) => {
  const gate = { zone_id: "gym", device_id: "gate" };
  await school.patch({ devices: { gate: { name: "Gate" } } });
  await school.send(
    { ...gate, in: 7, timestamp: `${day(3)}T09:00` },
    { ...gate, out: 4, timestamp: `${day(1)}T09:00` },
    { ...pass("ann", "out", "gym", "10:00", 1), ...gate },
  );
  await page.goto(school.page("setup?tab=devices"));
  await press(page, "Edit Gate");
  await page.getByText("More options").click();
  await field(page, "It is mounted backwards, so swap in and out").check();
  await confirm(page, "Save", { "Backwards since": day(2) });

  await page.goto(school.page(`why?day=${day(1)}`));
  await expect(row(page, "4 counted into Gym")).toBeVisible();
  await expect(row(page, "Ann Lee entered Gym")).toBeVisible();
  await page.goto(school.page(`why?day=${day(3)}`));
  await expect(row(page, "7 counted into Gym")).toBeVisible();
});

test.describe(() => {
  test.use({ timezoneId: "Asia/Kathmandu" });

  test("the time zone notice asks first, can be dismissed, and a change taken back splits no day", async ({
    page,
    school,
  }) => {
    await school.send(pass("ann", "in", "gym", "08:00", 2));
    const periods = async () =>
      (await school.get<Stats>(`stats?from=${day(2)}`)).buckets.map((bucket) => bucket.from);
    const timeZone = async () => (await school.get<Settings>("")).timezone;
    const before = await periods();
    const use = page.getByRole("button", { name: /Use Asia\/Kat/ });
    await page.goto(school.page("setup"));
    await use.click();
    await confirm(page, "Cancel");
    expect(await timeZone()).toBe(NOON_ZONE);
    await use.click();
    await confirm(page, "Change the time zone");
    expect(await timeZone()).toMatch(/Asia\/Kat/);
    await school.patch({ timezone: NOON_ZONE });
    expect(await periods()).toEqual(before);

    await page.reload();
    await press(page, `Keep ${NOON_ZONE}`);
    await page.reload();
    await expect(field(page, "Time zone")).toBeVisible();
    await expect(use).toBeHidden();
  });
});

test("enrolling by swipe asks about the old card, and a card can be blocked on its own", async ({
  page,
  school,
}) => {
  const held = async (id: string) =>
    (await school.get<Member>(`roster/${id}`)).cards.flatMap((card) => (card.until ? [] : card.card_id));
  await page.goto(school.page("setup?tab=people"));
  await press(page, "Enrol a card for Ann Lee");
  await scan(page, "8001");
  await expect(page.getByRole("alert")).toContainText("Choose whether the old card stays valid.");
  expect(await held("ann")).toEqual(["7001"]);
  await field(page, "It replaces 7001").check();
  await confirm(page, "Enrol");
  expect(await held("ann")).toEqual(["8001"]);

  await press(page, "Block a card of Bob Ray");
  await inspect(page, "blocking a card", "card 7002");
  await confirm(page, "Block");
  expect(await held("bob")).toEqual([]);

  await page.goto(school.page("kiosk?zone=gym"));
  await field(page, "Badge or barcode").pressSequentially("7002\n");
  await expect(page.getByText("Not acceptedThis card is blocked")).toBeVisible();
  expect(await school.count()).toBe(0);
});
