import { card, confirm, downloaded, expect, field, figure, press, row, test } from "./harness/fixtures";
import { day, pass } from "./harness/school";

test.describe(() => {
  test.use({ timezoneId: "Pacific/Marquesas" });

  test("a zone shows its people, days and rankings on the site's clock, not the browser's", async ({
    page,
    school,
  }) => {
    const lastWeek = ["ann", "bob", "cat"].flatMap((id) => [
      pass(id, "in", "lab", "06:00", 7),
      pass(id, "out", "lab", "18:00", 7),
    ]);
    await school.send(
      ...lastWeek,
      pass("ann", "in", "lab", "08:00"),
      pass("ann", "out", "lab", "08:30"),
      pass("bob", "in", "lab", "09:15"),
    );
    await page.goto(school.page("zone?zone=hall"));

    await expect(row(card(page, "Who is inside now"), "Bob Ray")).toContainText("Lab · since 09:15");
    await expect(figure(page, "Typical visit")).toHaveText("30 min");
    await expect(row(card(page, "Busiest rooms"), "Lab")).toHaveText("Lab2");
    await expect(card(page, "Who stayed longest").getByRole("listitem")).toHaveText([
      /Bob Ray/,
      "Ann Lee30 min",
    ]);
    // Three a week ago, and one today.
    await expect(card(page, "Busy times").getByTitle(/ 10:00: 2$/)).toHaveCount(1);

    const chart = card(page, "Through the day");
    const plot = chart.locator(".u-over");
    await expect(chart).toContainText("A typical");
    // It spans 05:00 to 19:00, an hour either side of last week's visits.
    await plot.hover({ position: { x: ((await plot.boundingBox())!.width * 5) / 14, y: 50 } });
    await expect(chart).toContainText(/Today 1A typical \w+day 310:00/);

    await field(page, "Day").fill(day(7));
    await expect(chart.getByRole("img")).toHaveAccessibleName(/highest count is 3/);
    await expect(figure(page, "Typical visit")).toHaveText("12 h");
  });
});

test("a count can be corrected, a person signed out, and a zone cleared", async ({ page, school }) => {
  await school.send(
    pass("ann", "in", "hall"),
    pass("ann", "in", "lab"),
    pass("bob", "in", "lab"),
    pass("cat", "in", "gym"),
  );
  await page.goto(school.page("zone?zone=hall"));
  await press(page, "Correct the count");
  await field(page, "How many people are inside?").fill("1");
  await press(page, "Save");
  await expect(page.getByRole("alert")).toContainText("Tick 1 more person who has left.");
  await confirm(page, "Save", { "How many people are inside?": "3" });
  await expect(figure(page, "Inside now")).toHaveText("3");

  await press(page, "Sign out Ann Lee");
  await confirm(page, "Sign out");
  await expect(card(page, "Who is inside now").getByRole("listitem")).toHaveText([/Bob Ray/, /visitor-/]);

  await school.send({ zone_id: "lab", in: 3 });
  await press(page, "Clear the zone");
  await confirm(page, "Clear");
  await expect(figure(page, "Inside now")).toHaveText("0");
  expect(await school.count()).toBe(1);
});

test("an export has the whole of a long list, under one header", async ({ page, school }) => {
  await school.send(
    ...Array.from({ length: 10_050 }, (_, seq) => ({
      zone_id: "gym",
      in: 1,
      seq,
      timestamp: `${day(1)}T09:30`,
    })),
  );
  await page.goto(school.page("zone?zone=gym"));
  await press(page, "Export");
  const hours = await downloaded(page, () => confirm(page, "Download"));
  expect(hours).toMatch(new RegExp(`^\ufeff.*footfall[^]*${day(1)}T09:00.*,10050,`));

  await press(page, "Export");
  await field(page, "What").selectOption("Every event");
  const lines = (await downloaded(page, () => confirm(page, "Download"))).trim().split("\n");
  expect(new Set(lines).size).toBe(10_051);
  expect(lines).toHaveLength(10_051);
});
