import { execFileSync } from "node:child_process";
import type { Page } from "@playwright/test";
import type { Schemas } from "../src/api/types";
import { confirm, expect, field, follow, press, refusalsOf, row, test } from "./harness/fixtures";
import { inspect } from "./harness/inspect";
import { day } from "./harness/school";
import { PLAIN_ADDRESS, type Server } from "./harness/server";
import { addTimetable, LANGUAGES, openSheet, registerPage, SMALL_PHONE, statuses } from "./harness/timetable";

// A request can get past `page.route` while a service worker takes the page over.
test.use({ viewport: SMALL_PHONE, serviceWorkers: "block" });
test.beforeEach(({ school }) => addTimetable(school));

/** Reads the code off a picture of the whole screen, as a camera would. */
async function scan(page: Page): Promise<string> {
  await expect(page.locator(".qr-code")).toBeVisible();
  const input = await page.screenshot();
  return execFileSync("zbarimg", ["--quiet", "--raw", "--nodbus", "png:-"], {
    input,
    encoding: "utf8",
  }).trim();
}

async function linkFor(server: Server, id: string): Promise<string> {
  return (await server.call<Schemas["CheckInCode"]>("POST", `lessons/${id}/${day()}/code`)).url;
}

async function giveId(page: Page, id: string) {
  await field(page, "Your pupil id").fill(id);
  await press(page, "Check in");
}

const heading = (page: Page) => page.getByRole("heading", { level: 1 });

for (const { name, use, say } of LANGUAGES) {
  test.describe(() => {
    test.use(use);

    test(`in ${name}, a pupil scans the teacher's screen and checks in with no key`, async ({
      page,
      browser,
      school,
    }) => {
      school.addKey("weber", "teacher");
      await page.goto(school.invite("weber", school.plainUrl));
      await page.getByRole("link", { name: "Maths" }).click();
      await follow(page, say("Show the code"));
      await inspect(page, "the code", say("{n} of {total}", { n: 0, total: 3 }));
      await expect(page.locator(".notice")).toBeHidden();
      const link = await scan(page);
      expect(link).toContain(`${school.plainUrl}/#/default/check-in?code=`);

      const phone = await (await browser.newContext(use)).newPage();
      const refusals = refusalsOf(phone);
      await phone.goto(link);
      await field(phone, say("Your pupil id")).fill("anne");
      await press(phone, say("Check in"));
      await inspect(
        phone,
        "a mistyped id",
        say("This id is not on the list for this lesson. Check it, or ask your teacher."),
      );
      await field(phone, say("Your pupil id")).fill("ann");
      await phone.keyboard.press("Enter");
      await expect(heading(phone)).toHaveText(say("You are checked in"));
      await inspect(phone, "a check-in", "Ann Lee");
      await expect(phone.getByRole("navigation")).toHaveCount(0);
      expect(refusals).toEqual([`409 ${school.plainUrl}/v1/sites/default/check-ins`]);
      await phone.context().close();

      await expect(page.getByRole("status")).toContainText(say("{n} of {total}", { n: 1, total: 3 }));
      await expect.poll(() => scan(page)).not.toBe(link);
      await follow(page, say("Back"));
      await expect(row(page, "Ann Lee")).toContainText(`${say("Scanned the code")} ${say("New phone")}`);
    });
  });
}

test("a second scan in the same tab needs no id, and a reload sends no old code", async ({
  page,
  school,
}) => {
  await school.patch({ classes: { music: { group: "3b", start: "11:30", end: "15:00", grace: "3h" } } });
  await page.goto(await linkFor(school, "maths"));
  await giveId(page, "ann");
  await expect(page.getByRole("main")).toContainText(/Ann LeeMaths · \d\d:\d\d · Late/);
  await page.goto(await linkFor(school, "music"));
  await expect(page.getByRole("main")).toContainText(/Ann LeeMusic · \d\d:\d\dNot you/);
  await page.goto(await linkFor(school, "latin"));
  await expect(page.getByRole("main")).toContainText(/not checked in.*not on the list for this lesson/);
  await page.reload();
  await expect(page.getByText("Scan the code on your teacher’s screen.")).toBeVisible();
});

test("a pupil has one phone, until the teacher forgets it", async ({ page, otherPhone, school }) => {
  await page.goto(await linkFor(school, "maths"));
  await giveId(page, "ann");
  await expect(heading(page)).toHaveText("You are checked in");
  await otherPhone.goto(await linkFor(school, "maths"));
  await giveId(otherPhone, "ann");
  await expect(otherPhone.getByRole("alert")).toContainText("This id checks in with another phone.");

  await page.goto(registerPage(school, "maths"));
  await press(page, "Mark Ann Lee absent");
  await expect(row(page, "Ann Lee")).toContainText("overrules a scan");
  await openSheet(page, "Ann Lee");
  await confirm(page, "Forget the phone");
  await press(otherPhone, "Check in");
  await expect(heading(otherPhone)).toHaveText("You are checked in");
});

test("each refusal of a scan is put in plain words", async ({ page, context, school }) => {
  const main = page.getByRole("main");
  await page.goto(school.page("check-in?code=nonsense"));
  await inspect(page, "a bad code", "This is not a check-in code.");

  await page.goto(await linkFor(school, "maths"));
  await expect(field(page, "Your pupil id")).toBeVisible();
  await context.clearCookies({ name: "headcount_phone" });
  await giveId(page, "ann");
  await expect(main).toContainText(/not checked in.*The code has expired/);

  const otherTab = await context.newPage();
  await page.goto(await linkFor(school, "maths"));
  await expect(field(page, "Your pupil id")).toBeVisible();
  await otherTab.goto(await linkFor(school, "maths"));
  await giveId(otherTab, "ann");
  await expect(heading(otherTab)).toHaveText("You are checked in");
  await giveId(page, "bob");
  await expect(main).toContainText("This phone checks in another pupil.");
  expect(await statuses(school, "maths")).toBe("ann:late bob:absent cat:absent");

  await page.route("**/check-ins", (route) => route.abort(), { times: 1 });
  await page.goto(await linkFor(school, "maths"));
  await expect(main).toContainText("The server cannot be reached.");
  await school.call("PUT", `lessons/maths/${day()}`, { cancelled: true });
  await press(page, "Try again");
  await expect(main).toContainText("This lesson is cancelled.");
});

test("a code that cannot be renewed leaves the screen before it expires", async ({ page, school }) => {
  await page.addInitScript(() => {
    const request = () =>
      Promise.resolve({ release: () => undefined, asked: (document.body.dataset.awake = "yes") });
    Object.defineProperty(navigator, "wakeLock", { value: { request } });
  });
  await page.clock.setSystemTime(Date.now() - 3_600_000);
  let expires = 0;
  await page.route("**/code?*", async (route) => {
    if (expires) return route.abort();
    const response = await route.fetch();
    expires = Date.parse(((await response.json()) as Schemas["CheckInCode"]).expires_at);
    await route.fulfill({ response });
  });
  await page.goto(school.page(`code?class=maths&date=${day()}`));
  await expect(page.locator(".qr-code")).toBeVisible();
  await expect(page.locator("body")).toHaveAttribute("data-awake", "yes");
  await expect(page.getByText("Phones cannot reach 127.0.0.1.")).toBeVisible({ visible: !PLAIN_ADDRESS });
  await page.waitForFunction(() => !document.querySelector(".qr-code"));
  expect(Date.now()).toBeLessThan(expires);
  await expect(page.getByText("The server cannot be reached.")).toBeVisible();
  await page.unroute("**/code?*");
  await expect(page.locator(".qr-code")).toBeVisible();

  await page.goto(school.page(`code?class=art&date=${day()}`));
  await expect(page.getByText("Checking in is open only from shortly before")).toBeVisible();
  await expect(page.locator(".qr-code")).toBeHidden();
});
