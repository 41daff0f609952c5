// The analyst asks for a report's settings, and for approval before it saves one.

import { expect, test } from "../support/fixtures.js";
import { expectError, field, submit } from "../support/forms.js";

const saved = (page) => page.locator('[slot-name="sales:saved:main"]');
const button = (page, name) => page.getByRole("button", { name, exact: true });
/** With no script, an answer takes a few refreshes of the page. */
const PATIENT = { timeout: 40_000 };

test.use({ productEnv: { ANALYST_PACE: "1" } });

async function askForReport(page, product, question = "Make a report") {
  await page.goto(product.origin);
  await page.locator("textarea").fill(question);
  await page.locator("form:has(textarea) button").first().click();
}

test("a report is rejected, mended and approved, across restarts", async ({
  page,
  product,
  problems,
}) => {
  test.slow();
  problems.expect(/WebSocket connection|Failed to load resource/);
  await askForReport(page, product);
  await field(page, "Title").fill("North <b>2026</b>");
  await field(page, "North").check();
  await field(page, "Last month").selectOption("Mar 2025");
  await submit(page);
  await expectError(page, "Last month", "Choose the first month or a later one.");

  await product.restart();
  await page.reload();
  await expect(page.locator("header[data-live]")).toBeVisible();
  await field(page, "Last month").selectOption("Mar 2026");
  await submit(page);
  await expect(page.getByRole("group", { name: "Save “North <b>2026</b>”?" })).toBeVisible(PATIENT);
  await expect(saved(page)).not.toContainText("North");

  await product.restart();
  await button(page, "Approve").click();
  await expect(saved(page)).toContainText(/North <b>2026<\/b>.*Q1 2026/, PATIENT);
});

test.describe("in Chinese, with JavaScript off", () => {
  test.use({ javaScriptEnabled: false, locale: "zh-CN" });

  test("the page holds still for the form, and a denial saves nothing", async ({
    page,
    product,
  }) => {
    test.slow();
    await askForReport(page, product, "生成报告");
    await expect(field(page, "标题")).toBeVisible(PATIENT);
    await expect(page.locator("meta[http-equiv=refresh]")).toHaveCount(0);
    await field(page, "标题").fill("年度总结");
    await submit(page);
    await button(page, "拒绝").click();
    await expect(page.getByText("报告未保存。")).toBeVisible(PATIENT);
    await expect(saved(page)).not.toContainText("年度总结");
  });
});
