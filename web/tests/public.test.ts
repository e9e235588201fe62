// A public zone, as another website shows it.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Frame, Page } from "@playwright/test";
import axe from "axe-core";
import type { Schemas, Settings } from "../src/api/types";
import { test as base, confirm, expect, field, PHONE, press, row } from "./harness/fixtures";
import { gateDays, sendPast } from "./harness/gate";
import { inspect, MARKUP } from "./harness/inspect";
import type { Server } from "./harness/server";

/** `website` serves this HTML from an origin of its own, and opens it in a browser that has no session. */
const test = base.extend<{ website: (html: string) => Promise<Page> }>({
  website: async ({ otherPhone }, provide) => {
    let body = "";
    const server = createServer((_, response) =>
      response
        .setHeader("Content-Type", "text/html; charset=utf-8")
        .end(`<!doctype html><html lang="en"><title>Our town</title><main><h1>Our town</h1>${body}</main>`),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    await provide(async (html) => {
      body = html;
      await otherPhone.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
      return otherPhone;
    });
    server.close();
    server.closeAllConnections();
  },
});

const FRAME = "The page, in your own website";
const BADGE = "A badge, in your own website";

async function faultsIn(frame: Frame): Promise<string[]> {
  await frame.evaluate(axe.source);
  return frame.evaluate(async () => {
    const { violations } = await (window as unknown as { axe: typeof axe }).axe.run();
    return [
      ...violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`)),
      ...(document.documentElement.scrollHeight > innerHeight ? ["it does not fit its frame"] : []),
    ];
  });
}

const read = (page: Page, url: string) =>
  page.evaluate(
    async (address) => (await (await fetch(address, { cache: "no-store" })).json()) as Schemas["PublicZone"],
    url,
  );

async function publishGym(school: Server, what: "count" | "level") {
  await school.patch({ zones: { gym: { capacity: 100, public: what } } });
  await sendPast(school, gateDays(15, 0));
  // With a key, the server asks for one everywhere else.
  school.addKey("office", "admin");
}

test("a zone is made public in Set-up, and the HTML from there shows it on another website", async ({
  page,
  school,
  website,
}) => {
  const name = `Gym "A" ${MARKUP}`;
  await school.patch({ zones: { "gym/a b": { name, capacity: 100 } } });
  await school.send({ zone_id: "gym/a b", in: 60 });
  await school.admit(page, "office", "admin");
  await page.goto(school.page("setup?tab=zones"));
  await press(page, `Edit ${name}`);
  await expect(page.getByRole("button", { name: /^Public links/ })).toHaveCount(0);
  await field(page, "Anyone may see").selectOption("The count");
  await confirm(page, "Save");
  await expect(row(page, name)).toContainText("public count");
  await press(page, `Public links of ${name}`);
  await inspect(page, "public links");

  const visitor = await website(
    (await field(page, FRAME).inputValue()) + (await field(page, BADGE).inputValue()),
  );
  const title = `How busy ${name} is`;
  await expect(visitor.locator("iframe")).toHaveAttribute("title", title);
  await expect(visitor.frameLocator("iframe").getByRole("main")).toContainText(`${name}60 of 100 busy`);
  await expect(visitor.getByRole("img")).toHaveAccessibleName(title);
  expect(await visitor.getByRole("img").evaluate((badge: HTMLImageElement) => badge.naturalHeight)).toBe(22);
  const data = await field(page, "Data, as JSON").inputValue();
  expect(await read(visitor, data)).toMatchObject({ name, count: 60, level: "busy" });

  await press(page, "Close");
  await press(page, `Edit ${name}`);
  await field(page, "Anyone may see").selectOption("Nothing");
  await confirm(page, "Save");
  expect((await school.get<Settings>("")).zones["gym/a b"]).toEqual({ name, capacity: 100 });
  expect((await fetch(data)).status).toBe(404);
});

test("the framed page has the forecast, fits, and has no fault by axe", async ({ school, website }) => {
  await publishGym(school, "count");
  for (const [query, colorScheme, text] of [
    ["", "light", "60 of 100 busyQuieter after 16:00"],
    ["?lang=zh", "dark", "60 / 100 繁忙16:00 后人较少"],
  ] as const) {
    const visitor = await website(
      `<iframe src="${school.url}/v1/public/default/gym/page${query}" title="Gym" width="460" height="190"></iframe>`,
    );
    await visitor.emulateMedia({ colorScheme });
    await expect(visitor.frameLocator("iframe").getByRole("main")).toContainText(text);
    expect.soft(await faultsIn(visitor.frames()[1]!), colorScheme).toEqual([]);
  }
});

test("another website reads a public level without a number, and nothing else", async ({
  school,
  website,
}) => {
  await publishGym(school, "level");
  const visitor = await website("");
  const gym = await read(visitor, `${school.url}/v1/public/default/gym`);
  expect(gym).toMatchObject({ name: "Gym", level: "busy", next: { trend: "quieter" } });
  expect(JSON.stringify(gym)).not.toMatch(/"(count|low|high|expected|capacity)"/);
  await expect(read(visitor, `${school.url}/v1/sites/default/occupancy`)).rejects.toThrow("Failed to fetch");
  expect((await fetch(`${school.url}/v1/public/default/lab`)).status).toBe(404);
});

test.describe(() => {
  test.use({ viewport: PHONE });

  test("the HTML is copied on plain HTTP too, and links are in the reader's language", async ({
    page,
    school,
  }) => {
    await school.patch({ zones: { gym: { public: "level" } } });
    await school.admit(page, "office", "admin", { url: school.plainUrl });
    await page.goto(school.page("setup?tab=zones").replace(school.url, school.plainUrl));
    await press(page, "Public links of Gym");
    const html = await field(page, FRAME).inputValue();
    expect(html).toContain(`src="${school.plainUrl}/v1/public/default/gym/page"`);
    await press(page, `Copy: ${FRAME}`);
    await expect(page.getByText("Copied.")).toBeAttached();
    await press(page, "Close");
    await press(page, "Edit Gym");
    await field(page, "Opening hours").press("ControlOrMeta+V");
    await expect(field(page, "Opening hours")).toHaveValue(html);
    await confirm(page, "Cancel");

    await press(page, "More");
    await press(page, "中文");
    await press(page, "关闭");
    await press(page, "Gym的公开链接");
    await expect(field(page, "网页")).toHaveValue(/\/gym\/page\?lang=zh$/);
    await inspect(page, "public links", "空闲、繁忙或已满");
  });
});
