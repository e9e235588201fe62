import type { Page } from "@playwright/test";
import type { Schemas, Stats } from "../src/api/types";
import { card, expect, field, PHONE, press, test, upload } from "./harness/fixtures";
import { inspect, MARKUP } from "./harness/inspect";
import type { Server } from "./harness/server";
import { workbook } from "./harness/workbook";

const CLOCK = ["Name,Seen", "Ann,14/03/2024 08:00", "Ann,14/03/2024 16:30"];

const send = (page: Page, lines: string[]) => upload(page, "Upload a door log", lines.join("\n"));
const radio = (page: Page, name: string | RegExp) => page.getByRole("radio", { name });
const select = (page: Page, name: string) => page.getByRole("combobox", { name, exact: true });
const moreOptions = (page: Page) => page.getByText("More options", { exact: true }).click();

async function expectFigures(server: Server, figures: Record<string, number>) {
  const stored = async () =>
    (await server.get<Stats>("stats?by=all&from=2024-03-01&to=2024-04-01")).buckets[0];
  await expect.poll(stored).toMatchObject(figures);
}

async function expectTimes(server: Server, times: string[]) {
  await expect.poll(async () => (await server.timestamps()).map((time) => time.slice(0, 16))).toEqual(times);
}

test.use({ viewport: PHONE });
test.beforeEach(({ page, school }) => page.goto(school.page("setup?tab=log")));

test("a way to read a refused log is chosen, undone and changed by keyboard", async ({ page, school }) => {
  await send(page, CLOCK);
  await expect(page.getByRole("radio")).toHaveCount(2);
  await expect(card(page, "Preview")).toBeHidden();
  await radio(page, /^Every row is an entry/).check();
  await expect(card(page, "Preview")).toContainText(/16:30:00Ann.*In$/);
  await press(page, "Undo this choice");
  await expect(card(page, "Preview")).toBeHidden();
  await expect(radio(page, /^People punch in and out in turn/)).toBeFocused();
  await page.keyboard.press("Space");
  await expect(card(page, "Preview")).toContainText(/16:30:00Ann.*Out$/);
  await field(page, "Zone").first().selectOption("gym");
  await expect(card(page, "Preview")).toContainText("16:30:00AnnGymOut");
  await inspect(page, "a choice", "Time: column “Seen”");
  await press(page, "Import 2 events");
  await expectFigures(school, { entries: 1, exits: 1, peak: 1 });
});

test("the one sure way is applied at once", async ({ page, school }) => {
  await send(page, [`Name,Direction,${MARKUP}`, "Ann,in,2024-03-14 08:00", "Bob,in,2024-03-14 09:00"]);
  await expect(page.getByRole("radio")).toBeChecked();
  await inspect(page, "a sure choice");
  await press(page, "Import 2 events");
  await expectFigures(school, { entries: 2, peak: 2 });
});

test("a date that the file lacks is filled in", async ({ page, school }) => {
  await send(page, ["Name,Direction,Time", "Ann,in,08:00", "Ann,out,09:00"]);
  await inspect(page, "a date to fill in", "Date of the rows");
  await expect(page.getByText("YYYY")).toBeHidden();
  await expect(card(page, "Preview")).toBeHidden();
  await field(page, "Date of the rows").fill("2024-03-14");
  await press(page, "Import 2 events");
  await expectTimes(school, ["2024-03-14T08:00", "2024-03-14T09:00"]);
});

test("a name that the file lacks is filled in", async ({ page, school }) => {
  await send(page, ["Direction,Time", "in,2024-03-14 08:01", "out,2024-03-14 09:02"]);
  await radio(page, /^All rows are one person/).check();
  await field(page, "The person’s name or id").pressSequentially("ann\n");
  await press(page, "Import 2 events");
  await expectFigures(school, { entries: 1, exits: 1, unique: 1 });
  const { people } = await school.get<{ people: Schemas["Presence"][] }>("people?at=2024-03-14T08:30");
  expect(people).toMatchObject([{ person_id: "ann" }]);
});

test("one sheet of a workbook is chosen", async ({ page, school }) => {
  const book = workbook({ North: CLOCK, South: ["Name,Seen", "Bob,15/03/2024 10:00"] });
  await upload(page, "Upload a door log", book, "doors.xlsx");
  await select(page, "Only this sheet").selectOption("South");
  await radio(page, /^Every row is an entry/).check();
  await press(page, "Import 1 event");
  await expectTimes(school, ["2024-03-15T10:00"]);
});

test("a known export is named, and can be read as an ordinary file", async ({ page, school }) => {
  await send(page, [
    "Name,Join Time,Leave Time,Guest,In Waiting Room",
    "Ann,2024-03-14 08:00,2024-03-14 09:00,No,No",
    "Bob,2024-03-14 08:00,2024-03-14 08:05,No,Yes",
  ]);
  const layout = page.getByRole("checkbox", { name: "Read it as the known export “zoom”" });
  await inspect(page, "a layout", "1 row is skipped.");
  await layout.uncheck();
  await expect(card(page, "Preview")).toContainText("Bob");
  await expect(layout).toBeFocused();
  await press(page, "Import 4 events");
  await expectFigures(school, { entries: 2, peak: 2 });
});

test("columns are picked from the headings, and rows are left out by a rule", async ({ page, school }) => {
  await send(page, [
    "Name,Direction,Time,Stay,Team",
    "Ann,in,2024-03-14 08:00,90,Pupils",
    "Bob,in,2024-03-14 08:10,20,Cleaners",
    "Cat,in,2024-03-14 08:20,20,Guards",
  ]);
  await moreOptions(page);
  await select(page, "Length of the visit").selectOption("Stay");
  await select(page, "Unit of the length").selectOption("min");
  await select(page, "Column").selectOption("Team");
  for (const team of ["Pupils", "Cleaners", "Guards"]) {
    await field(page, "Has the value").fill(team);
    await press(page, "Add the rule");
  }
  await press(page, "Remove Without rows where “Team” is “Pupils”");
  await inspect(page, "columns and rules", "2 rows are skipped.");
  await expect(page.getByText("no column names a zone")).toHaveText(/the zone is "main"$/);
  await press(page, "Import 2 events");
  await expectTimes(school, ["2024-03-14T08:00", "2024-03-14T09:30"]);
});

test("a rejected item of a JSON array has its number", async ({ page, school }) => {
  const pass = (timestamp: string) => ({ person_id: "ann", direction: "in", timestamp });
  await send(page, [JSON.stringify([pass("2024-03-14 08:00"), pass("soon")])]);
  await expect(page.getByText("Item 2, line 1:")).toBeVisible();
  await press(page, "Import 1 event");
  await expectFigures(school, { entries: 1 });
});

test.describe(() => {
  test.use({ locale: "zh-CN" });

  test("the Chinese page describes each choice in Chinese", async ({ page, school }) => {
    await upload(page, "上传门禁记录", "Time,North\n2024-03-14 08:00,7\n2024-03-14 09:00,4\n");
    await expect(page.getByRole("group", { name: "如何读取此文件" }).locator("label")).toHaveText([
      "进入人数：“North”列",
      "在场人数：“North”列",
    ]);
    await radio(page, "在场人数").check();
    await inspect(page, "Chinese choices", "撤销此选择");
    await press(page, "导入 2 条记录");
    await expectFigures(school, { peak: 7 });
  });
});
