import { WEEKDAY_IDS } from "../src/time/days";
import { card, confirm, expect, field, press, row, test } from "./harness/fixtures";
import { inspect, MARKUP } from "./harness/inspect";
import { PLAIN_ADDRESS } from "./harness/server";
import { SMALL_PHONE } from "./harness/timetable";

const LESSON = { group: "3b", zone_id: "lab", days: WEEKDAY_IDS, start: "09:00", end: "09:45" };

test.use({ viewport: SMALL_PHONE });

test("the first key locks the server, signs this browser in, and stays on the screen", async ({
  page,
  otherPhone,
  school,
}) => {
  test.skip(Boolean(PLAIN_ADDRESS), "Beyond loopback, a server is never open.");
  await page.goto(school.page("setup?tab=keys"));
  await inspect(page, "an open server", "This server has no keys");
  await press(page, "Add the first key");
  await field(page, "Name").fill("head");
  await press(page, "Add it and lock the server");
  await expect(page.locator(".row", { hasText: "head" })).toContainText(
    "Administrator · All sites · your key",
  );
  await inspect(page, "the secret", "The server is locked now.");
  const secret = await field(page, "Key").inputValue();
  await confirm(page, "Done");
  await page.reload();
  await expect(page.getByRole("button", { name: "Revoke head" })).toBeDisabled();

  await otherPhone.goto(school.url);
  await field(otherPhone, "Key").fill(secret);
  await press(otherPhone, "Sign in");
  await expect(otherPhone.getByText("Hill School").first()).toBeVisible();
});

test("keys are added, invited and revoked, and the timetable's teachers are offered theirs", async ({
  page,
  otherPhone,
  school,
}) => {
  await school.patch({
    classes: {
      maths: { ...LESSON, teacher: "weber", substitute: { teacher: MARKUP } },
      art: { ...LESSON, teacher: "okafor" },
      latin: { ...LESSON, teacher: "retired", until: "2020-01-01" },
    },
  });
  await school.admit(page, "head", "admin");
  await page.goto(school.page("setup?tab=keys"));
  await press(page, "Add a key");
  await page.getByLabel("Counts only").check();
  await field(page, "Name").fill("foyer");
  await inspect(page, "a new key", "For signs and screens.");
  await press(page, "Add");
  const headers = { Authorization: `Bearer ${await field(page, "Key").inputValue()}` };
  expect(await (await fetch(`${school.url}/v1/session`, { headers })).json()).toMatchObject({
    name: "foyer",
    role: "counts",
    site_id: "default",
  });
  await confirm(page, "Done");

  await expect(page.getByText("3 teachers in the timetable have no key.")).toBeVisible();
  await press(page, "Add their keys");
  await field(page, "okafor").uncheck();
  await confirm(page, "Add");
  await expect(page.getByText("1 teacher in the timetable has no key.")).toBeVisible();
  await expect(row(page, "weber")).toContainText("Teacher · Hill School");
  await inspect(page, "the keys");

  await press(page, "Invite weber");
  await expect(page.getByRole("img", { name: "The sign-in link, as a QR code" })).toBeVisible();
  await inspect(page, "an invitation", "It signs one device in");
  const link = await field(page, "Sign-in link").inputValue();
  expect(link).toContain(`${school.url}/#signin=`);
  await confirm(page, "Close");
  await otherPhone.goto(link);
  await expect(otherPhone.getByText("Signed in as weber.")).toBeVisible();

  await press(page, "Revoke weber");
  await confirm(page, "Revoke");
  await expect(otherPhone.getByText("its key was revoked")).toBeVisible();
  await page.getByText("Revoked keys").click();
  await expect(row(card(page, "Keys"), "weber")).toContainText("revoked");
  await page.goto(school.page("setup?tab=audit"));
  await expect(row(page, "head made a sign-in link for the key “weber”")).toBeVisible();
});

test.describe(() => {
  test.use({ locale: "zh-CN", colorScheme: "dark" });

  test("an administrator of one site adds and invites a teacher in Chinese", async ({ page, school }) => {
    school.addKey("校长", "admin", "default");
    await page.goto(school.invite("校长"));
    await expect(page.getByText("已以“校长”的身份登录。")).toBeVisible();
    await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
    await page.goto(school.page("setup?tab=keys"));
    await press(page, "添加密钥");
    await expect(field(page, "场所")).toHaveCount(0);
    await field(page, "名称").fill("王老师");
    await press(page, "添加");
    await inspect(page, "the secret", "密钥只显示这一次。");
    await confirm(page, "完成");
    await expect(row(page, "王老师")).toContainText("教师 · Hill School");
    await press(page, "邀请王老师");
    await inspect(page, "an invitation", "请扫码");
  });
});
