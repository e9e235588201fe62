import { writeFile } from "node:fs/promises";
import type { Schemas } from "../src/api/types";
import { card, expect, field, figure, follow, press, row, test } from "./harness/fixtures";
import { pass } from "./harness/school";
import { Redis } from "./harness/redis";
import { freePort } from "./harness/server";

const GATES_PROFILE = `[[read]]
map.card_id = "badge"
map.zone_id = "room"
set.direction = "in"
`;

test("events are found by name, device and trace id, each with what it did", async ({ page, school }) => {
  await school.send(
    pass("ann", "in", "lab", "08:00"),
    { ...pass("ann", "in", "lab", "08:01"), device_id: "side-door" },
    pass("ann", "out", "gym", "09:00"),
    { ...pass("bob", "in", "gym", "08:00", 3), trace_id: "ticket-41" },
    { zone_id: "gym", count: 6, timestamp: pass("", "in", "", "10:00").timestamp },
  );
  await page.goto(school.page("why"));
  const events = card(page, "Events").getByRole("listitem");
  await expect(events.last()).toContainText("Gym was counted as 6, where 0 were expected");

  await field(page, "Name or id").fill("lee");
  await press(page, "Search");
  await press(page, "Ann Lee · 3b");
  await expect(events).toHaveText([
    /Ann Lee entered Lab08:00:00.*1inside/,
    /swiped again/,
    /left Gym, but was not known to be there/,
  ]);
  await follow(page, "side-door");
  await expect(events).toHaveText([/swiped again/]);

  await field(page, "Search by").selectOption("Trace id");
  await field(page, "Name or id").fill("ticket-41");
  await press(page, "Search");
  await expect(events).toHaveText([/Bob Ray entered Gym/]);
});

test("a device's rejected message shows its cause, and counts once that is mended", async ({
  page,
  school,
}, info) => {
  await writeFile(info.outputPath("gates.toml"), GATES_PROFILE);
  await school.restartWith("--profiles", info.outputDir);
  await school.patch({ reject_unknown_cards: true });
  await school.call("POST", "ingest/gates", [
    { badge: "7001", room: "gym" },
    { badge: "7003", room: "lab" },
  ]);
  await page.goto(school.page("why?tab=rejected"));
  await expect(row(page, "This card is not known")).toContainText("7003");
  await school.call("POST", "roster/cat/cards", { card_id: "7003" });
  await press(page, "Try again");
  await expect(page.getByText("1 counted, 0 already known, 0 rejected.")).toBeVisible();
  expect(await school.count("lab")).toBe(1);
});

test("a silent device and a failing source show, and a recount can be run", async ({ page, school }) => {
  await school.restartWith("--source", `mqtt://127.0.0.1:${await freePort()}/doors`);
  await school.patch({
    devices: {
      beam: { name: "Gym beam", zone_id: "gym", silent_after: "1s" },
      spare: { name: "Spare reader" },
    },
  });
  await school.send({ device_id: "beam", zone_id: "gym", in: 2 });

  await page.goto(school.page("now"));
  await expect(row(page, "Gym")).toContainText("Unsure");
  await follow(page, "See devices");
  await expect(row(page, "Gym beam")).toContainText(/1 counted.*Silent/);
  await expect(row(page, "Spare reader")).toContainText("Never heard");
  await expect(card(page, "Sources")).toContainText("Trying again");
  // Only a running broker causes a warning, so one is added to the server's reply.
  await page.route("**/v1/sources", async (route) => {
    const { sources } = await school.get<Schemas["Sources"]>("/v1/sources");
    await route.fulfill({ json: { sources: sources.map((each) => ({ ...each, warning: "gets QoS 0" })) } });
  });
  await expect(card(page, "Sources")).toContainText("Messages from this broker can be lost.gets QoS 0");
  await page.unrouteAll({ behavior: "wait" });

  await follow(page, "Checks");
  await press(page, "Recount now");
  await expect(row(page, "On request")).toContainText("All agreed");
});

test("while Redis is gone, counts are marked as stale and an alert is open", async ({ page, school }) => {
  const redis = new Redis(await freePort());
  try {
    await redis.start();
    await school.restartWith("--redis", redis.url);
    await school.send(pass("ann", "in", "lab"));
    await page.goto(school.page("now"));
    await expect(figure(page, "Inside now")).toHaveText("1");

    await redis.stop();
    await school.send(pass("bob", "in", "lab"));
    await expect(page.getByText("May be out of date")).toBeVisible();
    await follow(page, "Why this number");
    await follow(page, "Checks");
    const alert = row(card(page, "Alerts"), "Live counts cannot be reached").first();
    await expect(alert).toContainText("Ongoing");

    await redis.start();
    await follow(page, "Now");
    await expect(figure(page, "Inside now")).toHaveText("2");
    await expect(page.getByText("May be out of date")).toBeHidden();
  } finally {
    await school.stop();
    await redis.stop();
  }
});
