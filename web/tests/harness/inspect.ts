import { expect, type Page } from "@playwright/test";
import axe from "axe-core";

export const MARKUP = "<img src=x onerror=alert(1)>";

/** Checks that the page shows `expected` as text, fits its screen, and has no serious fault by axe. */
export async function inspect(page: Page, where: string, expected = MARKUP) {
  await expect(page.getByRole("heading", { level: 1 })).toBeAttached();
  await expect(page.getByRole("progressbar")).toHaveCount(0);
  await expect(page.locator("body"), where).toContainText(expected);
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const faults = await page.evaluate(async () => {
    const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({
      resultTypes: ["violations"],
    });
    return [
      ...violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
      ...(document.querySelector("[onerror]") ? ["a name became markup"] : []),
      ...(document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : []),
    ];
  });
  expect.soft(faults, where).toEqual([]);
}
