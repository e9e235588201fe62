import type { Page } from "@playwright/test";
import { confirm, expect, figure, follow, press, row, SERVICE_WORKER, test } from "./harness/fixtures";
import { inspect } from "./harness/inspect";
import { day } from "./harness/school";
import { addTimetable, attendees, openSheet, registerPage, SMALL_PHONE, statuses } from "./harness/timetable";

// A request can get past `page.route` while a service worker takes the page over.
test.use({ viewport: SMALL_PHONE, serviceWorkers: "block" });
test.beforeEach(({ school }) => addTimetable(school));

const storage = (page: Page) => page.evaluate(() => JSON.stringify({ ...localStorage }));
const holdMarks = (page: Page) => page.route("**/marks", (route) => route.abort());
const letMarksGo = (page: Page) => page.unroute("**/marks");

test.describe(() => {
  test.use({ serviceWorkers: "allow" });

  test(
    "with the server gone, a teacher opens a lesson and marks it, through a reload",
    SERVICE_WORKER,
    async ({ page, school }) => {
      await school.admit(page, "weber", "teacher");
      await expect.poll(() => storage(page)).toMatch(/register:[^"]*maths/);
      await page.waitForFunction(() => navigator.serviceWorker.controller);
      await page.goto("about:blank");
      await school.stop();

      await page.goto(school.url);
      await page.getByRole("link", { name: "Maths" }).click();
      await press(page, "Mark Ann Lee late");
      await press(page, "Mark Bob Ray absent");
      await openSheet(page, "Bob Ray");
      await confirm(page, "Withdraw the mark");
      await press(page, "All present");
      await press(page, "Mark Cat Diaz absent");
      await page.reload();
      await expect(page.locator(".pupil .status")).toHaveText(["Late", "Present", "Absent"]);
      await inspect(page, "a register with no server", "5 marks wait for the server.");
      await press(page, "Export");
      await expect(page.locator(".toast")).toHaveText("The server cannot be reached.");
      await follow(page, "All lessons");
      await expect(row(page, "Maths")).toContainText("5 unsent");

      await school.start();
      await expect(row(page, "Maths")).toContainText("2 of 3");
      expect(await statuses(school, "maths")).toBe("ann:late bob:present cat:absent");
    },
  );
});

test("a sent mark stays on the page though the register cannot be read again", async ({ page, school }) => {
  await page.goto(registerPage(school, "maths"));
  await expect(row(page, "Ann Lee")).toBeVisible();
  await page.route("**/attendance?*", (route) => route.abort());
  await press(page, "Mark Ann Lee late");
  await expect.poll(() => storage(page)).not.toContain("headcount:mark:");
  await expect(figure(page, "Late")).toHaveText("1");
  await page.reload();
  await expect(figure(page, "Late")).toHaveText("1");
});

test("marks have the server's time and keep their order, and give way to a later mark", async ({
  page,
  school,
}) => {
  await page.clock.setFixedTime(Date.now() - 3 * 3_600_000);
  await page.goto(registerPage(school, "maths"));
  await expect(page.getByText("Live", { exact: true })).toBeVisible();
  await holdMarks(page);
  await press(page, "Mark Ann Lee absent");
  await press(page, "Mark Bob Ray absent");
  await page.clock.setFixedTime(Date.now() - 4 * 3_600_000);
  await press(page, "Mark Ann Lee present");
  await school.call("PUT", "marks", { class: "maths", date: day(), person_id: "bob", status: "excused" });
  await letMarksGo(page);
  await expect(page.getByText("1 mark gave way to a later one.")).toBeVisible();
  await expect.poll(() => statuses(school, "maths")).toBe("ann:present bob:excused cat:absent");
  await expect(row(page, "Bob Ray")).toContainText("Excused");
  const [ann] = await attendees(school, "maths");
  expect(Math.abs(Date.parse(ann!.mark!.marked_at) - Date.now())).toBeLessThan(120_000);
});

test("a refused mark holds up no other, and stays until it is dismissed", async ({ page, school }) => {
  await holdMarks(page);
  await page.goto(registerPage(school, "maths"));
  await press(page, "Mark Ann Lee present");
  await page.goto(registerPage(school, "art"));
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Art · 3b");
  await press(page, "Mark Bob Ray late");
  await page.goto(registerPage(school, "maths"));
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Maths · 3b");
  await press(page, "Mark Cat Diaz late");
  await school.call("PUT", `lessons/art/${day()}`, { cancelled: true });
  await letMarksGo(page);
  await expect.poll(() => statuses(school, "maths")).toBe("ann:present bob:absent cat:late");

  await page.reload();
  await expect(page.getByRole("alert")).toContainText(
    /1 mark was not saved\.Art.*(bob|Bob Ray) · LateThis lesson is cancelled\./,
  );
  await inspect(page, "a refused mark", "not saved");
  await press(page, "Got it");
  await expect(page.getByRole("alert")).toBeHidden();
});

test("unsent marks outlast a session and wait for a key that may send them, but the names go", async ({
  page,
  school,
}) => {
  await school.admit(page, "weber", "teacher");
  await page.goto(registerPage(school, "maths"));
  await holdMarks(page);
  await press(page, "Mark Ann Lee present");
  expect(await storage(page)).toContain("Ann Lee");
  school.keys("revoke", "weber");
  await expect(page.getByText("1 unsent mark is kept here")).toBeVisible();
  expect(await storage(page)).not.toContain("Ann Lee");

  await letMarksGo(page);
  await school.admit(page, "okafor", "teacher");
  await follow(page, "All lessons");
  await page.getByRole("link", { name: "Latin" }).click();
  await press(page, "Mark 李丹 present");
  await expect.poll(() => statuses(school, "latin")).toBe("dan:present");
  expect(await statuses(school, "maths")).toContain("ann:not_taken");
  await school.admit(page, "office", "staff");
  await expect.poll(() => statuses(school, "maths")).toContain("ann:present");
});

test("signing out warns of unsent marks, and removes them with the lists", async ({ page, school }) => {
  await school.admit(page, "weber", "teacher");
  await page.goto(registerPage(school, "maths"));
  await holdMarks(page);
  await press(page, "Mark Ann Lee present");
  await press(page, "More");
  await press(page, "Sign out of this device");
  await expect(page.getByText("1 mark has not reached the server")).toBeVisible();
  await press(page, "Sign out and lose them");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Sign in");
  expect(await storage(page)).not.toMatch(/Ann Lee|maths/);
});

test("an erased pupil leaves the registers that the browser keeps", async ({ page, school }) => {
  await school.admit(page, "weber", "teacher");
  await expect.poll(() => storage(page)).toContain("Ann Lee");
  await school.call("POST", "erase", { person_id: "ann" });
  await page.reload();
  await expect.poll(() => storage(page)).not.toContain("Ann Lee");
});
