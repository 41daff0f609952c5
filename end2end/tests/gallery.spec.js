// The template's gallery, and the chart and the orders beside the analyst's answer.

import { randomUUID } from "node:crypto";
import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "../support/fixtures.js";
import { holdWasm } from "../support/page.js";

const SECRET = randomUUID();

const button = (scope, name) => scope.getByRole("button", { name, exact: true });
const echo = (page, name) => page.locator(`#${name} .echo`);

async function openGallery(page, product) {
  await page.goto(`${product.origin}/gallery`);
  await page.waitForFunction(() => customElements.get("agui-slot"));
}

test.use({ productEnv: { ANALYST_PACE: "5", AGUI_TOKEN: SECRET } });

test("the gallery has every built-in component, and hydrates them", async ({ page, product }) => {
  await page.goto(product.origin);
  await expect(page.locator("header[data-live]")).toBeVisible();
  const release = await holdWasm(page);
  await page.getByRole("link", { name: "Gallery" }).click({ noWaitAfter: true });
  await expect(page.locator("#a2ui-layout pre")).toBeAttached();
  const headers = { authorization: `Bearer ${SECRET}` };
  const catalog = await (await fetch(`${product.origin}/agui/catalog`, { headers })).json();
  const names = catalog.components.map(({ name }) => name).filter((it) => it !== "range-summary");
  expect(names).toHaveLength(12);
  for (const name of names) {
    await expect(page.locator(`#${name} [data-component=${name}]`).first()).toBeVisible();
    await expect(page.locator(`#${name} pre`)).toContainText(`"componentType": "${name}"`);
  }
  const served = await page.locator(".agui-marks, .agui-block button").elementHandles();
  release();
  await page.waitForFunction(() => customElements.get("agui-slot"));
  await page.locator("#line-chart").getByRole("slider").press("Enter");
  await expect(echo(page, "line-chart")).toContainText('point-click {"index":0,"x":"Mon"');
  const kept = served.map((node) => node.evaluate((it) => it.isConnected));
  expect(await Promise.all(kept)).not.toContain(false);
});

for (const [device, colorScheme, viewport] of [
  ["a desktop", "light", { width: 1280, height: 800 }],
  ["a phone", "dark", { width: 360, height: 700 }],
]) {
  test(`on ${device}, in ${colorScheme} colours, axe finds no violation`, async ({
    page,
    product,
  }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    await openGallery(page, product);
    await page.getByRole("checkbox", { name: "Select A-8" }).click();
    await button(page, "Pause").click();
    await expect(button(page, "Resume")).toBeVisible();
    await page.locator("#bar-chart").getByRole("slider").press("Shift+ArrowRight");
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width);
  });
}

test("a range on the analyst's chart narrows it in place", async ({ page, product }) => {
  await page.setViewportSize({ width: 1280, height: 1100 });
  await page.goto(product.origin);
  await expect(page.locator("header[data-live]")).toBeVisible();
  await button(page, "Revenue by region in 2026").click();
  const [total, count] = [".range-summary strong", ".agui-table-foot p"].map((it) =>
    page.locator(it),
  );
  await expect(total).toHaveText(await page.locator(".report h3").first().textContent());
  await expect(count).toHaveText(/^1–5 of \d\d,\d{3}$/);
  const whole = [await total.textContent(), await count.textContent()];
  const nodes = await page
    .locator(".agui-chart, .agui-data-table, .range-summary")
    .elementHandles();

  const { x, y, width } = await page.getByRole("slider").boundingBox();
  await page.mouse.move(x + (width * 4) / 11, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + (width * 6) / 11, y + 20, { steps: 3 });
  await page.mouse.up();
  await expect(page.locator(".range-summary")).toContainText("2026-05-01 – 2026-07-31");
  await expect(page.getByRole("slider")).toHaveAttribute("aria-valuemax", "92");
  await expect(page.locator(".agui-data-table td").first()).toHaveText("2026-05-01");
  await button(page, "Last page").click();
  await expect(page.locator(".agui-data-table td").first()).toHaveText("2026-07-31");
  for (const node of nodes) expect(await node.evaluate((it) => it.isConnected)).toBe(true);

  await button(page, "Show all").click();
  await expect(total).toHaveText(whole[0]);
  await expect(count).toHaveText(whole[1]);
});

test.describe("while the analyst works", () => {
  test.use({ productEnv: { ANALYST_PACE: "400" } });

  test("skeletons hold the places of its chart and its orders", async ({ page, product }) => {
    await page.goto(product.origin);
    await expect(page.locator("header[data-live]")).toBeVisible();
    const panel = page.locator('[slot-name="sales:explorer:main"]');
    await button(page, "Show the monthly revenue trend").click();
    await expect(panel.locator(".agui-skeleton")).toHaveCount(3);
    const { height } = await panel.boundingBox();
    await expect(panel.locator(".agui-table-foot")).toContainText(/of 1\d\d,\d{3}/);
    expect((await panel.boundingBox()).height).toBeCloseTo(height, 0);
  });
});

test.describe("with JavaScript off", () => {
  test.use({ javaScriptEnabled: false });

  test("the gallery's buttons and inputs work", async ({ page, product }) => {
    await page.goto(`${product.origin}/gallery`);
    const table = page.locator("#data-table");
    await button(table, "Amount").click();
    await button(table, "Next page").click();
    await table.getByRole("checkbox", { name: "Select A-8" }).click();
    await expect(echo(page, "data-table")).toHaveText('selection-change {"selected":["A-8"]}');
    await expect(table).toContainText("5–6 of 6 · 1 selected");
    await expect(table.getByRole("table")).toBeInViewport();

    await page.getByLabel("Region").selectOption("South");
    await page.getByLabel("Search").fill("茶");
    await button(page, "Apply").click();
    await expect(echo(page, "filter-bar")).toContainText(
      '"region":"South","since":"2026-03-01","text":"茶"',
    );
    await expect(page.getByLabel("Search")).toHaveValue("茶");

    await button(page, "Export the report").click();
    await expect(echo(page, "action-button")).toHaveText('click {"format":"csv"}');
    await button(page, "Pause").click();
    await expect(button(page, "Resume")).toBeVisible();
    await page.getByLabel("Name").fill("李");
    await button(page, "Book a table").click();
    await expect(echo(page, "a2ui-inputs")).toContainText('"context":{"name":"李","guests":2}');
    await page.getByLabel("Email").fill("li@example.com");
    await button(page, "Submit").click();
    await expect(echo(page, "form")).toContainText('"email":"li@example.com"');
    await button(page, "Dismiss").click();
    await expect(page.locator(".agui-bulletin")).toHaveCount(1);
  });

  test("the analyst's orders are sorted and paged", async ({ page, product }) => {
    await page.goto(product.origin);
    await button(page, "Revenue by region in 2026").click();
    await expect(page.locator(".agui-data-table td").first()).toHaveText("2026-01-01");
    await expect(page.locator("meta[http-equiv=refresh]")).toHaveCount(0);
    await button(page, "Date").click();
    await button(page, "Date").click();
    await button(page, "Next page").click();
    await expect(page.locator(".agui-table-foot")).toContainText("6–10 of");
    await expect(page.locator(".agui-data-table td").first()).toHaveText("2026-12-31");
  });
});
