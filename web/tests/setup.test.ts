import type { Member, Settings } from "../src/api/types";
import {
  card,
  confirm,
  expect,
  field,
  figure,
  fill,
  follow,
  press,
  row,
  test,
  upload,
} from "./harness/fixtures";
import { pass } from "./harness/school";

test("each preset is accepted, and keeps the zones that are there", async ({ page, server }) => {
  await server.patch({ zones: { library: { capacity: 55 } } });
  await page.goto(server.page("setup"));
  for (const [preset, max_stay] of Object.entries({
    Classroom: "8h",
    Library: "12h",
    Office: "12h",
    "Online users": "2m",
  })) {
    await card(page, "Start from a preset").getByRole("button", { name: preset }).click();
    await confirm(page, "Use this preset");
    expect(await server.get("")).toMatchObject({ max_stay, reset: "auto" });
  }
  await expect(field(page, "Longest stay")).toHaveValue("2");
  expect((await server.get<Settings>("")).zones).toMatchObject({
    classroom: { capacity: 30 },
    library: { capacity: 55 },
    "meeting-room": { parent_id: "office" },
    online: {},
  });
});

test.describe(() => {
  test.use({ timezoneId: "Asia/Kathmandu" });

  test("the site's settings are saved, and a time zone unlike the browser's is pointed out", async ({
    page,
    server,
  }) => {
    await page.goto(server.page("setup"));
    await expect(page.getByText("All times here are the site’s.")).toBeVisible();
    await fill(page, { Name: "Town library", "A new period starts at": "25:00" });
    await press(page, "Save");
    await expect(page.getByRole("alert")).toContainText("periods");

    await fill(page, { "A new period starts at": "6:00, 18:00", "Longest stay": "3" });
    await field(page, "Time zone").selectOption("Europe/Berlin");
    await press(page, "Save");
    await expect(page.getByRole("link", { name: "Town library" })).toBeVisible();
    expect(await server.get("")).toMatchObject({
      timezone: "Europe/Berlin",
      periods: ["06:00", "18:00"],
      max_stay: "3h",
    });

    await page.getByRole("button", { name: /Use Asia\/Kat/ }).click();
    await confirm(page, "Change the time zone");
    await expect(page.getByText("All times here are the site’s.")).toBeHidden();
  });
});

test("zones, devices and classes are added, changed and removed", async ({ page, school }) => {
  await school.send(pass("ann", "in", "yard"));
  await page.goto(school.page("setup?tab=zones"));
  await press(page, "Add a zone");
  await field(page, "Lies within").selectOption("yard");
  await confirm(page, "Save", { Name: "Bike shed", Capacity: "12" });
  await press(page, "Edit Lab");
  await confirm(page, "Save", { Capacity: "" });
  await press(page, "Remove Main hall");
  await confirm(page, "Remove");

  await follow(page, "Devices");
  await press(page, "Add a device");
  await field(page, "Zone").selectOption("gym");
  await field(page, "Direction").selectOption("Entrance");
  await confirm(page, "Save", { Id: "gate-3", Name: "North gate", "Warn when silent for": "2" });
  await expect(row(page, "North gate")).toContainText("gate-3 · Gym · Entrance");

  await follow(page, "Classes");
  await press(page, "Add a class");
  await field(page, "Group").selectOption("4a");
  await field(page, "Mon").uncheck();
  await confirm(page, "Save", { Name: "Sport", Starts: "09:00", Ends: "09:45" });

  const { zones, devices, classes } = await school.get<Settings>("");
  expect(zones).toEqual({
    gym: { name: "Gym" },
    lab: { name: "Lab" },
    yard: {},
    "bike-shed": { name: "Bike shed", parent_id: "yard", capacity: 12 },
  });
  expect(devices).toEqual({
    "gate-3": { name: "North gate", zone_id: "gym", direction: "in", silent_after: "2h" },
  });
  expect(classes.sport).toMatchObject({
    group: "4a",
    zone_id: "gym",
    days: ["tue", "wed", "thu", "fri"],
    end: "09:45",
  });
});

test("a roster from Chinese Excel is previewed in GBK before anything is stored", async ({
  page,
  server,
}) => {
  await page.goto(server.page("setup?tab=people"));
  // 学号,姓名 and 01,李娜
  await upload(page, "Upload a roster", Buffer.from("d1a7bac52cd0d5c3fb0d0a30312cc0eec4c80d0a", "hex"));
  await expect(page.getByRole("alert")).toContainText("Choose its encoding");
  await field(page, "Encoding").selectOption("GBK (Chinese Excel)");
  await expect(card(page, "Preview")).toContainText("01李娜");
  expect(await server.get("roster")).toEqual({ people: [] });
  await press(page, "Save 1 person");
  await expect(row(card(page, "People"), "李娜")).toBeVisible();
});

test("a door log is previewed with its bad rows, and counts once however often it is imported", async ({
  page,
  server,
}) => {
  const log = Buffer.from(
    "Card No,Room,Way,Time\n1001,Lab,Entry,03/04/2024 08:00\n1002,Lab,Entry,03/04/2024 08:30\n1001,Lab,Exit,soon\n",
  );
  await page.goto(server.page("setup?tab=log"));
  for (const outcome of [
    "2 counted, 0 already known, 1 rejected.",
    "0 counted, 2 already known, 1 rejected.",
  ]) {
    await upload(page, "Upload a door log", log);
    await page.getByText("More options", { exact: true }).click();
    await expect(page.getByRole("combobox", { name: "Direction", exact: true })).toBeVisible();
    await field(page, "Direction").selectOption({ label: "Way" });
    await expect(page.getByRole("radio")).toHaveCount(2);
    await field(page, "Order of dates").selectOption("dmy");
    await expect(card(page, "Preview")).toContainText("3 Apr 2024 08:30:001002LabIn");
    await expect(page.getByText("Line 4:")).toBeVisible();
    await press(page, "Import 2 events");
    await expect(page.getByText(outcome)).toBeVisible();
  }
  await follow(page, "See its first day");
  await expect(figure(page, "Footfall on 3 Apr")).toHaveText("2");
});

test("a card is enrolled by swiping it, and one that is taken must be handed on", async ({
  page,
  school,
}) => {
  await page.goto(school.page("setup?tab=people"));
  await press(page, "Add a person");
  await confirm(page, "Save", { Name: "Eva Novak", Id: "05", Groups: "3b, choir" });
  await press(page, "Enrol a card for Eva Novak");
  await expect(field(page, "Card number")).toBeFocused();
  await page.keyboard.type("0042\n");
  await expect(row(page, "Eva Novak")).toContainText("05 · 3b, choir · card 0042");

  await press(page, "Enrol a card for Cat Diaz");
  await field(page, "Card number").pressSequentially("7001\n");
  await expect(page.getByRole("alert")).toHaveText("This card belongs to Ann Lee.");
  await field(page, "Hand it on from now").check();
  await confirm(page, "Enrol");
  const [ann, cat] = await Promise.all(["ann", "cat"].map((id) => school.get<Member>(`roster/${id}`)));
  expect(cat!.cards).toEqual([{ card_id: "7001", from: ann!.cards[0]!.until }]);
  await expect(row(page, "Cat Diaz")).toContainText("card 7001");
});

test("opening hours and closed dates are checked by the server, saved, and removed", async ({
  page,
  school,
}) => {
  const settings = () => school.get<Settings>("");
  await school.patch({ closed: ["2030-01-01"] });
  await page.goto(school.page("setup"));
  await fill(page, { "Opening hours": "weekdays 8 to 6" });
  await press(page, "Save");
  await expect(page.getByRole("alert")).toContainText("hours has a rule that cannot be read");
  await fill(page, {
    "Opening hours": "mon-fri 08：00-18:00；sat 10:00-14:00",
    "Closed dates": "2030-02-30",
  });
  await press(page, "Save");
  await expect(page.getByRole("alert")).toContainText("2030-02-30");

  await fill(page, { "Closed dates": "2030-12-25\n2031-02-15 .. 2031-02-19" });
  await school.patch({ closed: ["2030-01-01", "2030-05-01"] });
  await press(page, "Save");
  await expect(field(page, "Closed dates")).toHaveValue("2030-05-01, 2030-12-25, 2031-02-15..2031-02-19");
  expect((await settings()).hours).toBe("mon-fri 08:00-18:00;sat 10:00-14:00");
  await fill(page, { "Opening hours": "", "Closed dates": "" });
  await press(page, "Save");
  await expect.poll(async () => Object.keys(await settings())).not.toContain("hours");
  expect((await settings()).closed).toBeUndefined();

  await follow(page, "Zones");
  await press(page, "Edit Gym");
  await confirm(page, "Save", { "Opening hours": "sat 09:00-12:00" });
  await expect(row(page, "Gym")).toContainText("sat 09:00-12:00");
  expect((await settings()).zones.gym).toEqual({ name: "Gym", hours: "sat 09:00-12:00" });
});

test("counts stay estimated until plain sums are chosen, for the site or a zone", async ({
  page,
  school,
}) => {
  const COUNTS = "Counts from door counters";
  const settings = () => school.get<Settings>("");
  await page.goto(school.page("setup"));
  await fill(page, { Name: "Vale School" });
  await press(page, "Save");
  await expect(page.getByRole("link", { name: "Vale School" })).toBeVisible();
  expect((await settings()).reset).toBe("auto");
  for (const reset of [false, true, "auto"]) {
    await page.reload();
    await page.getByText("More options").click();
    await expect(field(page, COUNTS)).toHaveValue(String((await settings()).reset));
    await field(page, COUNTS).selectOption(String(reset));
    await press(page, "Save");
    await expect.poll(async () => (await settings()).reset).toBe(reset);
  }

  await follow(page, "Zones");
  for (const reset of ["auto", false, true, undefined]) {
    await press(page, "Edit Gym");
    await page.getByText("More options").click();
    await field(page, COUNTS).selectOption({ value: String(reset ?? "") });
    await confirm(page, "Save");
    expect((await settings()).zones.gym).toEqual({ name: "Gym", reset });
  }
});
