import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { card, expect, PHONE, test } from "./harness/fixtures";
import { inspect, MARKUP } from "./harness/inspect";
import { BINARY } from "./harness/server";

const LOG = `person_id,zone_id,direction,timestamp
ann,${MARKUP},in,2024-03-14 08:00
bob,${MARKUP},in,2024-03-14 08:30
ann,${MARKUP},out,2024-03-14 09:00
cat,gym,in,2024-03-14 10:00
`;

test("the HTML report has charts, keeps names as text, and loads nothing", async ({ page }, info) => {
  const [settings, report] = [info.outputPath("site.json"), info.outputPath("report.html")];
  await writeFile(settings, JSON.stringify({ name: MARKUP, zones: { gym: { name: MARKUP, capacity: 2 } } }));
  const args = ["report", "-", "--settings", settings, "--format", "html"];
  await writeFile(report, execFileSync(BINARY, args, { input: LOG, stdio: "pipe" }));

  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(report).href);
  await expect(page).toHaveTitle(MARKUP);
  await expect(page.getByRole("img", { name: MARKUP })).toHaveCount(2);
  await expect(card(page, "Zones").getByRole("rowheader")).toHaveText(["Whole site", MARKUP, MARKUP]);
  await inspect(page, "on a desktop");
  await page.setViewportSize(PHONE);
  await page.emulateMedia({ colorScheme: "dark" });
  await inspect(page, "on a dark phone");
  expect(requests).toEqual([page.url()]);
});
