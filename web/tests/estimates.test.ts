import type { Page } from "@playwright/test";
import type { Occupancy, Schemas, Settings } from "../src/api/types";
import { card, confirm, expect, field, figure, follow, PHONE, press, row, test } from "./harness/fixtures";
import { gateDay, gateDays, sendPast } from "./harness/gate";
import { inspect } from "./harness/inspect";
import { day, pass } from "./harness/school";
import type { Server } from "./harness/server";

const EXPLANATION = "How this count is estimated";

const hero = (page: Page) => page.getByRole("group", { name: "Inside now" });
const missingExits = () => ({ exitsSeen: 0.9 });

async function rangeOf(server: Server, query = ""): Promise<string> {
  const { low, high } = await server.get<Occupancy>(`occupancy${query}`);
  expect(low).toBeLessThan(high);
  return `likely ${low} to ${high}`;
}

test("an estimated count has its range beside it, which follows the WebSocket", async ({ page, school }) => {
  await school.send(pass("ann", "in", "lab"));
  await page.goto(school.page("now"));
  await expect(page.getByText("Live", { exact: true })).toBeVisible();
  await expect(figure(page, "Inside now")).toHaveText("1");
  await expect(page.getByRole("main")).not.toContainText("likely");

  // From here on, only the socket can bring a count.
  await page.route(/\/occupancy/, () => {});
  await school.send({ zone_id: "gym", in: 40 });
  const narrow = await rangeOf(school);
  await expect(hero(page)).toContainText(`41 ${narrow}`);
  await school.send({ zone_id: "gym", in: 300, out: 300 });
  expect(await rangeOf(school)).not.toBe(narrow);
  await expect(hero(page)).toContainText(`41 ${await rangeOf(school)}`);

  await school.send(pass("bob", "in", "lab"));
  await expect(figure(page, "Inside now")).toHaveText("42");
  const ofGym = await rangeOf(school, "?zone_id=gym");
  await expect(row(page, "Gym")).toContainText(ofGym);
  await expect(row(page, "Lab")).not.toContainText("likely");
  await row(page, "Gym").getByRole("link").click();
  await expect(hero(page)).toContainText(`40 ${ofGym}`);
});

test("a correction makes an estimate exact, a tally goes on from it, and clearing leaves no doubt", async ({
  page,
  school,
}) => {
  await sendPast(school, gateDays(10, 0, missingExits));
  await page.goto(school.page("zone?zone=gym"));
  await press(page, "Correct the count");
  // The estimate, and not the 70 that were counted.
  await expect(field(page, "How many people are inside?")).toHaveValue(String(await school.count("gym")));
  await confirm(page, "Save", { "How many people are inside?": "50" });
  await expect(figure(page, "Inside now")).toHaveText("50");
  await expect(hero(page)).not.toContainText("likely");

  await page.goto(school.page("tally?zone=gym"));
  await press(page, "In");
  await press(page, "In");
  await expect(page.getByRole("main")).toContainText("52 inside");

  await school.send({ zone_id: "gym", out: 52 });
  await page.goto(school.page("zone?zone=gym"));
  await expect(hero(page)).toContainText(/0 likely 0 to [1-9]/);
  await press(page, "Clear the zone");
  await confirm(page, "Clear");
  await expect(hero(page)).not.toContainText("likely");
});

test("Now and the sign say when it gets quieter, and ask for that only every few minutes", async ({
  page,
  school,
}) => {
  await sendPast(
    school,
    gateDays(15, 0, (daysAgo) => ({ people: 60 + 5 * (daysAgo % 3) })),
  );
  let asked = 0;
  page.on("request", (request) => request.url().includes("/forecast") && asked++);
  await page.clock.install();
  await page.goto(school.page("now"));
  const forecast = card(page, "Forecast");
  await expect(forecast).toContainText("Quieter after 16:00");
  const { buckets } = await school.get<Schemas["Forecast"]>("forecast");
  const { expected, low, high } = buckets.find((bucket) => bucket.from.includes("T15:00"))!;
  await expect(forecast.getByRole("row", { name: /^15:00/ }).getByRole("cell")).toHaveText([
    String(Math.round(expected!)),
    `${Math.round(low!)} to ${Math.round(high!)}`,
  ]);
  await expect(
    forecast
      .getByRole("row", { name: /^17:00/ })
      .getByRole("cell")
      .first(),
  ).toHaveText("0");
  await inspect(page, "a forecast", "Quieter after 16:00");

  await school.send({ zone_id: "gym", device_id: "gate", in: 1 });
  await expect(figure(page, "Footfall today")).toHaveText("161");
  expect(asked).toBe(1);
  await page.clock.fastForward("06:00");
  await expect.poll(() => asked).toBe(2);

  await page.goto(school.page("sign?zone=gym"));
  await expect(page.getByRole("main")).toContainText("Please enterQuieter after 16:00");
  await inspect(page, "a sign with a forecast", "Quieter");
  await school.stop();
  await expect(page.getByText("No count just now")).toBeVisible();
  await expect(page.getByText("Quieter")).toBeHidden();
});

test("a room that fills in the afternoon is busier after then, and one with no past has no forecast", async ({
  page,
  school,
}) => {
  const afternoons = Array.from({ length: 14 }, (_, index) => day(index + 1)).flatMap((date) => [
    { zone_id: "gym", in: 30, timestamp: `${date}T15:00` },
    { zone_id: "gym", out: 30, timestamp: `${date}T17:00` },
  ]);
  await sendPast(school, [...afternoons, pass("ann", "in", "lab")]);
  await page.goto(school.page("zone?zone=gym"));
  await expect(card(page, "Forecast")).toContainText("Busier after 15:00");
  await press(page, "Day before");
  await expect(card(page, "Forecast")).toBeHidden();

  const answered = page.waitForResponse(/forecast\?zone_id=lab/);
  await page.goto(school.page("zone?zone=lab"));
  await answered;
  await expect(card(page, "Busy times").getByRole("table")).toBeVisible();
  await expect(card(page, "Forecast")).toBeHidden();
});

test("Now and the sign work as ever when the forecast fails", async ({ page, school }) => {
  await sendPast(school, gateDays(15, 0));
  await page.route(/\/forecast/, (route) => route.fulfill({ status: 500 }));
  for (const [address, text] of [
    ["now", "Inside now61"],
    ["sign?zone=gym", "62 insidePlease enter"],
  ] as const) {
    const failed = page.waitForResponse(/\/forecast/);
    await page.goto(school.page(address));
    await failed;
    await school.send({ zone_id: "gym", device_id: "gate", in: 1 });
    await expect(page.getByRole("main")).toContainText(text);
    await expect(page.locator(".link-badge")).toHaveText("Live");
    await expect(page.getByRole("main")).not.toContainText(/Forecast|Quieter/);
  }
});

test("Why this number says what is made up for, and when the count settles", async ({ page, school }) => {
  await sendPast(school, gateDays(10, 0, missingExits));
  const { count, counted } = await school.get<Occupancy>("occupancy?zone_id=gym");
  const { missed_out, days_learned, settled_at, settles_at } = (
    await school.get<Schemas["ZoneEstimates"]>("estimates")
  ).estimates[0]!;
  expect(counted).toBe(70);
  expect(missed_out).toBeCloseTo(0.1, 1);
  await page.goto(school.page("why?zone=gym"));
  const why = card(page, EXPLANATION);
  await expect(figure(why, "Best estimate")).toHaveText(String(count));
  await expect(figure(why, "Counted")).toHaveText("70");
  await expect(why).toContainText(`The live count takes ${70 - count} off that, for exits`);
  await expect(why).toContainText(
    `About ${Number((100 * missed_out).toFixed(1))}% of exits are missed, going by ${days_learned} days`,
  );
  await expect(why).toContainText(
    new RegExp(
      `last settled at .*${settled_at.slice(11, 16)}\\. It next settles at .*${settles_at.slice(11, 16)}, .* returns to 0`,
    ),
  );
  await expect(why).not.toContainText(/Hindsight|Shown then/);
  await inspect(page, "an estimate", EXPLANATION);
});

test("Why this number says that a zone which never empties keeps a level", async ({ page, school }) => {
  const hours = Array.from({ length: 8 * 24 }, (_, index) => ({
    zone_id: "gym",
    in: index ? 20 : 100,
    out: index ? 20 : 0,
    timestamp: new Date(Date.now() - (8 * 24 - index) * 3_600_000).toISOString(),
  }));
  await sendPast(school, hours);
  await page.goto(school.page("why?zone=gym"));
  await expect(card(page, EXPLANATION)).toContainText("The zone never empties, so the count keeps a level");
  await expect(card(page, EXPLANATION)).toContainText("no steady difference, so nothing is made up for");
});

test("Why this number says how hindsight changed a past count, at any time of that day", async ({
  page,
  school,
}) => {
  await sendPast(school, [
    { zone_id: "gym", in: 100, timestamp: `${day(1)}T09:00` },
    { zone_id: "gym", out: 90, timestamp: `${day(1)}T17:00` },
  ]);
  await page.goto(school.page(`zone?zone=gym&day=${day(1)}`));
  await follow(page.getByRole("main"), "Why this number");
  const why = card(page, EXPLANATION);
  await expect(why).toContainText("Gym, at its busiest that day: 09:00.");
  await expect(figure(why, "Best estimate")).toHaveText("95");
  await expect(figure(why, "Shown then")).toHaveText("100");
  await expect(why).toContainText("Hindsight has since changed the count from 100 to 95.");
  await expect(why).toContainText("Nothing is made up for yet.");

  await field(why, "Explain another time").fill("18:00");
  await expect(why).toContainText("Hindsight has since changed the count from 10 to 0.");
  await page.reload();
  await expect(why).toContainText("Gym, at 18:00.");
  await expect(field(why, "Explain another time")).toHaveValue("18:00");
});

test("Why this number has no estimate to explain for plain arithmetic or known people", async ({
  page,
  school,
}) => {
  await school.patch({ zones: { yard: { reset: true } } });
  await school.send(
    { zone_id: "yard", in: 80, out: 30 },
    { zone_id: "gym", in: 80, out: 30 },
    // As Clear the zone sends.
    { zone_id: "lab", count: 0, timestamp: `${day()}T08:00` },
    pass("ann", "in", "lab"),
  );
  for (const zone of ["yard", "lab", "gym"]) {
    const answered = page.waitForResponse(new RegExp(`estimates\\?zone_id=${zone}`));
    await page.goto(school.page(`why?zone=${zone}`));
    await answered;
    await expect(card(page, "Events").getByRole("listitem").first()).toContainText(new RegExp(zone, "i"));
    await expect(card(page, EXPLANATION)).toHaveCount(zone === "gym" ? 1 : 0);
  }
});

test("typical days and the heat map leave out an outage and closed dates, and the day tells of its outage", async ({
  page,
  school,
}) => {
  const unusual = new Map([
    [7, { people: 200, lastHour: 6 }],
    [14, { people: 180 }],
  ]);
  await sendPast(
    school,
    gateDays(28, 0, (daysAgo) => unusual.get(daysAgo) ?? {}),
  );
  const chart = card(page, "Through the day");
  const weekday = new Date(day()).toLocaleDateString("en-GB", { weekday: "short", timeZone: "UTC" });
  const expectUsual = async (typical: number, mean: number) => {
    await page.goto("about:blank");
    await page.goto(school.page("zone?zone=gym"));
    await expect(card(page, "Busy times").getByTitle(`${weekday} 10:00:`)).toHaveText(String(mean));
    await expect(chart).toContainText("A typical");
    const plot = chart.locator(".u-over");
    // The plot is drawn anew when its curves arrive.
    let width = 0;
    await expect.poll(async () => (width = (await plot.boundingBox())?.width ?? 0)).toBeGreaterThan(0);
    // The chart's span depends on the curves, so the pointer looks for the hour.
    for (
      let x = 1;
      x < width && !/10:\d\d$/.test(await chart.locator(".legend").innerText());
      x += width / 40
    )
      await plot.hover({ position: { x, y: 50 } });
    await expect(chart).toContainText(new RegExp(`A typical \\w+day ${typical}10:\\d\\d`));
  };
  // Two days of 60 and the one of 180.
  await expectUsual(100, 100);
  await school.patch({ closed: [`${day(15)}..${day(13)}`] });
  await expectUsual(60, 60);
  await expect(chart).not.toContainText("Outage");

  await field(page, "Day").fill(day(7));
  await expect(chart).toContainText("Outage between 07:00 and 17:00: up to 100% of the usual traffic");
  await inspect(page, "a day with an outage", "Outage");
});

test("a counter that sees nobody is named on every page that rests on it, and can be ignored", async ({
  page,
  school,
}) => {
  const SILENT = "The counter “Gym gate” sees nobody at a time when it is always busy";
  await school.patch({ devices: { gate: { name: "Gym gate" } } });
  await sendPast(school, gateDays(15, 1));
  await page.goto(school.page("now"));
  await expect(page.locator(".notice.warn").getByRole("link", { name: SILENT })).toBeVisible();
  await expect(row(page, "Gym")).toContainText("Unsure");
  await follow(page, SILENT);
  await expect(card(page, "Counters in doubt")).toContainText(SILENT);
  await expect(row(card(page, "Devices"), "Gym gate")).toContainText("Sees nobody");
  await follow(page, SILENT);
  await expect(card(page, EXPLANATION)).toContainText(SILENT);

  const answered = page.waitForResponse(/\/forecast/);
  await page.goto(school.page("sign?zone=gym"));
  await answered;
  await expect(page.locator(".stage")).toHaveText("No count just now");
  await page.goto(`${school.url}/#/?all=1`);
  await expect(row(page, "Hill School").locator(".site-alert.warn")).toHaveText([SILENT]);

  await page.goto(school.page("setup?tab=alerts"));
  await field(page, "A counter sees nobody when it is always busy").uncheck();
  await field(page, "A counter’s balance of entries and exits changes").uncheck();
  await press(page, "Save");
  await expect
    .poll(async () => (await school.get<Settings>("")).alerts?.ignore)
    .toEqual(["counter_silent", "counter_unbalanced"]);
});

test.describe(() => {
  test.use({ viewport: PHONE, locale: "zh-CN", colorScheme: "dark" });

  test("on a dark phone in Chinese, an unbalanced counter with no device goes by its zone's name", async ({
    page,
    school,
  }) => {
    const UNBALANCED = "计数器“Gym”的进出比例异常";
    const events = [...gateDays(15, 2), ...gateDay(1, { exitsSeen: 0.6 }), ...gateDay(0)];
    await sendPast(
      school,
      events.map((event) => ({ ...event, device_id: undefined })),
    );
    await page.goto(school.page("now"));
    await expect(card(page, "人数预测")).toContainText("16:00 后人较少");
    await inspect(page, "Now", UNBALANCED);
    await page.goto(school.page(`why?zone=gym&day=${day(1)}`));
    await expect(card(page, "这个人数是如何估算的")).toContainText(UNBALANCED);
    await inspect(page, "an estimate", "当天人最多的时刻：15:00");
  });
});
