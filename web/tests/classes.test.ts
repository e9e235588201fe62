import type { Schemas, Settings } from "../src/api/types";
import { WEEKDAY_IDS } from "../src/time/days";
import { card, confirm, expect, field, fill, follow, press, row, test, upload } from "./harness/fixtures";
import { inspect } from "./harness/inspect";
import { day, pass } from "./harness/school";
import type { Server } from "./harness/server";
import { SMALL_PHONE } from "./harness/timetable";

const MATHS = { name: "Maths", group: "3b", zone_id: "lab", days: WEEKDAY_IDS, start: "14:00", end: "14:45" };

const classesOf = async (server: Server) => (await server.get<Settings>("")).classes;

async function startOn(server: Server, daysAgo: number): Promise<string | undefined> {
  const { lessons } = await server.get<Schemas["Lessons"]>(`lessons?date=${day(daysAgo)}`);
  return lessons[0]?.from.slice(11, 16);
}

test.use({ viewport: SMALL_PHONE });

test("a class has dates, weeks, a teacher and its rules, and its last day is included", async ({
  page,
  school,
}) => {
  await school.admit(page, "head", "admin");
  school.addKey("weber", "teacher");
  await page.goto(school.page("setup?tab=classes"));
  await press(page, "Add a class");
  await expect(page.locator("datalist option")).toHaveAttribute("value", "weber");
  await fill(page, {
    Name: "Art",
    Starts: "09:00",
    Ends: "09:45",
    Teacher: "weber",
    "Last day": "2040-07-20",
  });
  await field(page, "Repeats").selectOption("Every 2 weeks");
  await page.getByText("More options").click();
  await field(page, "Attending means").selectOption("swipe");
  await press(page, "Save");
  await inspect(page, "a class's form", "A class that skips weeks needs a first day.");
  await confirm(page, "Save", { "First day": "2040-03-05", "A swipe counts from": "10" });
  const art = {
    from: "2040-03-05",
    until: "2040-07-21",
    every: "2w",
    teacher: "weber",
    early: "10m",
    evidence: "swipe",
  };
  expect((await classesOf(school)).art).toMatchObject(art);
  await expect(row(page, "Art")).toContainText("Every 2 weeks · weber · 5 Mar 2040 – 20 Jul 2040");

  await press(page, "Edit Art");
  await expect(field(page, "Last day")).toHaveValue("2040-07-20");
  await confirm(page, "Save", { Name: "Painting" });
  expect((await classesOf(school)).art).toMatchObject(art);
});

test("an edit of a class holds from today, unless it is back-dated", async ({ page, school }) => {
  await school.patch({ classes: { maths: MATHS } });
  await school.send(pass("ann", "in", "lab", "14:00", 6));
  const starts = () => Promise.all([5, 2, 0].map((daysAgo) => startOn(school, daysAgo)));
  await page.goto(school.page("setup?tab=classes"));
  await press(page, "Edit Maths");
  await confirm(page, "Save", { Starts: "13:30" });
  expect(await starts()).toEqual(["14:00", "14:00", "13:30"]);

  await press(page, "Edit Maths");
  await page.getByLabel("From an earlier day").check();
  await confirm(page, "Save", { "Back-date to": day(3) });
  expect(await starts()).toEqual(["14:00", "13:30", "13:30"]);

  await press(page, "Remove Maths");
  await page.getByLabel("From an earlier day").check();
  await confirm(page, "Remove", { "Back-date to": day(2) });
  expect(await starts()).toEqual(["14:00", undefined, undefined]);
});

test("a class with no weekday, and removing a zone that classes use, are questioned", async ({
  page,
  school,
}) => {
  await school.patch({ classes: { maths: { ...MATHS, days: ["mon"] } } });
  await page.goto(school.page("setup?tab=classes"));
  await press(page, "Edit Maths");
  await field(page, "Mon").uncheck();
  await press(page, "Save");
  await inspect(page, "the question", "Save a class with no weekday?");
  await press(page.getByRole("dialog", { name: "no weekday" }), "Cancel");
  await expect(page.getByRole("alert")).toHaveText("Nothing was changed.");
  expect((await classesOf(school)).maths!.days).toEqual(["mon"]);
  await press(page, "Save");
  await press(page, "Save it anyway");
  await expect(row(page, "Maths")).toContainText("no weekday");

  await follow(page, "Zones");
  await press(page, "Remove Lab");
  await press(page, "Remove");
  await expect(page.getByText("until you give them another room: Maths")).toBeVisible();
  await press(page, "Remove it anyway");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect((await school.get<Settings>("")).zones.lab).toBeUndefined();
});

test("among 1,200 classes, one or all of a teacher's are handed to a substitute", async ({
  page,
  school,
}) => {
  const many = Array.from({ length: 1200 }, (_, index) => [
    `c${index}`,
    { ...MATHS, name: `Subject ${index}`, days: ["mon"], teacher: `t${index % 60}` },
  ]);
  await school.patch({ classes: Object.fromEntries(many) as object });
  const handedOn = async () => Object.values(await classesOf(school)).filter((weekly) => weekly.substitute);
  await page.goto(school.page("setup?tab=classes"));
  await press(page, "Substitute");
  await page.getByRole("combobox", { name: "Classes" }).selectOption("All classes of t7");
  await inspect(page, "the substitute's form", "Hand to a substitute");
  await confirm(page, "Save", { Substitute: "okafor", "Last day": day(-4) });
  expect((await handedOn()).map(({ teacher, substitute }) => ({ teacher, substitute }))).toEqual(
    Array(20).fill({ teacher: "t7", substitute: { teacher: "okafor", from: day(), until: day(-5) } }),
  );

  await field(page, "Search").fill("okafor 1147");
  await expect(card(page, "Classes").getByRole("listitem")).toHaveCount(1);
  await press(page, "Hand Subject 1147 to a substitute");
  await confirm(page, "Save", { Substitute: "" });
  expect(await handedOn()).toHaveLength(19);
});

test("a timetable is previewed with its differences and warnings, and can be back-dated", async ({
  page,
  school,
}) => {
  await school.patch({
    classes: { maths: MATHS, latin: { ...MATHS, name: "Latin", start: "15:00", end: "16:00" } },
  });
  await school.send(pass("ann", "in", "lab", "14:00", 6));
  await page.goto(school.page("setup?tab=classes"));
  await upload(
    page,
    "Upload a timetable",
    `ID,Subject,Group,Room,Day,Start,End\nmaths,Maths,3b,lab,${WEEKDAY_IDS.join(" ")},13:30,14:45\nart,Art,9z,attic,Tue,16:00,17:00\n`,
  );
  const differences = card(page, "Differences");
  await expect(differences).toContainText("1 to add, 1 to change, 0 to remove.");
  await expect(row(differences, "Maths")).toContainText("14:00–14:45 → 13:30–14:45");
  await expect(page.getByText("not among the site’s zones: attic")).toBeVisible();
  await inspect(page, "a timetable's preview", "Nobody on the roster is in these groups: 9z");
  await page.getByLabel("Replace the timetable").check();
  await expect(row(differences, "Latin")).toContainText("Removed");
  await page.getByLabel("From an earlier day").check();
  await press(page, "Save 2 classes");
  await expect(page.getByRole("alert")).toHaveText("Give the day to back-date to.");
  await field(page, "Back-date to").fill(day(3));
  await press(page, "Save 2 classes");
  await expect(page.getByText("The timetable is saved.")).toBeVisible();
  expect(Object.keys(await classesOf(school))).toEqual(["art", "maths"]);
  expect([await startOn(school, 5), await startOn(school, 2)]).toEqual(["14:00", "13:30"]);
});

test.describe(() => {
  test.use({ locale: "zh-CN", colorScheme: "dark" });

  test("in Chinese, a timetable's missing column is asked for, and a calendar is given its group", async ({
    page,
    school,
  }) => {
    await page.goto(school.page("setup?tab=classes"));
    await upload(page, "上传课表", "Subject,Group,Whereabouts,Day,Start,End\n数学,3b,lab,Mon,09:00,09:45\n");
    await inspect(page, "a missing column", "有一列未能识别");
    await field(page, "“房间”所在的列").selectOption("Whereabouts");
    await press(page, "保存 1 项课程");
    await expect(row(card(page, "课程"), "数学")).toContainText("3b · Lab · 周一");

    const calendar = `BEGIN:VCALENDAR
VERSION:2.0
PRODID:test
BEGIN:VEVENT
UID:art
SUMMARY:美术
LOCATION:gym
DTSTART:20400306T100000
DTEND:20400306T104500
RRULE:FREQ=WEEKLY;INTERVAL=2;COUNT=5
END:VEVENT
END:VCALENDAR
`;
    await upload(page, "上传课表", calendar, "term.ics");
    await expect(page.getByRole("alert")).toContainText("请在上方填写");
    await field(page, "分组（文件中没有时）").fill("4a");
    await page.keyboard.press("Enter");
    await inspect(page, "a calendar's preview", "4a · Gym · 周二 · 10:00–10:45 · 每 2 周");
    await press(page, "保存 1 项课程");
    await press(page, "编辑美术");
    await inspect(page, "a class's form", "生效时间");
  });
});
