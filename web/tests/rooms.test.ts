import type { Page } from "@playwright/test";
import { card, downloaded, expect, field, fill, follow, PHONE, press, test } from "./harness/fixtures";
import { gateDays, sendPast } from "./harness/gate";
import { inspect } from "./harness/inspect";
import { day } from "./harness/school";
import type { Server } from "./harness/server";

const names = (page: Page) => card(page, "Ranking").getByRole("link");
const lineOf = (page: Page, room: string) =>
  page.getByRole("row").filter({ has: page.getByRole("link", { name: room, exact: true }) });
const figuresOf = (page: Page, room: string) => lineOf(page, room).getByRole("cell");

function visit(zone_id: string, people: number, from: string, to: string, daysAgo = 1) {
  return [
    { zone_id, in: people, timestamp: `${day(daysAgo)}T${from}` },
    { zone_id, out: people, timestamp: `${day(daysAgo)}T${to}` },
  ];
}

/** Open for ten hours a day. Yesterday each of three rooms was the busiest by some measure. */
async function openOffices(server: Server) {
  await server.patch({
    hours: "08:00-18:00",
    zones: {
      east: { name: "East wing" },
      floor: { name: "Floor 1", parent_id: "east" },
      booth: { name: "Booth", parent_id: "floor", capacity: 2 },
      theatre: { name: "Theatre", parent_id: "floor", capacity: 100 },
      attic: { name: "Attic", parent_id: "east", capacity: 5 },
      lounge: { name: "Lounge" },
      bar: { name: "Bar", capacity: 10 },
    },
  });
  await sendPast(server, [
    ...visit("booth", 2, "09:00", "14:00"),
    ...visit("theatre", 50, "10:00", "12:00"),
    ...visit("lounge", 3, "08:00", "16:00"),
    ...visit("bar", 6, "19:00", "23:00"),
    ...visit("attic", 1, "09:00", "10:00", 40),
  ]);
}

test("rooms are ranked by each measure, within opening hours or not", async ({ page, server }) => {
  await openOffices(server);
  await page.goto(server.page("now"));
  await follow(page, "Rooms");
  await field(page, "Time span").selectOption("Yesterday");
  await expect(field(page, "Opening hours only")).toBeChecked();
  await expect(figuresOf(page, "Theatre")).toHaveText(["10%", "20%", "10", "50", "50"]);
  await expect(figuresOf(page, "Lounge")).toHaveText(["–", "80%", "2.4", "3", "3"]);
  // One room has no capacity, so the time in use decides.
  await expect(names(page)).toHaveText(["Lounge", "Booth", "Theatre", "Attic", "Bar"]);
  await expect(lineOf(page, "Bar")).toContainText("Never used");
  await expect(card(page, "Ranking")).toContainText("5 rooms · 2 never used");
  await inspect(page, "rooms", "East wing › Floor 1");

  await press(page, "Utilisation");
  await expect(names(page)).toHaveText(["Booth", "Theatre", "Lounge", "Attic", "Bar"]);
  for (const measure of ["Average", "Peak", "Footfall"]) {
    await page.getByRole("button", { name: measure }).press("Enter");
    await expect(page.getByRole("columnheader", { name: measure })).toHaveAttribute(
      "aria-sort",
      "descending",
    );
    await expect(names(page)).toHaveText(["Theatre", "Lounge", "Booth", "Attic", "Bar"]);
  }
  await field(page, "Opening hours only").uncheck();
  await expect(names(page)).toHaveText(["Theatre", "Bar", "Lounge", "Booth", "Attic"]);
  await expect(figuresOf(page, "Bar")).toHaveText(["10%", "17%", "1", "6", "6"]);
  await press(page, "Footfall");
  await page.reload();
  await expect(names(page)).toHaveText(["Attic", "Booth", "Lounge", "Bar", "Theatre"]);
});

test("any days of one building are ranked, and exported with a row for each room", async ({
  page,
  server,
}) => {
  await openOffices(server);
  await page.goto(server.page("rooms"));
  await field(page, "Within").selectOption("east");
  await expect(names(page)).toHaveText(["Booth", "Theatre", "Attic"]);
  await field(page, "Time span").selectOption("Other days");
  await fill(page, { "Last day": day(40) });
  await expect(page.getByText("The last day is before the first.")).toBeVisible();
  await fill(page, { "First day": day(41) });
  await expect(names(page)).toHaveText(["Attic", "Booth", "Theatre"]);
  await expect(figuresOf(page, "Attic")).toHaveText(["1%", "5%", "0.1", "1", "1"]);

  const [header, ...lines] = (await downloaded(page, () => press(page, "Export")))
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  const columns = ["name", "in_use", "open_minutes"].map((name) => header!.indexOf(name));
  expect(lines.map((line) => columns.map((column) => line[column]).join(" ")).sort()).toEqual([
    "Attic 0.05 1200",
    "Booth 0 1200",
    "Theatre 0 1200",
  ]);

  await server.patch({ closed: [`${day(41)}..${day(40)}`] });
  await page.reload();
  await expect(card(page, "Ranking")).toContainText("3 rooms were not open on these days");
});

test("History's busiest rooms have no floors, and lead to the whole ranking of that day", async ({
  page,
  server,
}) => {
  await openOffices(server);
  await page.goto(server.page(`zone?day=${day(1)}`));
  await expect(card(page, "Busiest rooms").getByRole("listitem")).toHaveText([
    "Theatre50",
    "Bar6",
    "Lounge3",
    "Booth2",
  ]);
  await follow(page, "All rooms");
  await expect(names(page)).toHaveText(["Theatre", "Bar", "Lounge", "Booth", "Attic"]);
  await expect(field(page, "First day")).toHaveValue(day(1));
});

test("a room whose counter was out is marked, and is not called unused", async ({ page, school }) => {
  await sendPast(school, gateDays(15, 2));
  await page.goto(school.page("rooms?range=yesterday"));
  await expect(field(page, "Opening hours only")).not.toBeChecked();
  await expect(lineOf(page, "Gym")).toContainText("0% coverage");
  await expect(lineOf(page, "Gym")).not.toContainText("Never used");
  await expect(card(page, "Ranking")).toContainText("2 rooms · 1 never used");
});

test("figures that are pending are read again, and a failure is told", async ({ page, school }) => {
  let answer: "failure" | "pending" | "whole" = "failure";
  await page.route(/zones=rooms/, async (route) => {
    if (answer === "failure") return route.abort();
    const figures = (await (await route.fetch()).json()) as object;
    return route.fulfill({ json: { ...figures, pending: answer === "pending" } });
  });
  await page.goto(school.page("rooms"));
  await expect(card(page, "Ranking")).toContainText("The server cannot be reached.");
  answer = "pending";
  await expect(card(page, "Ranking")).toContainText("Still counting the newest events.");
  await expect(card(page, "Ranking")).not.toContainText(/never used/i);
  await school.send(...visit("gym", 4, "09:00", "10:00"));
  answer = "whole";
  await expect(page.getByText("Still counting")).toBeHidden();
  await expect(names(page)).toHaveText(["Gym", "Lab"]);
});

test.describe(() => {
  test.use({ viewport: PHONE, hasTouch: true });

  test("on a phone, 600 rooms come in parts, and a search keeps their ranks", async ({ page, server }) => {
    const ids = Array.from({ length: 600 }, (_, index) => `room-${index + 1}`);
    await server.patch({ zones: Object.fromEntries(ids.map((id) => [id, { capacity: 1000 }])) });
    await sendPast(
      server,
      ids.flatMap((id, index) => visit(id, index + 1, "06:00", "18:00")),
    );
    await page.goto(server.page("rooms?range=yesterday"));
    await expect(names(page)).toHaveCount(50);
    await expect(names(page).first()).toHaveText("room-600");
    await inspect(page, "many rooms", "600 rooms");
    await press(page, "Show more");
    await expect(names(page)).toHaveCount(200);
    await page.getByRole("button", { name: "Utilisation" }).tap();
    await expect(names(page).first()).toHaveText("room-1");
    await field(page, "Find a room").fill("room-123");
    await expect(page.getByRole("rowheader")).toHaveText(["478room-123"]);
    expect((await downloaded(page, () => press(page, "Export"))).trim().split("\n")).toHaveLength(601);
  });
});
