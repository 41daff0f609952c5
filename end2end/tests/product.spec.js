// The template product, as its users meet it.

import { readFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "../support/fixtures.js";
import { holdWasm } from "../support/page.js";

const QUESTION = "Revenue by region in 2026";
const LOST_SERVER = /WebSocket connection|Failed to load resource/;
/** An answer that lasts for minutes, for tests that cut it short. */
const ENDLESS = { productEnv: { ANALYST_PACE: "3000" } };

const transcript = (page) => page.locator("agui-slot");
const summary = (page) => page.locator('[slot-name="sales:summary:main"]');
const details = (page) => page.locator('[slot-name="sales:details:main"]');
const answer = (page) => transcript(page).locator('[data-format="text/markdown"]').last();
const box = (page) => page.getByRole("textbox");
const button = (page, name) => page.getByRole("button", { name, exact: true });
const live = (page) => expect(page.locator("header[data-live]")).toBeVisible();

const texts = (page) =>
  Promise.all([transcript, summary, details].map((slot) => slot(page).textContent()));

async function open(page, url) {
  await page.goto(url);
  await live(page);
  return page;
}

async function ask(page, question = QUESTION) {
  await box(page).fill(question);
  await box(page).press("Enter");
  await expect(page.locator(".agui-prompt").last()).toHaveText(question);
}

async function finished(page) {
  await expect(answer(page)).toHaveAttribute("data-state", "done", { timeout: 40_000 });
  await expect(page.locator('.agui-block[data-state="open"]')).toHaveCount(0);
  await expect(button(page, "Stop")).toBeHidden();
}

test.use({ productEnv: { ANALYST_PACE: "5" } });

test("an answer fills the transcript, the summary and the details", async ({ page, product }) => {
  await open(page, product.origin);
  await expect(page.getByText("Rule-based · generated data")).toBeVisible();
  await button(page, QUESTION).click();
  await finished(page);

  await expect(transcript(page).locator('.agui-tool[data-status="done"]')).toHaveCount(2);
  const total = await summary(page).locator("h3").textContent();
  await expect(answer(page)).toContainText(`Revenue for 2026 came to ${total}`);
  const cells = await details(page).locator("td:nth-child(2)").allTextContents();
  const sum = cells.reduce((sum, cell) => sum + Number(cell.replace(/\D/g, "")), 0);
  expect([cells.length, `$${(sum / 1e6).toFixed(2)}M`]).toEqual([5, total]);
  await expect(details(page).locator("math")).toBeVisible();

  await ask(page, "And in the North?");
  await expect(summary(page)).toContainText("Revenue · 2026 (North)");
  await expect(summary(page).locator("h3")).toHaveCount(1);
  await expect(box(page)).toBeEmpty();
});

test("a question that is not understood says so, and stays text", async ({ page, product }) => {
  await open(page, product.origin);
  await ask(page, "**weather** <b>tomorrow</b>");
  await expect(answer(page)).toContainText("I did not understand that.");
  await expect(transcript(page)).toContainText("could not use: “weather”, “b”, “tomorrow”");
});

test("each question in the manual is understood in full", async ({ page, product }) => {
  const manual = readFileSync(new URL("../../docs/leptos.md", import.meta.url), "utf8");
  const rows = manual.split("| It reads |")[1].split("\n\n")[0].split("\n").slice(2);
  const questions = rows.flatMap((row) => row.split("|")[2].trim().split("; "));
  expect(questions.length).toBeGreaterThan(5);
  await open(page, product.origin);
  for (const [at, question] of questions.entries()) {
    await ask(page, question);
    await expect(transcript(page).locator(".agui-markdown")).toHaveCount(at + 1);
    await finished(page);
    await expect(answer(page)).toContainText(/came to|为[\d,]/);
  }
  await expect(transcript(page).locator('[data-format="text/plain"]')).toHaveCount(0);
});

test.describe("while an answer streams", () => {
  test.use({ productEnv: { ANALYST_PACE: "250" } });

  test("a reload and a second tab lose and double nothing", async ({ page, product, context }) => {
    const unbroken = await open(await context.newPage(), `${product.origin}/new`);
    await open(page, product.origin);
    await ask(unbroken);
    const release = await holdWasm(page);
    await ask(page);
    await expect(answer(page)).toContainText("Revenue for 2026");

    await page.reload({ waitUntil: "commit" });
    await expect(answer(page)).toContainText("Revenue for 2026");
    await expect(answer(page)).toHaveAttribute("data-state", "open");
    await expect(button(page, "Stop")).toBeVisible();
    const served = await page.locator(".agui-block, agui-slot p").elementHandles();
    expect(served.length).toBeGreaterThan(5);
    release();
    const second = await open(await context.newPage(), product.origin);

    for (const tab of [unbroken, page, second]) await finished(tab);
    expect(await texts(page)).toEqual(await texts(unbroken));
    expect(await texts(second)).toEqual(await texts(unbroken));
    const kept = served.map((node) => node.evaluate((it) => it.isConnected));
    expect(await Promise.all(kept)).not.toContain(false);
  });
});

test.describe("in mid-answer", () => {
  test.use(ENDLESS);

  const stoppers = {
    "the same tab": async (page) => page,
    "a second tab": async (page) => open(await page.context().newPage(), page.url()),
    "a reloaded tab": (page) => open(page, page.url()),
  };
  for (const [name, find] of Object.entries(stoppers)) {
    test(`Stop works from ${name}, and keeps the text so far`, async ({ page, product }) => {
      await open(page, product.origin);
      await ask(page);
      await expect(answer(page)).toContainText("Revenue");
      const stopper = await find(page);
      await button(stopper, "Stop").click();

      for (const tab of [page, stopper]) {
        await expect(answer(tab)).toHaveAttribute("data-state", "stopped");
        await expect(answer(tab)).toContainText("Revenue");
        await expect(button(tab, "Retry")).toBeVisible();
        await expect(button(tab, "Stop")).toBeHidden();
      }
    });
  }

  test("a server that dies leaves an answer to retry", async ({ page, product, problems }) => {
    problems.expect(LOST_SERVER);
    await open(page, product.origin);
    await ask(page);
    await expect(answer(page)).toContainText("Revenue");
    await product.restart();

    await expect(transcript(page)).toContainText("The answer was interrupted.");
    await expect(button(page, "Stop")).toBeHidden();
    await button(page, "Retry").click();
    await expect(transcript(page).locator('[data-format="text/markdown"]')).toHaveCount(2);
    await expect(answer(page)).toContainText("Revenue for");
    await expect(button(page, "Stop")).toBeVisible();
  });
});

test("the conversation outlasts a restart", async ({ page, product, problems }) => {
  problems.expect(LOST_SERVER);
  await open(page, product.origin);
  await ask(page, "Profit by month in 2025");
  await finished(page);
  const before = await texts(page);
  await product.restart();

  await open(page, product.origin);
  expect(await texts(page)).toEqual(before);
  await ask(page, "and in the West?");
  await expect(summary(page)).toContainText("Profit · 2025 (West)");
});

test("an outage is not reported as a message that was not sent", async ({
  page,
  product,
  problems,
}) => {
  problems.expect(LOST_SERVER);
  await open(page, product.origin);
  await page.evaluate(() => addEventListener("agui-error", (it) => (window.fault = it.detail)));
  await product.stop();
  await page.waitForFunction(() => window.fault);
  await product.start();
  await live(page);
  await expect(page.getByRole("alert")).toBeEmpty();
});

test("a question that is refused is given back", async ({ page, product, context, problems }) => {
  problems.expect(/Failed to load resource.*agui\/input/);
  await open(page, product.origin);
  const cookies = await context.cookies();
  await context.clearCookies();
  await box(page).fill(QUESTION);
  await button(page, "Send").click();
  await expect(page.getByRole("alert")).toContainText("Not sent");
  await expect(box(page)).toHaveValue(QUESTION);

  await context.addCookies(cookies);
  await button(page, "Send").click();
  await finished(page);
  await expect(page.getByRole("alert")).toBeEmpty();
  await expect(page.locator(".agui-prompt")).toHaveCount(1);
});

test.describe("with JavaScript off", () => {
  test.use({ javaScriptEnabled: false, viewport: { width: 1000, height: 500 } });

  test("a person asks, and finds the newest answer in view", async ({ page, product }) => {
    await page.goto(`${product.origin}/new`);
    await button(page, QUESTION).click();
    await finished(page);
    await box(page).fill("Top 3 categories by profit in Q4");
    await button(page, "Send").click();
    await expect(summary(page)).toContainText("Profit · Q4 2026");
    await finished(page);

    await expect(answer(page).locator("li")).toHaveCount(3);
    await expect(answer(page).locator("p").last()).toBeInViewport({ ratio: 1 });
    await expect(page.locator(".agui-prompt").first()).not.toBeInViewport();
    await expect(page.locator("meta[http-equiv=refresh]")).toHaveCount(0);
  });
});

test("the newest answer stays in view across hydration", async ({ page, product }) => {
  await page.setViewportSize({ width: 1000, height: 400 });
  await open(page, product.origin);
  await ask(page);
  await finished(page);
  const end = answer(page).locator("p").last();
  await expect(end).toBeInViewport();

  const release = await holdWasm(page);
  await page.reload({ waitUntil: "commit" });
  await expect(end).toBeInViewport();
  release();
  await live(page);
  await expect(end).toBeInViewport();
  await expect(page.locator(".agui-prompt")).not.toBeInViewport();
});

test.describe("in Chinese", () => {
  test.use({ locale: "zh-CN" });

  test("the page and the answer are Chinese", async ({ page, product }) => {
    await open(page, product.origin);
    await expect(page).toHaveTitle("销售分析师");
    await ask(page, "２０２６年６月销售额为什么下滑？");
    await finished(page);
    await expect(answer(page)).toContainText("对总量影响最大的是华南");
    await expect(answer(page)).not.toContainText("*");
  });

  test("Enter that confirms a candidate sends nothing", async ({ page, product, context }) => {
    await open(page, product.origin);
    const keyboard = await context.newCDPSession(page);
    await box(page).focus();
    await keyboard.send("Input.imeSetComposition", {
      text: "li",
      selectionStart: 2,
      selectionEnd: 2,
    });
    await keyboard.send("Input.dispatchKeyEvent", {
      type: "rawKeyDown",
      key: "Enter",
      windowsVirtualKeyCode: 229,
    });
    await page.keyboard.insertText("利润");
    await expect(box(page)).toHaveValue("利润");

    await button(page, "发送").click();
    await finished(page);
    await expect(page.locator(".agui-prompt")).toHaveText(["利润"]);
  });
});

test("text typed before hydration is kept", async ({ page, product }) => {
  const release = await holdWasm(page);
  await page.goto(product.origin, { waitUntil: "commit" });
  await box(page).pressSequentially("Orders by");
  release();
  await live(page);
  await page.keyboard.type(" channel");
  await page.keyboard.press("Enter");
  await expect(page.locator(".agui-prompt")).toHaveText("Orders by channel");
});

test("other visitors and new conversations start empty", async ({ page, product, playwright }) => {
  await open(page, product.origin);
  await ask(page, "Margin by channel");
  await finished(page);
  const stream = await page.locator("[name=stream]").first().inputValue();

  const visitor = await playwright.request.newContext({ baseURL: product.origin });
  const html = await (await visitor.get("/")).text();
  expect(html).toContain("What would you like to know?");
  expect(html).not.toContain("Margin by channel");
  expect([401, 403, 404]).toContain((await visitor.get(`/agui/watch?stream=${stream}`)).status());
  await visitor.dispose();

  await page.getByRole("link", { name: "New conversation" }).click();
  await expect(button(page, QUESTION)).toBeVisible();
  await page.goBack();
  await expect(page.locator(".agui-prompt")).toHaveText("Margin by channel");
});

test("the page is compressed, and runs only what has its nonce", async ({ page, product }) => {
  const nonces = new Set();
  for (const load of [() => page.goto(product.origin), () => page.reload()]) {
    const headers = await (await load()).allHeaders();
    await live(page);
    const policy = headers["content-security-policy"];
    const [, nonce] = /script-src 'nonce-([\w-]{22})' 'wasm-unsafe-eval';/.exec(policy);
    expect(policy).toContain(`style-src 'nonce-${nonce}';`);
    expect(policy).toMatch(/default-src 'none'.*form-action 'self'.*frame-ancestors 'none'/);
    expect(headers["content-encoding"]).toMatch(/^(br|gzip)$/);
    nonces.add(nonce);
  }
  expect(nonces.size).toBe(2);
});

for (const [device, colorScheme, viewport] of [
  ["a desktop", "light", { width: 1280, height: 800 }],
  ["a phone", "dark", { width: 360, height: 700 }],
]) {
  test.describe(`on ${device}, in ${colorScheme} colours`, () => {
    test.use({ colorScheme, viewport });

    test("the page fits, and axe finds no violation", async ({ page, product }) => {
      const check = async () => {
        expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
        const width = await page.evaluate(() => document.documentElement.scrollWidth);
        expect(width).toBe(viewport.width);
      };
      await open(page, product.origin);
      await check();
      await ask(page);
      await finished(page);
      await check();
      if (device === "a phone") await page.getByRole("radio", { name: "Report" }).check();
      await expect(details(page).getByRole("table")).toBeVisible();
      await check();
    });
  });
}
