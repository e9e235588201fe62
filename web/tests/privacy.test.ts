import type { Settings, Status } from "../src/api/types";
import { WEEKDAY_IDS } from "../src/time/days";
import {
  card,
  confirm,
  downloaded,
  expect,
  field,
  figure,
  follow,
  PHONE,
  press,
  refusalsOf,
  row,
  test,
} from "./harness/fixtures";
import { inspect } from "./harness/inspect";
import { day, pass } from "./harness/school";

test("set-up asks how long to keep events, and days before that keep only their figures", async ({
  page,
  school,
}) => {
  await school.send(
    ...[5, 7].flatMap((daysAgo) => [
      pass("ann", "in", "lab", "08:10", daysAgo),
      pass("ann", "out", "lab", "09:20", daysAgo),
    ]),
    pass("bob", "in", "lab"),
  );
  const refusals = refusalsOf(page);
  await page.goto(school.page("setup"));
  await follow(page, "Choose how long");
  await field(page, "Keep events for").selectOption("1 day");
  await press(page, "Save");
  await inspect(page, "the confirmation", "4 events from before");
  expect((await school.get<Settings>("")).retention).toBeUndefined();
  await confirm(page, "Cancel");
  await expect(field(page, "Keep events for")).toHaveValue("");
  await field(page, "Keep events for").selectOption("30 days");
  await press(page, "Save");
  await expect(page.getByText("Saved.")).toBeVisible();
  expect((await school.get<Settings>("")).retention).toBe("30d");

  await field(page, "Keep events for").selectOption("1 day");
  await press(page, "Save");
  await confirm(page, "Delete 4 events");
  await expect(page.getByText("How long should events be kept?")).toBeHidden();
  await expect.poll(async () => (await school.get<Status>("status")).kept_from).not.toBeNull();

  await page.reload();
  await expect(page.getByText(/Events before .* have been deleted/)).toBeVisible();
  await follow(page, "Now");
  await expect(card(page, "Through the day")).toContainText("A typical");
  await page.goto(school.page(`zone?day=${day(5)}`));
  await expect(card(page, "Through the day")).toContainText("By the hour");
  await expect(page.getByRole("img", { name: "The highest count is 1." })).toBeVisible();
  await expect(figure(page, "Average")).toHaveText("1 h 10 min");
  await expect(card(page, "Who stayed longest")).toContainText("Deleted by the retention limit.");
  for (const [address, title] of [
    ["roll-call", "Roll call"],
    ["why", "Why this number"],
  ]) {
    await page.goto(school.page(`${address}?day=${day(5)}`));
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(title!);
    await expect(page.getByText("Deleted by the retention limit.")).toBeVisible();
  }
  await school.send(pass("cat", "in", "lab", "08:00", 5), pass("cat", "in", "lab"));
  await follow(page, "Rejected");
  await expect(row(page, "Older than the retention limit")).toContainText("cat");
  expect(refusals).toEqual(Array(2).fill(`409 ${school.url}/v1/sites/default`));
});

test("registers have a retention of their own, and the audit log tells of changed lessons", async ({
  page,
  school,
}) => {
  const maths = {
    name: "Maths",
    group: "3b",
    zone_id: "lab",
    days: WEEKDAY_IDS,
    start: "09:00",
    end: "09:45",
  };
  await school.patch({ classes: { maths } });
  await school.call("PUT", "marks", { class: "maths", date: day(20), all: true, status: "present" });
  await school.call("PUT", `lessons/maths/${day(1)}`, { cancelled: true });
  await school.call("PUT", `lessons/maths/${day(2)}`, { start: "10:00" });
  await school.call("DELETE", `lessons/maths/${day(1)}`);
  await page.goto(school.page("setup?tab=privacy"));
  await field(page, "Keep registers for").selectOption("7 days");
  await press(page, "Save");
  await inspect(page, "the confirmation", "The marks and results of lessons before");
  await confirm(page, "Delete the older registers");
  const settings = await school.get<Settings>("");
  expect([settings.retention, settings.attendance_retention]).toEqual([undefined, "7d"]);

  await follow(page, "Audit log");
  for (const deed of ["cancelled", "moved", "put"])
    await expect(row(page, `${deed} the lesson Maths 3b (`)).toBeVisible();
  await page.goto(school.page("term"));
  await expect(figure(page, "Registers not taken")).toHaveText("8");
});

test("a person is erased, and the audit log tells of that and of fixes by hand, but not of a tally", async ({
  page,
  school,
}) => {
  await school.send(pass("ann", "in", "lab"), pass("bob", "in", "gym"));
  await school.admit(page, "head", "admin");
  await page.goto(school.page("tally?zone=lab"));
  await press(page, "In");
  await page.goto(school.page("zone?zone=gym"));
  await press(page, "Sign out Bob Ray");
  await confirm(page, "Sign out");

  await page.goto(school.page("setup?tab=privacy"));
  await field(page, "Name or id").fill("lee");
  await press(page, "Erase Ann Lee");
  await field(page, "Type “ann” to confirm").fill("bob");
  await press(page, "Erase for good");
  await inspect(page, "erasing", "That is not their id.");
  await confirm(page, "Erase for good", { "Type “ann” to confirm": "ann" });
  await expect(page.getByText("Ann Lee is erased, with 1 event.")).toBeVisible();
  expect(JSON.stringify([await school.get("events"), await school.get("roster")])).not.toMatch(
    /"ann"|Ann Lee/,
  );
  await expect.poll(() => page.evaluate(() => JSON.stringify({ ...localStorage }))).not.toContain("Ann Lee");

  await follow(page, "Audit log");
  await expect(row(page, "head erased a person, with 1 event")).toBeVisible();
  await expect(row(page, "head corrected Gym with 1 event")).toBeVisible();
  await expect(row(page, "corrected")).toHaveCount(1);
  await expect(row(page, "Someone without a key changed").last()).toContainText(
    "name was set to Hill School",
  );
  await press(page, "All sites");
  await expect(row(page, "The key “head” was added: Administrator")).toBeVisible();
  expect(await downloaded(page, () => press(page, "Export"))).toMatch(/head,person_erased[^]*key_added/);
});

test("events under an erased person's name, which someone else has too, are left and offered", async ({
  page,
  school,
}) => {
  await school.call("POST", "roster", [{ person_id: "ann2", name: "Ann Lee" }]);
  await school.send(
    pass("ann", "in", "lab"),
    pass("Ann Lee", "in", "gym", "08:00"),
    pass("Ann Lee", "out", "gym", "09:00"),
  );
  await page.setViewportSize(PHONE);
  await page.goto(school.page("setup?tab=privacy"));
  await field(page, "Name or id").fill("lee");
  await press(row(page, "ann · 3b"), "Erase Ann Lee");
  await confirm(page, "Erase for good", { "Type “ann” to confirm": "ann" });
  await expect(row(page, "someone else on the roster has this name")).toContainText("Ann Lee2 events");
  await inspect(page, "what was left", "Events under these ids were left.");

  await press(page, "Erase Ann Lee");
  await confirm(page, "Erase for good", { "Type “Ann Lee” to confirm": "Ann Lee" });
  await expect(page.getByText("Ann Lee is erased, with 2 events.")).toBeVisible();
  await expect(page.getByText("Events under these ids were left.")).toBeHidden();
  expect(JSON.stringify(await school.get("events"))).not.toContain("Ann Lee");
  expect(await school.get("roster/ann2")).toMatchObject({ name: "Ann Lee" });
  expect(await school.count()).toBe(1);
});
