import { card, confirm, expect, field, figure, follow, press, row, test } from "./harness/fixtures";
import { pass } from "./harness/school";

test("an empty site shows a command that sends the first event", async ({ page, server }) => {
  await page.goto(server.url);
  const command = await card(page, "Send the first event").locator("pre").innerText();
  const [, url, body] = /^curl '(.+)' \\\n {2}-d '(.+)'$/.exec(command)!;
  expect(url).toBe(`${server.url}/v1/sites/default/events`);
  await fetch(url!, { method: "POST", body });
  await expect(figure(page, "Inside now")).toHaveText("1");
  await expect(row(page, "lobby")).toContainText("1");
});

test("the three numbers and the tree follow events as they come", async ({ page, school }) => {
  await school.send(
    pass("ann", "in", "lab", "08:00"),
    pass("ann", "out", "lab", "09:00"),
    pass("ann", "in", "gym", "10:00"),
  );
  await page.goto(school.page("now"));
  await expect(page.getByText("Live", { exact: true })).toBeVisible();
  await school.send(pass("bob", "in", "lab"), { zone_id: "lab", in: 3 });

  await expect(figure(page, "Inside now")).toHaveText("4");
  await expect(figure(page, "Footfall today")).toHaveText("4");
  await expect(figure(page, "Different people today")).toHaveText("2");
  await expect(row(page, "Lab")).toHaveText(/Full3 \/ 3/);
  await expect(row(page, "Main hall")).toContainText("3 / 10");
  await expect(row(page, "Gym").locator("polyline")).toHaveAttribute("points", /19,19\.0 20,2\.0/);
  await press(page, "Zones in Main hall");
  await expect(row(page, "Lab")).toBeHidden();
});

test("an open page says that the server is gone, and goes on when it is back", async ({ page, school }) => {
  await school.send(pass("ann", "in", "lab"));
  await page.goto(school.page("now"));
  await expect(figure(page, "Inside now")).toHaveText("1");

  await school.stop();
  await expect(page.getByRole("alert")).toContainText(/cannot be reached\. What you see is from 1[23]:\d\d/);
  await expect(page.getByText("May be out of date")).toBeVisible();

  await school.start();
  await school.send(pass("bob", "in", "lab"));
  await expect(figure(page, "Inside now")).toHaveText("2");
  await expect(figure(page, "Footfall today")).toHaveText("2");
  await expect(page.getByText("Live", { exact: true })).toBeVisible();
  await expect(page.getByRole("alert")).toBeHidden();
});

test("where WebSockets are refused, it polls", async ({ page, school }) => {
  await page.routeWebSocket(/live/, (socket) => socket.close());
  await page.goto(school.page("now"));
  await expect(page.getByText("Updating")).toBeVisible();
  await school.send(pass("ann", "in", "lab"));
  await expect(figure(page, "Inside now")).toHaveText("1");
});

test("a WebSocket that has quietly died does not freeze the count", async ({ page, school }) => {
  await page.routeWebSocket(/live/, (socket) => {
    let messages = 0;
    socket.connectToServer().onMessage((message) => messages++ === 0 && socket.send(message));
  });
  await page.goto(school.page("now"));
  await expect(page.getByText("Live", { exact: true })).toBeVisible();
  await school.send(pass("ann", "in", "lab"));
  await expect(figure(page, "Inside now")).toHaveText("1");
});

test("with 2,000 zones, only the rows in view are drawn and asked about", async ({ page, server }) => {
  const ids = Array.from({ length: 2000 }, (_, index) => `room-${index + 1}`);
  await server.patch({ zones: Object.fromEntries(ids.map((id) => [id, { capacity: 30 }])) });
  await server.send(...ids.map((zone_id) => ({ zone_id, in: 1 })));
  const asked = new Set<string>();
  page.on("request", (request) => request.url().includes("zone_id=") && asked.add(request.url()));
  await page.goto(server.page("now"));
  await expect(figure(page, "Inside now")).toHaveText("2,000");

  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await server.send(...ids.map((zone_id) => ({ zone_id, in: 1 })));
  await expect(row(page, "room-2000")).toContainText("2 / 30");
  await expect(row(page, "room-2000").locator("polyline")).toBeAttached();
  expect(await page.getByRole("listitem").count()).toBeLessThan(50);
  expect(asked.size).toBeLessThan(100);

  await field(page, "Find a zone").fill("room-1234");
  await expect(page.getByRole("listitem")).toHaveText([/room-1234/]);
});

test("several sites have an overview, where one can be added and deleted", async ({ page, school }) => {
  await school.send(pass("ann", "in", "lab"));
  await school.call("PUT", "/v1/sites/annex", { name: "Old annex" });
  await school.call("POST", "/v1/sites/annex/events", { zone_id: "hall", in: 5 });
  await page.goto(school.url);
  await expect(page.getByText("6 people are inside now.")).toBeVisible();
  await expect(figure(row(page, "Old annex"), "Inside now")).toHaveText("5");
  await expect(figure(row(page, "Hill School"), "Footfall today")).toHaveText("1");

  // Its id would be that of the old annex.
  await press(page, "Add a site");
  await confirm(page, "Add", { Name: "Annex" });
  await press(page, "Delete this site");
  await confirm(page, "Delete", { "Type “Annex” to confirm": "Annex" });
  await expect(page.getByRole("heading", { level: 2 })).toHaveText(["Old annex", "Hill School"]);

  await page.goto(`${school.url}/#/nowhere/now`);
  await expect(page.getByText("There is no site “nowhere”")).toBeVisible();
  await follow(page, "All sites");
  await expect(row(page, "Old annex")).toBeVisible();
});
