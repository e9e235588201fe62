import { WEEKDAY_IDS } from "../src/time/days";
import {
  card,
  confirm,
  downloaded,
  expect,
  field,
  figure,
  fill,
  follow,
  press,
  refusalsOf,
  row,
  test,
} from "./harness/fixtures";
import { inspect } from "./harness/inspect";
import { day, pass } from "./harness/school";
import {
  addTimetable,
  attendees,
  LANGUAGES,
  openSheet,
  registerPage,
  SMALL_PHONE,
  statuses,
} from "./harness/timetable";

// A request can get past `page.route` while a service worker takes the page over.
test.use({ viewport: SMALL_PHONE, serviceWorkers: "block" });

for (const { name, use, say } of LANGUAGES) {
  test.describe(() => {
    test.use(use);

    test(`in ${name}, a teacher takes the register of the lesson under way on a phone`, async ({
      page,
      school,
    }) => {
      await addTimetable(school);
      await school.send(pass("ann", "in", "lab", "11:20"));
      school.addKey("weber", "teacher");
      await page.goto(school.invite("weber"));
      await expect(card(page, say("Under way")).getByRole("link")).toHaveText([/Maths · 3b/]);
      await expect(card(page, say("Earlier today"))).toContainText(say("Not taken"));
      await expect(page.getByRole("main")).not.toContainText(/Latin|Music/);
      await inspect(page, "the lessons", "Art");

      await page.getByRole("link", { name: "Maths" }).click();
      await expect(row(page, "Ann Lee")).toContainText(`${say("Late")} · 11:20${say("Swiped")}`);
      await openSheet(page, "Cat Diaz");
      await page.getByRole("radio", { name: say("Excused") }).check();
      await inspect(page, "a pupil's sheet", "Cat Diaz");
      await confirm(page, say("Save"), { [say("Attendance code")]: "M", [say("Note")]: "Dentist" });
      await press(page, say("All present"));
      await expect(row(page, "Bob Ray")).toContainText(say("Marked by {name}", { name: "weber" }));
      await expect.poll(() => statuses(school, "maths")).toBe("ann:late bob:present cat:excused");
      expect((await attendees(school, "maths"))[2]!.mark).toMatchObject({ code: "M", note: "Dentist" });
      await inspect(page, "a register", "Dentist");
    });
  });
}

test("a wrong tick can be changed or withdrawn, after other ticks and a reload", async ({ page, school }) => {
  await addTimetable(school);
  await page.goto(registerPage(school, "maths"));
  await expect(page.getByText("The register is not taken.")).toBeVisible();
  await press(page, "Mark Ann Lee present");
  await press(page, "Mark Bob Ray present");
  await expect.poll(() => statuses(school, "maths")).toBe("ann:present bob:present cat:absent");

  await page.reload();
  await press(page, "Mark Ann Lee late");
  await openSheet(page, "Bob Ray");
  await confirm(page, "Withdraw the mark");
  await expect.poll(() => statuses(school, "maths")).toBe("ann:late bob:absent cat:absent");
  await expect(row(page, "Bob Ray")).not.toContainText("Marked");

  await press(page, "All present");
  await press(page, "Withdraw all marks");
  await confirm(page, "Withdraw 3 marks");
  await expect.poll(() => statuses(school, "maths")).toBe("ann:not_taken bob:not_taken cat:not_taken");
});

test("a mark overrules a friend's swipe, which counts again when it is withdrawn", async ({
  page,
  school,
}) => {
  await addTimetable(school);
  await page.goto(registerPage(school, "maths"));
  await expect(row(page, "Bob Ray")).toContainText("Not marked");
  await school.send(pass("bob", "in", "lab", "10:58"));
  await expect(row(page, "Bob Ray")).toContainText("Present · 10:58Swiped");
  await press(page, "Mark Bob Ray absent");
  await expect(row(page, "Bob Ray")).toContainText(/Absent.*overrules a swipe/);
  await expect.poll(() => statuses(school, "maths")).toContain("bob:absent");
  await openSheet(page, "Bob Ray");
  await confirm(page, "Withdraw the mark");
  await expect(row(page, "Bob Ray")).toContainText("Present · 10:58Swiped");
});

test("filling in this morning's lesson takes nobody out of the room, and puts nobody in", async ({
  page,
  school,
}) => {
  await addTimetable(school);
  await school.send(pass("ann", "in", "lab", "10:58"));
  await page.goto(registerPage(school, "art"));
  await press(page, "Mark Ann Lee present");
  await press(page, "All present");
  await expect.poll(() => statuses(school, "art")).toBe("ann:present bob:present cat:present");
  expect(await school.count("lab")).toBe(1);
  expect(await school.timestamps()).toHaveLength(1);
});

test("the page comes back to the chosen lesson, until it is left or long over", async ({ page, school }) => {
  await addTimetable(school);
  const heading = page.getByRole("heading", { level: 1 });
  const leaveAndReturn = async () => {
    await follow(page, "Muster");
    await expect(heading).toHaveText("Muster");
    await follow(page, "Roll call");
  };
  await page.goto(school.page("roll-call"));
  await page.getByRole("link", { name: "Maths" }).click();
  await expect(row(page, "Ann Lee")).toBeVisible();
  await leaveAndReturn();
  await expect(heading).toHaveText("Maths · 3b");
  await press(page, "Mark Ann Lee present");
  await expect.poll(() => statuses(school, "maths")).toContain("ann:present");

  await follow(page, "All lessons");
  await expect(card(page, "Under way")).toBeVisible();
  await leaveAndReturn();
  await page.getByRole("link", { name: "Maths" }).click();
  await expect(row(page, "Ann Lee")).toBeVisible();
  await follow(page, "Muster");
  await school.stop();
  await page.clock.setFixedTime(Date.now() + 4 * 3_600_000);
  await follow(page, "Roll call");
  await expect(card(page, "Earlier today")).toContainText("Maths");
});

test("the steps go to the class's real lessons, and a day without one has no register", async ({
  page,
  school,
}) => {
  await addTimetable(school);
  await page.goto(registerPage(school, "latin"));
  for (const [step, daysAgo] of [
    ["Next", -7],
    ["Previous", 0],
    ["Previous", 7],
    ["Previous", 14],
  ] as const) {
    await expect(row(page, "李丹")).toContainText("Not marked");
    await press(page, `${step} lesson`);
    await expect(page).toHaveURL(registerPage(school, "latin", day(daysAgo)));
  }
  await expect(figure(page, "Absent")).toHaveText("0");
  await press(page, "Previous lesson");
  await expect(page.getByText("The class has no earlier lesson.")).toBeVisible();

  await page.goto(school.page("roll-call"));
  await press(page, "Day before");
  await expect(card(page, "The day’s lessons").getByRole("link")).toHaveText([/Art/, /Maths/, /Music/]);
  await page.goto(registerPage(school, "latin", day(1)));
  await expect(page.getByRole("main")).toContainText(/no lesson on/);
});

test("“Left early” shows when the pupil went, by a swipe or a mark", async ({ page, school }) => {
  await addTimetable(school);
  await school.send(
    pass("ann", "in", "lab", "08:28"),
    pass("ann", "out", "lab", "08:50"),
    pass("bob", "in", "lab", "08:29"),
  );
  await page.goto(registerPage(school, "art"));
  await expect(row(page, "Ann Lee")).toContainText("Left early · 08:50");
  await openSheet(page, "Bob Ray");
  await page.getByRole("radio", { name: "Left early" }).check();
  await fill(page, { "Left at": "10:00" });
  await press(page, "Save");
  await expect(field(page, "Left at")).toBeFocused();
  await confirm(page, "Save", { "Left at": "09:01" });
  await expect(row(page, "Bob Ray")).toContainText("Left early · 09:01");
  await expect.poll(async () => (await attendees(school, "art"))[1]!.left).toContain("T09:01");
});

test("an export waits for the tick before it, and the print has the names but no buttons", async ({
  page,
  school,
}) => {
  await addTimetable(school);
  await page.route("**/marks", async (route) => {
    await new Promise((passed) => setTimeout(passed, 1500));
    await route.continue();
  });
  await page.goto(registerPage(school, "maths"));
  await press(page, "Mark Ann Lee late");
  await press(page, "Mark Bob Ray present");
  expect(await downloaded(page, () => press(page, "Export"))).toMatch(
    /Ann Lee,late[^]*Bob Ray,present[^]*Cat Diaz,absent/,
  );
  await page.emulateMedia({ media: "print" });
  await expect(page.getByRole("button")).toHaveText([/Ann LeeLate/, /Bob RayPresent/, /Cat DiazAbsent/]);
});

test("a lesson is moved, cancelled and restored, and keeps its marks", async ({ page, school }) => {
  await addTimetable(school);
  await page.goto(registerPage(school, "art"));
  await press(page, "Mark Ann Lee present");
  await press(page, "Move the lesson");
  await field(page, "Zone").selectOption("gym");
  await confirm(page, "Save", { Starts: "09:45" });
  await expect(page.getByRole("main")).toContainText("09:45–10:30 · Gym · weber · Moved");
  await press(page, "Cancel the lesson");
  await confirm(page, "Cancel the lesson");
  await inspect(page, "a cancelled lesson", "This lesson is cancelled.");
  await follow(page, "All lessons");
  await page.getByRole("link", { name: /Art.*Cancelled/ }).click();
  await press(page, "Restore the lesson");
  await expect(page.getByRole("main")).toContainText("08:30–09:15 · Lab");
  await expect(row(page, "Ann Lee")).toContainText("Present");
});

test("staff add and withdraw an excuse, whose reason a teacher never gets", async ({
  page,
  otherPhone,
  school,
}) => {
  await addTimetable(school);
  await school.send(pass("ann", "in", "lab", "10:58"));
  await school.admit(page, "office", "staff");
  await page.goto(registerPage(school, "maths"));
  await openSheet(page, "Cat Diaz");
  await page.getByText("Add an excuse").click();
  await confirm(page, "Excuse", { "Reason for an excuse": "Dentist" });
  await expect(figure(page, "Excused")).toHaveText("1");

  const refusals = refusalsOf(otherPhone);
  await school.admit(otherPhone, "weber", "teacher");
  await otherPhone.goto(registerPage(school, "maths"));
  await openSheet(otherPhone, "Cat Diaz");
  await expect(otherPhone.getByRole("dialog")).toContainText("Excused · Has an excuse");
  await expect(otherPhone.getByRole("dialog")).not.toContainText(/Dentist|Withdraw|events/);
  expect(refusals).toEqual([]);

  await openSheet(page, "Cat Diaz");
  await expect(page.getByRole("dialog")).toContainText("Dentist");
  await confirm(page, "Withdraw the excuse");
  await expect(figure(page, "Absent")).toHaveText("2");
});

test("among 240 lessons, staff find a teacher's, a group's and those not taken", async ({ page, school }) => {
  const groups = Array.from({ length: 40 }, (_, index) => `g${index}`);
  await school.call(
    "POST",
    "roster",
    groups.map((group) => ({ person_id: group, groups: [group] })),
  );
  const hours = [
    ["07:00", "07:45"],
    ["08:00", "08:45"],
    ["09:00", "09:45"],
    ["11:00", "15:00"],
    ["16:00", "16:45"],
    ["17:00", "17:45"],
  ];
  const classes = groups.flatMap((group, index) =>
    hours.map(
      ([start, end], hour) =>
        [
          `${group}-${hour}`,
          { group, zone_id: "gym", days: WEEKDAY_IDS, start, end, teacher: `t${(index + hour) % 40}` },
        ] as const,
    ),
  );
  await school.patch({ classes: Object.fromEntries(classes) });
  const taken = classes.filter(([id]) => /-[0-3]$/.test(id) && !["g7-3", "g9-1"].includes(id));
  await school.call(
    "PUT",
    "marks",
    taken.map(([id]) => ({ class: id, date: day(), all: true, status: "present" })),
  );

  const links = page.getByRole("main").getByRole("link");
  await page.goto(school.page("roll-call"));
  await expect(page.getByRole("heading", { level: 2 })).toHaveText([
    "Under way",
    "Still to come",
    "Earlier today",
  ]);
  await inspect(page, "a whole school's lessons", "1 of 1");
  await press(page, "Not taken · 2");
  await expect(links).toHaveText([/g7-3/, /g9-1/]);
  await links.first().click();
  await press(page, "All present");
  await follow(page, "All lessons");
  await expect(links).toHaveText([/g9-1/]);
  await press(page, "All lessons");
  await field(page, "Teacher").selectOption("t10");
  await expect(links).toHaveCount(6);
  await field(page, "Group").selectOption("g9");
  await expect(links).toHaveText([/g9-1/]);
});

test("a site with no classes shows who came in a window, and points to the timetable", async ({
  page,
  school,
}) => {
  await page.goto(school.page("roll-call"));
  await field(page, "Group").selectOption("3b");
  await field(page, "Zone").selectOption("lab");
  await fill(page, { Starts: "11:00", Ends: "15:00" });
  await expect(figure(page, "Absent")).toHaveText("3");
  await school.send(pass("ann", "in", "lab", "11:20"));
  await expect(row(page, "Ann Lee")).toContainText("Late · 11:20");
  await expect(page.getByRole("button", { name: /^Mark|All present/ })).toHaveCount(0);
  await openSheet(page, "Cat Diaz");
  await confirm(page, "Excuse");
  await expect(figure(page, "Excused")).toHaveText("1");
  expect(await downloaded(page, () => press(page, "Export"))).toMatch(/Ann Lee,late[^]*Cat Diaz,excused/);
  await inspect(page, "a window", "needs a timetable");

  await follow(page, "Set up a timetable");
  await expect(page).toHaveURL(school.page("setup?tab=classes"));
  await follow(page, "Roll call");
  await expect(row(page, "Ann Lee")).toContainText("Late · 11:20");
});
