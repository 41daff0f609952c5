// The built-in components, on a plain page under a strict CSP.

import { readFileSync } from "node:fs";
import { append, data, expect, test } from "../support/fixtures.js";

const SLOT = "chat:panel:main";
const PANEL = `<agui-slot name="${SLOT}"></agui-slot>`;
const MARKUP = '"></svg><img src=x onerror=alert(1)>';

const component = (action, componentId, componentType, props, options) =>
  data({
    kind: "agui",
    action,
    componentId,
    componentType,
    props,
    options: { slot: SLOT, ...options },
  });
const mount = (type, props, onActions) => component("mount", type, type, props, { onActions });
const update = (type, props) => component("update", type, type, props);

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May"].map((month, at) => ({ month, sales: at * 10 }));
const chart = mount("line-chart", { title: "Sales", data: MONTHS }, [
  "range-change",
  "point-click",
]);
const numbered = (length) => Array.from({ length }, (_, id) => ({ id, size: (id * 7919) % 1000 }));
const button = (page, name) => page.getByRole("button", { name, exact: true });

/** The actions that the agent has heard, once there are `count`. */
const heard = async (stream, count) =>
  (await stream.events(count)).map(({ name, data }) => [name, data]);

/** The point at a fraction of the plot's width. */
async function across(page, fraction) {
  const { x, y, width, height } = await page.getByRole("slider").boundingBox();
  return { x: x + width * fraction, y: y + height / 2 };
}

test("each example in the manual is accepted and shows", async ({ page, stream, show }) => {
  const manual = readFileSync(new URL("../../docs/components.md", import.meta.url), "utf8");
  const examples = [...manual.matchAll(/```json\n(.*?)```/gs)].map(([, json]) => JSON.parse(json));
  const receipt = await stream.push(...examples.map((it) => mount(it.componentType, it.props)));
  expect(receipt.errors).toBeUndefined();
  await show(PANEL);
  await expect(page.locator(".agui-component")).toHaveCount(9);
  await expect(page.locator(".agui-unavailable")).toHaveCount(0);
});

test("a mouse reads, clicks and selects on a chart", async ({ page, stream, show }) => {
  await stream.push(chart);
  await show(PANEL);
  const [start, end] = [await across(page, 0.26), await across(page, 0.74)];
  await page.mouse.move(start.x, start.y);
  await expect(page.locator(".agui-tip")).toHaveText("Febsales10");
  await page.mouse.click(start.x, start.y);
  await page.mouse.down();
  await page.mouse.move(end.x, end.y + 300, { steps: 3 });
  await page.mouse.up();
  await expect(page.getByText("Feb – Apr")).toBeVisible();
  await button(page, "Clear the selection").click();
  await expect(page.getByRole("slider")).toBeFocused();

  expect(await heard(stream, 3)).toEqual([
    ["point-click", { index: 1, x: "Feb", row: MONTHS[1] }],
    ["range-change", { from: "Feb", to: "Apr", fromIndex: 1, toIndex: 3 }],
    ["range-change", { from: null, to: null, fromIndex: null, toIndex: null }],
  ]);
});

test("a keyboard does the same, and an update keeps its focus", async ({ page, stream, show }) => {
  await stream.push(chart);
  await show(PANEL);
  const plot = page.getByRole("slider", { name: "Sales" });
  await expect(plot).toBeVisible();
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowRight");
  await expect(plot).toHaveAttribute("aria-valuetext", "Feb: sales 10");
  await stream.push(update("line-chart", { format: { prefix: "$" } }));
  await expect(plot).toHaveAttribute("aria-valuetext", "Feb: sales $10");
  await page.keyboard.press("Shift+End");
  await page.keyboard.press("Enter");

  const range = { from: "Feb", to: "May", fromIndex: 1, toIndex: 4 };
  expect(await heard(stream, 1)).toEqual([["range-change", range]]);
  await expect(page.getByRole("row", { name: "Mar $20" })).toBeAttached();
  await page.reload();
  await expect(page.getByText("Feb – May")).toBeVisible();
});

test("a click on a pie finds its slice", async ({ page, stream, show }) => {
  await stream.push(mount("pie-chart", { data: MONTHS }, ["point-click"]));
  await show(PANEL);
  const ring = page.locator(".agui-pie > svg");
  const { width, height } = await ring.boundingBox();
  await ring.click({ position: { x: width * 0.88, y: height / 2 } });
  await button(page, "May 40 40%").press("Enter");
  expect((await heard(stream, 2)).map(([, { x }]) => x)).toEqual(["Mar", "May"]);
});

test.describe("on a phone", () => {
  test.use({ hasTouch: true, viewport: { width: 320, height: 640 } });

  test("a finger reads a point and selects a range", async ({ page, stream, show, context }) => {
    await stream.push(chart);
    await show(PANEL);
    const middle = await across(page, 0.5);
    await page.touchscreen.tap(middle.x, middle.y);
    await expect(page.locator(".agui-tip")).toBeVisible();

    const screen = await context.newCDPSession(page);
    const touch = (type, ...touchPoints) =>
      screen.send("Input.dispatchTouchEvent", { type, touchPoints });
    await touch("touchStart", await across(page, 0.25));
    await touch("touchMove", middle);
    await touch("touchMove", await across(page, 0.99));
    await touch("touchEnd");
    const [tap, drag] = await heard(stream, 2);
    expect([tap[1].x, drag[1].from, drag[1].to]).toEqual(["Mar", "Feb", "May"]);
  });

  test("labels never collide or leave their chart", async ({ page, stream, show }) => {
    const labels = {
      "bar-chart": ["Electronics", "Home", "Apparel", "Outdoor", "Beauty", "Marketplace"],
      "line-chart": Array.from({ length: 24 }, (_, at) => `2026年第${at + 1}周`),
      "area-chart": Array.from({ length: 999 }, (_, at) => at * 1001),
    };
    const charts = Object.entries(labels);
    await stream.push(
      ...charts.map(([type, xs]) => mount(type, { data: xs.map((x) => ({ x, y: 1 })) })),
    );
    await show(PANEL, { css: "body { font-family: system-ui }" });
    await expect(page.locator("figure")).toHaveCount(3);
    for (const width of [320, 400, 560, 900]) {
      await page.setViewportSize({ width, height: 640 });
      for (const figure of await page.locator("figure").all()) {
        const boxes = await figure
          .locator("text:visible")
          .evaluateAll((all) => all.map((it) => it.getBoundingClientRect().toJSON()));
        expect(boxes.length).toBeGreaterThan(1);
        for (const [at, box] of boxes.entries()) {
          const before = boxes.slice(0, at).findLast((other) => other.top === box.top);
          expect(box.left).toBeGreaterThan(before?.right ?? 8);
          expect(box.right).toBeLessThan(width - 8);
        }
      }
    }
  });
});

test("what replaces a skeleton moves nothing", async ({ page, stream, show }) => {
  const examples = Object.entries({
    "line-chart": [{}, { title: "Sales", data: MONTHS }],
    "pie-chart": [{}, { data: MONTHS }],
    "data-table": [
      { title: "Sizes", pageSize: 3 },
      { rows: numbered(7), selection: "single" },
    ],
    stat: [{}, { label: "Orders", value: 12, change: 3 }],
    "action-button": [{}, { label: "Go" }],
    "filter-bar": [{}, { filters: [{ key: "q", label: "Search" }] }],
  });
  const loading = ([type, [props]]) => component("mount", type, type, props, { loading: true });
  await show(PANEL);
  await stream.push(...examples.map(loading), append(SLOT, "The end"));
  await expect(page.getByText("The end")).toBeVisible();
  const tops = () =>
    page
      .locator(".agui-block")
      .evaluateAll((all) => all.map((it) => Math.round(it.getBoundingClientRect().top)));
  await expect(page.locator(".agui-skeleton")).toHaveCount(examples.length);
  const before = await tops();

  await stream.push(...examples.map(([type, [, props]]) => update(type, props)));
  await expect(page.locator(".agui-skeleton, .agui-unavailable")).toHaveCount(0);
  expect(await tops()).toEqual(before);
});

test("a keyboard sorts, pages and selects in a table", async ({ page, stream, show }) => {
  const props = { rows: numbered(25), selection: "multiple", rowKey: "id" };
  await stream.push(mount("data-table", props, ["selection-change"]));
  await show(PANEL);
  await button(page, "id").press("Enter");
  await page.keyboard.press("Enter");
  await expect(page.locator("th[aria-sort=descending]")).toHaveText("id");
  await page.getByRole("checkbox", { name: "Select 24" }).press("Space");

  const place = await button(page, "Next page").boundingBox();
  await button(page, "Next page").focus();
  for (let presses = 0; presses < 3; presses++) await page.keyboard.press("Enter");
  await expect(page.getByText("21–25 of 25 · 1 selected")).toBeVisible();
  await expect(button(page, "Next page")).toBeFocused();
  expect(await button(page, "Next page").boundingBox()).toEqual(place);
  await page.getByRole("checkbox", { name: "Select this page" }).press("Space");
  const selections = (await heard(stream, 2)).map(([, { selected }]) => selected);
  expect(selections).toEqual([[24], [24, 4, 3, 2, 1, 0]]);
});

test("a hundred thousand rows and points make a small page", async ({ page, stream, show }) => {
  test.slow();
  const rows = numbered(100_000);
  await stream.push(mount("data-table", { rows }));
  await stream.push(mount("line-chart", { data: rows }));
  await show(PANEL);
  await button(page, "size").click({ timeout: 60_000 });
  await button(page, "Last page").click();
  await expect(page.locator(".agui-data-table td").last()).toHaveText("999");
  await page.getByRole("slider").press("End");
  await expect(page.getByRole("slider")).toHaveAttribute("aria-valuetext", "99999: size 81");
  expect(await page.locator("agui-slot *").count()).toBeLessThan(600);
});

test("typing in a filter outlasts an update, and Enter applies it", async ({
  page,
  stream,
  show,
}) => {
  const filters = (label) => ({ filters: [{ key: "q", label }] });
  await stream.push(mount("filter-bar", filters("Find"), ["filter-change"]));
  await show(PANEL);
  await page.getByLabel("Find").pressSequentially("绿");
  await stream.push(update("filter-bar", filters("Search")));
  await expect(page.getByLabel("Search")).toBeFocused();
  await page.keyboard.type("茶\n");
  expect(await heard(stream, 1)).toEqual([["filter-change", { values: { q: "绿茶" } }]]);
});

test("a slow double click reaches the agent once", async ({ page, stream, show }) => {
  const task = mount("task-card", { title: "Import", status: "running" }, ["pause"]);
  await stream.push(mount("action-button", { label: "Pay" }, ["click"]), task);
  await show(PANEL);
  await button(page, "Pay").click();
  await heard(stream, 1);
  await expect(page.locator("[data-pending]")).toHaveCount(0);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button(page, "Pause").click();
  expect((await heard(stream, 2)).map(([name]) => name)).toEqual(["click", "pause"]);
});

test("a task that is told to skip a status stays as it was", async ({ page, stream, show }) => {
  await stream.push(mount("task-card", { title: "Import", status: "pending" }));
  await show(PANEL);
  const { errors } = await stream.push(update("task-card", { status: "completed" }));
  expect(errors[0].message).toContain("it can become `running` or `failed`");
  const unseen = update("task-card", { status: "completed" });
  unseen.payload.options = { loading: true };
  expect((await stream.push(unseen)).errors).toEqual(errors);
  await stream.push(update("task-card", { description: "Still waiting" }));
  await expect(page.locator(".agui-task-card")).toHaveText("ImportPendingStill waiting");
});

test.describe("in Shanghai", () => {
  test.use({ timezoneId: "Asia/Shanghai" });

  test("times are the user's, and labels the page's", async ({ page, stream, show }) => {
    const events = [{ title: "评审", start: "2026-03-09T20:30Z" }];
    await stream.push(mount("schedule", { events }), mount("data-table", { rows: numbered(11) }));
    await show(PANEL, { lang: "zh-CN" });
    await expect(page.locator(".agui-days")).toHaveText(/2026年3月10日\s?星期二04:30评审/);
    await expect(page.getByText("第1–10行，共11行")).toBeVisible();
  });
});

test("markup stays text, and long text stays inside", async ({ page, stream, show }) => {
  await page.setViewportSize({ width: 360, height: 640 });
  const title = MARKUP + "W".repeat(500);
  const rows = [1e308, -1e308].map((value) => ({ [MARKUP]: title, [title]: value }));
  const receipt = await stream.push(
    mount("bar-chart", { title, data: rows }),
    mount("pie-chart", { title, data: rows.slice(0, 1) }),
    mount("data-table", { title, rows }),
    mount("stat", { label: title, value: title, caption: title }),
    mount("action-button", { label: title }),
    mount("filter-bar", { filters: [{ key: title, label: title, options: [{ value: title }] }] }),
    mount("task-card", { title, status: "failed", steps: [{ title }] }),
    mount("notice", { title, category: title, actionLabel: title }),
    mount("schedule", { title, events: [{ title, start: "2026-03-09", location: title }] }),
  );
  expect(receipt.errors).toBeUndefined();
  await show(PANEL);
  await expect(page.locator(".agui-component", { hasText: MARKUP })).toHaveCount(9);
  await expect(page.locator("img")).toHaveCount(0);
  const spilling = (all) =>
    all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.dataset.component);
  expect(await page.locator(".agui-component").evaluateAll(spilling)).toEqual([]);
});
