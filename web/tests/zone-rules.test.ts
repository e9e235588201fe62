import type { Settings } from "../src/api/types";
import { card, confirm, expect, field, fill, press, row, test } from "./harness/fixtures";
import { pass } from "./harness/school";

const ZONES = {
  matches: { name: "Matches" },
  shop: { name: "Shop" },
  "match-*": { parent_id: "matches", capacity: 2, public: "count" },
};

test("Set-up edits the allowed origins, and keeps them and the rules when it saves something else", async ({
  page,
  server,
}) => {
  await server.patch({ zones: ZONES, allowed_origins: ["https://old.example.com"] });
  const origins = field(page, "Websites that may show who is online");
  await page.goto(server.page("setup"));
  await fill(page, { Name: "Arena" });
  await press(page, "Save");
  await expect(page.getByRole("link", { name: "Arena" })).toBeVisible();
  expect(await server.get("")).toMatchObject({ zones: ZONES, allowed_origins: ["https://old.example.com"] });

  for (const [typed, stored] of [
    ["https://App.example.com/, https://*.example.org", ["https://app.example.com", "https://*.example.org"]],
    ["", undefined],
  ] as const) {
    await page.reload();
    await page.getByText("More options").click();
    await expect(origins).toHaveValue(/example\.com/);
    await origins.fill(typed);
    await press(page, "Save");
    await expect.poll(async () => (await server.get<Settings>("")).allowed_origins).toEqual(stored);
  }
});

test("a rule is added and edited in Set-up, but is no parent and has no public links", async ({
  page,
  server,
}) => {
  await server.patch({ zones: ZONES });
  await server.send(pass("ann", "in", "match-1"));
  await page.goto(server.page("setup?tab=zones"));
  await expect(row(page, "rule for every zone named match-*")).toBeVisible();
  await expect(page.getByRole("button", { name: "Public links" })).toHaveCount(0);
  await press(page, "Edit match-*");
  await confirm(page, "Save", { Capacity: "4" });

  await press(page, "Add a zone");
  await expect(field(page, "Lies within").getByRole("option")).toHaveText([
    "No other zone",
    "Matches",
    "Shop",
  ]);
  await page.getByRole("dialog").getByText("More options").click();
  await confirm(page, "Save", { Name: "Lobbies", Id: "lobby-*" });
  await expect(row(page, "rule for every zone named lobby-*")).toBeVisible();
  await expect(row(page, "match-1")).toHaveCount(0);
  expect((await server.get<Settings>("")).zones).toEqual({
    ...ZONES,
    "match-*": { ...ZONES["match-*"], capacity: 4 },
    "lobby-*": { name: "Lobbies" },
  });
});

test("a room is listed under its parent while someone is in it, and its rule nowhere", async ({
  page,
  server,
}) => {
  await server.patch({ zones: ZONES });
  await server.send(pass("ann", "in", "match-1"));
  await page.goto(server.page("now"));
  const zones = card(page, "Zones").getByRole("listitem");
  await expect(zones).toHaveText([/^Matches/, /^match-1.*1 \/ 2/, /^Shop/]);
  await expect(zones.nth(1)).toHaveAttribute("aria-level", "2");
  await server.send(pass("ann", "out", "match-1"));
  await expect(zones).toHaveText([/^Matches/, /^Shop/]);

  await page.goto(server.page("door"));
  await expect(field(page, "Zone").getByRole("option")).toHaveText(["Matches", "Shop"]);
  await page.goto(server.page("zone?zone=match-*"));
  await expect(page.getByText("There is no zone “match-*”")).toBeVisible();
});

test("the sign of an empty room goes by its rule and by the zone above", async ({ page, server }) => {
  await server.patch({ zones: { ...ZONES, matches: { name: "Matches", capacity: 1 } } });
  await page.goto(server.page("sign?zone=match-2"));
  await expect(page.getByText("Please enter")).toBeVisible();
  await server.send(pass("ann", "in", "match-1"));
  await expect(page.getByText("Matches is full.")).toBeVisible();
});
