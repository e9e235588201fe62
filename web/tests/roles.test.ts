import type { Page } from "@playwright/test";
import type { Schemas } from "../src/api/types";
import {
  card,
  confirm,
  expect,
  field,
  figure,
  follow,
  press,
  refusalsOf,
  row,
  test,
} from "./harness/fixtures";
import { inspect } from "./harness/inspect";
import { pass } from "./harness/school";
import { addTimetable, registerPage } from "./harness/timetable";
import { tick } from "./harness/wardens";

const linksIn = (page: Page, name: string) => page.getByRole("navigation", { name }).getByRole("link");

test("a counts key has the figures and the sign, and no names", async ({ page, school }) => {
  await school.send(pass("ann", "in", "lab"));
  const refusals = refusalsOf(page);
  await school.admit(page, "foyer", "counts");
  await expect(linksIn(page, "Pages")).toHaveText(["Now", "History", "Rooms", "Door"]);
  await row(page, "Main hall").getByRole("link").click();
  await expect(figure(page, "Different people today")).toHaveText("1");
  await expect(card(page, "Busiest rooms")).toContainText("Lab");
  await expect(page.getByRole("main").locator(".toolbar > *")).toHaveText(["Export"]);
  await expect(page.getByRole("main")).not.toContainText(/Ann Lee|Who /);
  await press(page, "Export");
  await expect(field(page, "What").getByRole("option")).toHaveText(["Figures by hour", "Figures by day"]);

  await page.goto(school.page("rooms"));
  await expect(card(page, "Ranking").getByRole("link")).toHaveText(["Lab", "Gym"]);

  await page.goto(school.page("muster"));
  await inspect(page, "a withheld page", "Your key does not open this page");
  await page.goto(school.page("door?zone=lab"));
  await expect(page.getByRole("heading", { level: 2 })).toHaveText(["Sign"]);
  await page.getByRole("link", { name: "Sign" }).click();
  await expect(page.getByRole("main")).toContainText("1 of 3Please enter");
  expect(refusals).toEqual([]);
});

test("an ingest key runs a kiosk and a tally, at the server's time", async ({ page, school }) => {
  const refusals = refusalsOf(page);
  await page.clock.setSystemTime(Date.now() - 3 * 3_600_000);
  await school.admit(page, "gate", "ingest");
  await expect(page.getByText("It cannot see counts or names.")).toBeVisible();
  await expect(page.getByRole("heading", { level: 2 })).toHaveText(["Kiosk", "Tally"]);
  await expect(page.getByText("Connected")).toBeVisible();
  await page.getByRole("link", { name: "Tally" }).click();
  await press(page, "In");
  await page.goto(school.page("kiosk?zone=lab"));
  await field(page, "Badge or barcode").pressSequentially("7001\n");
  await expect(page.getByText("Welcome7001")).toBeVisible();
  await expect.poll(() => school.count()).toBe(2);
  for (const event of (await school.get<Schemas["Events"]>("events")).events)
    expect(Math.abs(Date.parse(event.timestamp) - Date.now())).toBeLessThan(120_000);
  expect(refusals).toEqual([]);
});

test("a staff key for one site opens on it, and has none of an administrator's controls", async ({
  page,
  school,
}) => {
  await school.call("PUT", "/v1/sites/annex", { name: "Annex" });
  const refusals = refusalsOf(page);
  await school.admit(page, "teacher", "staff", { siteId: "annex" });
  await expect(page).toHaveURL(`${school.url}/#/annex/now`);
  await expect(card(page, "Send the first event")).toContainText("-H 'Authorization: Bearer KEY'");
  await expect(page.getByRole("link", { name: /Annex|Set up this site/ })).toHaveCount(0);
  await follow(page, "Set-up");
  await expect(linksIn(page, "Set-up")).toHaveText(["Door log"]);
  await follow(page, "Why this number");
  await follow(page, "Devices");
  await expect(card(page, "Sources")).toContainText("This site has none.");
  await follow(page, "Checks");
  await expect(card(page, "Recounts")).toContainText("None yet.");
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);

  await page.goto(school.page("now"));
  await expect(page.getByText("Your key is for another site")).toBeVisible();
  await follow(page, "Open “annex”");
  await expect(page.getByText("Nobody has been counted yet")).toBeVisible();
  expect(refusals).toEqual([]);
});

test("a teacher's key opens on their lessons, and none of its pages asks for what it may not have", async ({
  page,
  school,
}) => {
  await addTimetable(school);
  await school.send(pass("ann", "in", "lab"));
  const refusals = refusalsOf(page);
  await school.admit(page, "weber", "teacher");
  await expect(page).toHaveURL(school.page("roll-call"));
  const pages = ["Now", "History", "Rooms", "Roll call", "Term", "Muster", "Door"];
  await expect(linksIn(page, "Pages")).toHaveText(pages);
  for (const name of pages) {
    await follow(page.getByRole("navigation", { name: "Pages" }), name);
    await inspect(page, name, "Hill School");
  }
  await page.getByRole("link", { name: "Sign" }).click();
  await expect(page.getByRole("main")).toContainText("Please enter");
  await page.goto(school.page("muster"));
  await press(page, "Start the muster");
  await tick(page, "Ann Lee").check();
  await press(page, "End the muster");
  await confirm(page, "End the muster");
  await page.goto(`${school.url}/#/?all=1`);
  await page.getByRole("link", { name: "Hill School" }).click();
  await expect(card(page, "Under way")).toContainText("Maths");
  await page.goto(school.page("why"));
  await expect(page.getByText("Your key does not open this page")).toBeVisible();
  expect(refusals).toEqual([]);

  await page.goto(registerPage(school, "latin"));
  await expect(page.getByText("Your key does not allow this.")).toBeVisible();
  await school.admit(page, "newcomer", "teacher");
  await expect(page.getByText("No class names you as its teacher yet.")).toBeVisible();
});
