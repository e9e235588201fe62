import { execFileSync } from "node:child_process";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Member, Schemas } from "../src/api/types";
import { WEEKDAY_IDS } from "../src/time/days";
import { card, confirm, expect, field, fill, press, row, test, upload } from "./harness/fixtures";
import { inspect } from "./harness/inspect";
import { day } from "./harness/school";
import type { Server } from "./harness/server";
import { SMALL_PHONE } from "./harness/timetable";

const MISTAKE = "It was a mistake: also for the past";

const memberOf = (server: Server, id: string) => server.get<Member>(`roster/${id}`);

/** Each membership as "group first..until". */
async function membershipsOf(server: Server, id: string): Promise<string[]> {
  const { memberships } = await memberOf(server, id);
  return memberships.map(
    ({ group, from = "", until = "" }) => `${group} ${from.slice(0, 10)}..${until.slice(0, 10)}`,
  );
}

test.use({ viewport: SMALL_PHONE });

test("a move keeps the past unless it was a mistake, and its dates can be corrected", async ({
  page,
  school,
}) => {
  await page.goto(school.page("setup?tab=people"));
  await press(page, "Edit Ann Lee");
  await confirm(page, "Save", { Groups: "4a" });
  expect(await membershipsOf(school, "ann")).toEqual([`3b ..${day()}`, `4a ${day()}..`]);

  await expect(row(page, "Ann Lee")).toContainText("4a");
  await press(page, "Edit Ann Lee");
  const group = (name: string) => page.getByRole("group", { name, exact: true });
  await expect(field(group("3b"), "Last day")).toHaveValue(day(1));
  await inspect(page, "a person's form", "When they were in which group");
  await field(group("3b"), "Last day").fill(day(8));
  await field(group("4a"), "First day").fill(day(7));
  await press(page, "Add a group with dates");
  await fill(group("New"), { Group: "choir", "First day": "2024-01-08", "Last day": "2024-03-22" });
  await school.call("PATCH", "roster/ann", { add_groups: ["chess"] });
  await confirm(page, "Save");
  expect(await membershipsOf(school, "ann")).toEqual([
    `3b ..${day(7)}`,
    `4a ${day(7)}..`,
    "chess ..",
    "choir 2024-01-08..2024-03-23",
  ]);

  await press(page, "Edit Bob Ray");
  await page.getByLabel(MISTAKE).check();
  await confirm(page, "Save", { Groups: "4a" });
  expect(await membershipsOf(school, "bob")).toEqual(["4a .."]);
});

test("someone who is removed stays in past registers, unless it was a mistake", async ({ page, school }) => {
  await school.patch({
    classes: { maths: { group: "3b", zone_id: "lab", days: WEEKDAY_IDS, start: "14:00", end: "14:45" } },
  });
  await school.call("PUT", "marks", { class: "maths", date: day(1), person_id: "ann", status: "present" });
  await page.goto(school.page("setup?tab=people"));
  await press(page, "Remove Bob Ray");
  await confirm(page, "Remove");
  await press(page, "Remove Cat Diaz");
  await page.getByLabel(MISTAKE).check();
  await confirm(page, "Remove");
  await expect(card(page, "People").getByRole("listitem")).toHaveCount(2);
  const { attendance } = await school.get<Schemas["Attendance"]>(`attendance?class=maths&date=${day(1)}`);
  expect(attendance.map((each) => each.name)).toEqual(["Ann Lee", "Bob Ray"]);
});

test("a removed card shows as ended, can be enrolled again, and gives up its past only as a mistake", async ({
  page,
  school,
}) => {
  await page.goto(school.page("setup?tab=people"));
  await press(page, "Edit Ann Lee");
  await page.getByLabel("Remove card 7001").check();
  await confirm(page, "Save");
  expect((await memberOf(school, "ann")).cards).toMatchObject([{ card_id: "7001", removed: true }]);
  await expect(row(page, "Ann Lee")).not.toContainText("7001");
  await expect(page.getByRole("button", { name: "Block a card of Ann Lee" })).toBeHidden();

  await press(page, "Enrol a card for Cat Diaz");
  await confirm(page, "Enrol", { "Card number": "7001" });
  await expect(row(page, "Cat Diaz")).toContainText("card 7001");
  await press(page, "Enrol a card for Ann Lee");
  await expect(page.getByText("What about the old card?")).toBeHidden();
  await confirm(page, "Enrol", { "Card number": "7009" });
  await expect(row(page, "Ann Lee")).toContainText("card 7009");

  await press(page, "Edit Ann Lee");
  await page.getByLabel(/Remove card 7001.*Ended/).check();
  await page.getByLabel(MISTAKE).check();
  await confirm(page, "Save");
  expect((await memberOf(school, "ann")).cards).toEqual([{ card_id: "7009" }]);
});

test("cards that differ only in case or leading zeros are bound with a tap", async ({ page, school }) => {
  await school.call("PATCH", "roster/cat", { add_cards: ["ab12"] });
  await school.send(
    ...["007001", "07002", "0007002", "AB12"].map((card_id) => ({
      card_id,
      zone_id: "gym",
      direction: "in",
    })),
  );
  await page.goto(school.page("setup?tab=people"));
  await inspect(page, "lookalikes", "Ann Lee has the card 7001");
  await press(page, "Bind 007001 to Ann Lee");
  await press(page, "Bind all 3");
  await expect(card(page, "Cards that nearly match")).toBeHidden();
  await expect(row(page, "Cat Diaz")).toContainText("3b · card ab12 · card AB12");
  await expect.poll(() => school.count()).toBe(3);
});

test("a roster's preview tells when groups and cards end, and saves although their time moves on", async ({
  page,
  school,
}) => {
  await page.goto(school.page("setup?tab=people"));
  await upload(page, "Upload a roster", "id,name,class,card\nann,Ann Lee,4a,7005\n");
  await page.getByLabel("Replace the roster").check();
  await expect(row(card(page, "Differences"), "Ann Lee")).toContainText(
    /leaves 3b after \d.* · joins 4a \(from \d.*\) · card 7001 ends · gets card 7005/,
  );
  await press(page, "Save 1 person");
  await expect(page.getByText("The roster has 1 person now.")).toBeVisible();
});

test("a OneRoster zip is read as a roster", async ({ page, school }, { outputDir }) => {
  const files = {
    "users.csv": "sourcedId,role,givenName,familyName\ns1,student,Ada,Quill\n",
    "classes.csv": "sourcedId,title\nc1,Physics\n",
    "enrollments.csv": "classSourcedId,userSourcedId,role,beginDate\nc1,s1,student,2024-03-04\n",
  };
  await mkdir(outputDir, { recursive: true });
  for (const [name, text] of Object.entries(files)) await writeFile(join(outputDir, name), text);
  execFileSync("python3", ["-m", "zipfile", "-c", "roster.zip", ...Object.keys(files)], { cwd: outputDir });
  await page.goto(school.page("setup?tab=people"));
  await field(page, "Upload a roster").setInputFiles(join(outputDir, "roster.zip"));
  await expect(row(card(page, "Differences"), "Ada Quill")).toContainText("(from 4 Mar 2024)");
  await press(page, "Save 1 person");
  await expect(row(card(page, "People"), "Ada Quill")).toBeVisible();
});

test.describe(() => {
  test.use({ locale: "zh-CN", colorScheme: "dark" });

  test("in Chinese, a list's missing column is asked for, and a list of names is given its group", async ({
    page,
    school,
  }) => {
    await page.goto(school.page("setup?tab=people"));
    await upload(page, "上传名单", "Matrikel,Class\n09,5c\n");
    await inspect(page, "a missing column", "有一列未能识别");
    await expect(page.getByRole("main")).not.toContainText("--map");
    await field(page, "“编号”所在的列").selectOption("Matrikel");
    await press(page, "保存 1 人");
    await expect(row(card(page, "人员"), "09")).toContainText("5c");

    await upload(page, "上传名单", "姓名\n王芳\n张伟\n");
    await field(page, "分组（文件中没有时）").fill("合唱团");
    await page.keyboard.press("Enter");
    await inspect(page, "a list of names", "加入 合唱团");
    await press(page, "保存 2 人");
    await press(page, "编辑王芳");
    await expect(field(page.getByRole("dialog"), "分组").first()).toHaveValue("合唱团");
    await inspect(page, "a person's form", "各分组的起止日期");
  });
});
