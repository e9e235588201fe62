import { card, expect, figure, follow, press, row, test } from "./harness/fixtures";
import { NOON_ZONE } from "./harness/school";
import { freePort, Server } from "./harness/server";

test("the demo opens on a school with people inside, a past and a roster", async ({ page }) => {
  const demo = new Server(await freePort(), ["--demo", "--timezone", NOON_ZONE]);
  try {
    await demo.start();
    await page.goto(demo.url);
    await expect(figure(page, "Inside now")).toHaveText(/^[1-9]\d\d$/);
    await expect(card(page, "Through the day")).toContainText("A typical");
    await row(page, "Main building").getByRole("link").click();
    await expect(card(page, "Busy times").getByRole("table")).toBeVisible();
    await follow(page, "Roll call");
    // It goes back to the last school day.
    const taken = page.getByRole("link", { name: /\d+ of \d+$/ }).first();
    await expect(async () => {
      await press(page, "Day before");
      await expect(taken).toBeVisible({ timeout: 5000 });
    }).toPass({ timeout: 30_000 });
    await taken.click();
    await expect(figure(page, "Present")).toHaveText(/^[1-9]\d*$/);
  } finally {
    await demo.stop();
  }
});
