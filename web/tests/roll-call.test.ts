import {
  confirm,
  downloaded,
  expect,
  field,
  figure,
  fill,
  PHONE,
  press,
  row,
  test,
} from "./harness/fixtures";
import { day, pass } from "./harness/school";

test.use({ viewport: PHONE });

test("a roll call fills in live, takes marks and excuses, and exports", async ({ page, school }) => {
  await page.clock.install();
  await page.goto(school.page("roll-call"));
  await field(page, "Group").selectOption("3b");
  await field(page, "Zone").selectOption("lab");
  await fill(page, { Starts: "11:00", Ends: "15:00" });
  await expect(figure(page, "Absent")).toHaveText("3");

  await school.send(pass("ann", "in", "lab", "11:20"));
  await expect(row(page, "Ann Lee")).toContainText("Late · 11:20");

  // The chance to undo lasts seconds, so the page's clock stands still for it.
  await page.clock.pauseAt(Date.now() + 60_000);
  await press(page, "Mark Cat Diaz present");
  await press(page, "Undo");
  await page.clock.resume();
  await press(page, "Mark Bob Ray present");
  await expect(row(page, "Bob Ray")).toContainText("Present · 11:00");
  await expect(row(page, "Cat Diaz")).toContainText("Absent");

  await press(page, "Cat Diaz Absent");
  await confirm(page, "Excuse", { "Reason for an excuse": "Dentist" });
  await expect(figure(page, "Excused")).toHaveText("1");
  expect(await downloaded(page, () => press(page, "Export"))).toMatch(
    /Ann Lee,late[^]*Bob Ray,present[^]*Cat Diaz,excused/,
  );

  await press(page, "Cat Diaz Excused");
  await expect(page.getByRole("dialog")).toContainText("Dentist");
  await confirm(page, "Withdraw the excuse");
  await expect(figure(page, "Absent")).toHaveText("1");
});

test("a class from the timetable can be filled in afterwards, which puts nobody in the room", async ({
  page,
  school,
}) => {
  const days = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
  await school.patch({
    classes: { maths: { name: "Maths", group: "3b", zone_id: "lab", days, start: "22:00", end: "22:45" } },
  });
  await page.goto(school.page("roll-call"));
  await field(page, "Class").selectOption("maths");
  await expect(page.getByText("This lesson has not begun.")).toBeVisible();

  await press(page, "Day before");
  await expect(field(page, "Day")).toHaveValue(day(1));
  await press(page, "Ann Lee Absent");
  await confirm(page, "Here on time");
  await expect(figure(page, "Present")).toHaveText("1");
  expect(await school.count()).toBe(0);
});
