import type { Page } from "@playwright/test";
import { isUnder, rateText, sumOf } from "../src/pages/term/sums";
import { WEEKDAY_IDS } from "../src/time/days";
import { card, downloaded, expect, field, figure, follow, press, refusalsOf, test } from "./harness/fixtures";
import { inspect, MARKUP } from "./harness/inspect";
import { day, NOON_ZONE } from "./harness/school";
import { Server } from "./harness/server";
import { SMALL_PHONE } from "./harness/timetable";

/**
 * Five days. 3b has maths twice a day, of which one register was not taken, and 4a has art. Of nine lessons, Bob
 * missed one, and Cat was late once and excused twice.
 */
async function holdTerm(school: Server) {
  const dated = { days: WEEKDAY_IDS, from: day(5), until: day(0), zone_id: "lab" };
  const maths = { ...dated, name: "Maths", group: "3b", teacher: "weber" };
  await school.patch({
    classes: {
      early: { ...maths, start: "08:00", end: "08:45" },
      later: { ...maths, start: "10:00", end: "10:45" },
      art: { ...dated, name: MARKUP, group: "4a", teacher: "okafor", start: "09:00", end: "09:45" },
    },
  });
  const lessons = [5, 4, 3, 2, 1].flatMap((ago) =>
    ["early", "later", "art"].map((id) => ({ class: id, date: day(ago) })),
  );
  await school.call("PUT", "marks", [
    { class: "early", date: day(4), person_id: "bob", status: "absent" },
    { class: "early", date: day(3), person_id: "cat", status: "late" },
    { class: "early", date: day(2), person_id: "cat", status: "excused" },
    { class: "later", date: day(2), person_id: "cat", status: "excused" },
    ...lessons
      .filter((lesson) => lesson.class !== "later" || lesson.date !== day(1))
      .map((lesson) => ({ ...lesson, all: true, status: "present" })),
  ]);
}

const names = (page: Page) => page.getByRole("rowheader").getByRole("link");
const cellsOf = (page: Page, name: string) => page.getByRole("row", { name }).getByRole("cell");

test.use({ viewport: SMALL_PHONE });

test("a term is shown by class and by pupil, and each view has its address", async ({ page, school }) => {
  await holdTerm(school);
  const refusals = refusalsOf(page);
  await page.goto(school.page("term"));
  await expect(field(page, "Time span")).toHaveValue("term");
  await expect(figure(page, "Attendance")).toHaveText("90.6%");
  await expect(figure(page, "Registers not taken")).toHaveText("1");
  await expect(cellsOf(page, "Maths 3b · weber · 10 lessons")).toHaveText([
    "88.8%",
    "23",
    "1",
    "0",
    "1",
    "2",
    "1",
  ]);
  await inspect(page, "by class");

  await follow(page, "Maths");
  await page.reload();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Maths · 3b");
  await expect(cellsOf(page, "Cat Diaz")).toHaveText(["77.7%", "6", "1", "0", "0", "2", "1"]);
  await expect(card(page, "Registers to fill in").getByRole("link")).toHaveAttribute(
    "href",
    `#/default/roll-call?class=later&date=${day(1)}`,
  );
  await inspect(page, "one class", "Ann Lee");

  await page.goBack();
  await follow(page, "By pupil");
  await press(page, "Rate");
  await expect(names(page)).toHaveText(["Cat Diaz", "Bob Ray", "Ann Lee", "李丹"]);
  await field(page, "Group").selectOption("3b");
  await press(page, "Rate");
  await page.reload();
  await expect(names(page)).toHaveText(["Ann Lee", "Bob Ray", "Cat Diaz"]);
  await field(page, "Search").fill("ray 3b");
  await expect(names(page)).toHaveText(["Bob Ray"]);

  await follow(page, "Under 90%");
  await expect(names(page)).toHaveText(["Cat Diaz", "Bob Ray"]);
  await field(page, "Threshold, in %").fill("88.8");
  await page.keyboard.press("Enter");
  await expect(names(page)).toHaveText(["Cat Diaz"]);
  await expect(figure(page, "Pupils under 88.8%")).toHaveText("1");

  await field(page, "Time span").selectOption("Other days");
  await field(page, "Last day").fill(day(3));
  await field(page, "Last day").blur();
  await expect(names(page)).toHaveText(["Bob Ray"]);
  await page.goto(school.page(`term?from=${day(1)}&to=${day(2)}`));
  await expect(page.getByText("The last day is before the first.")).toBeVisible();
  expect(refusals).toEqual([]);
});

test("a pupil's calendar names each lesson's status, and leads to its register", async ({ page, school }) => {
  await holdTerm(school);
  await page.goto(school.page("term?view=pupils"));
  await follow(page, "Cat Diaz");
  await expect(figure(page, "Attendance")).toHaveText("77.7%");
  await expect(figure(page, "Lessons missed")).toHaveText("2");
  const lessons = card(page, "Calendar").getByRole("link");
  await expect(lessons).toHaveCount(10);
  await expect(lessons.last()).toHaveAccessibleName(/^Maths · .* 10:00 · Not taken$/);
  await inspect(page, "a calendar", "Cat Diaz");
  expect(await downloaded(page, () => press(page, "Export"))).toContain(
    `cat,Cat Diaz,${day(3)},08:00,Maths,Late\r\n`,
  );
  await page.getByRole("link", { name: /08:00 · Late$/ }).click();
  await expect(page).toHaveURL(school.page(`roll-call?class=early&date=${day(3)}`));
});

test("an export has the rows that are shown and no formula, and a print has every row", async ({
  page,
  school,
}) => {
  const more = Array.from({ length: 60 }, (_, index) => ({ person_id: `p${index}`, groups: ["4a"] }));
  await school.call("POST", "roster?from=always", [...more, { person_id: "bob", name: '=1+1;"x"' }]);
  await holdTerm(school);
  await page.goto(school.page("term?view=under"));
  expect((await downloaded(page, () => press(page, "Export"))).split("\r\n")).toEqual([
    "\uFEFFId,Name,Groups,Rate,Present,Late,Left early,Absent,Excused,Not taken",
    "cat,Cat Diaz,3b,77.7%,6,1,0,0,2,1",
    `bob,"'=1+1;""x""",3b,88.8%,8,0,0,1,0,1`,
    "",
  ]);

  await follow(page, "By pupil");
  await expect(names(page)).toHaveCount(50);
  await page.evaluate(
    () => (window.print = () => (document.title = `${document.querySelectorAll("tbody tr").length}`)),
  );
  await press(page, "Print");
  await expect(page).toHaveTitle("64");
});

test("a teacher has the term of their own classes, and asks for nothing else", async ({ page, school }) => {
  await holdTerm(school);
  await school.admit(page, "weber", "teacher");
  const refusals = refusalsOf(page);
  await page.goto(school.page("term"));
  await expect(names(page)).toHaveText(["Maths"]);
  await follow(page, "Maths");
  await expect(card(page, "Registers to fill in").getByRole("link")).toHaveCount(1);
  await follow(page, "Bob Ray");
  await expect(figure(page, "Attendance")).toHaveText("88.8%");
  expect(refusals).toEqual([]);
});

test("without dates the page takes the last weeks, and without classes it leads to the timetable", async ({
  page,
  school,
}) => {
  await page.goto(school.page("term"));
  await expect(field(page, "Time span")).toHaveValue("28");
  await follow(page, "Upload a timetable");
  await expect(card(page, "Classes")).toBeVisible();
});

test.describe(() => {
  test.use({ locale: "zh-CN", colorScheme: "dark" });

  test("the term is in Chinese", async ({ page, school }) => {
    await holdTerm(school);
    await page.goto(school.page("term"));
    await expect(figure(page, "出勤率")).toHaveText("90.6%");
    await inspect(page, "by class");
    await follow(page, "低于 90%");
    await inspect(page, "under the threshold", "2 名学生");
    await follow(page, "Bob Ray");
    await expect(page.getByRole("link", { name: /08:00 · 缺勤$/ })).toBeVisible();
    await inspect(page, "a calendar", "出勤日历");
  });
});

test("the demo has a term", async ({ page }) => {
  const demo = new Server(0, ["--demo", "--timezone", NOON_ZONE]);
  try {
    await demo.start();
    await page.goto(demo.page("term?view=pupils"));
    await expect(figure(page, "Attendance")).toHaveText(/^[89]\d(\.\d)?%$/);
    await names(page).first().click();
    await expect(card(page, "Calendar").getByRole("link").first()).toBeVisible();
  } finally {
    await demo.stop();
  }
});

test("a rate is never rounded up to its threshold, or to 100%", () => {
  const sums = (present: number, absent: number) => ({ ...sumOf([]), present, absent });
  expect([sums(9999, 1), sums(8999, 1001), sums(9, 1), sums(29, 71), sums(0, 0)].map(rateText)).toEqual([
    "99.9%",
    "89.9%",
    "90%",
    "29%",
    "–",
  ]);
  expect([sums(8999, 1001), sums(9, 1), sums(0, 0)].map((each) => isUnder(90, each))).toEqual([
    true,
    false,
    false,
  ]);
});
