import { writeFileSync } from "node:fs";
import { examples } from "../support/docs.js";
import { NONCE, data, end, expect, test } from "../support/fixtures.js";
import { pushAndPaint } from "../support/page.js";

const SLOT = "chat:summary:main";
const MANUAL = "docs/catalog.md";
const UNAVAILABLE = "This part cannot be shown.";
const slot = (content = "") => `<agui-slot name="${SLOT}">${content}</agui-slot>`;
const frame = (action, rest) => data({ kind: "agui", action, componentId: "c1", ...rest });
const mount = (componentType, props, options) =>
  frame("mount", { componentType, props, options: { slot: SLOT, ...options } });
const update = (props) => frame("update", { props });

const recordActions = (page) =>
  page.evaluate(() => {
    window.actions = [];
    addEventListener("agui-action", ({ detail }) => window.actions.push(detail));
  });

test("the manual's frames show a skeleton, then a button whose click reaches the agent", async ({
  page,
  show,
  stream,
}) => {
  const [loading, ready] = examples(MANUAL, "jsonl")[0].trim().split("\n").map(JSON.parse);
  await show(slot());
  await stream.push(loading);
  await expect(page.locator("[aria-busy] .agui-skeleton")).toBeVisible();
  await stream.push(ready);
  await page.getByRole("button", { name: "Run again" }).click();
  const [event] = await stream.events(1);
  expect(event).toMatchObject({ type: "event", name: "click", slot: SLOT, blockId: "again" });
});

test("the server's nodes are adopted, and an update keeps the focus", async ({
  page,
  show,
  stream,
}) => {
  await stream.push(mount("action-button", { label: "<b>Go</b>" }));
  const mark = `<script nonce="${NONCE}">window.served = document.querySelector("button")</script>`;
  await show(slot(await stream.html(SLOT)) + mark);
  await recordActions(page);
  await page.getByRole("button", { name: "<b>Go</b>" }).press("Enter");
  await pushAndPaint(page, stream, update({ label: "继续" }));

  await expect(page.getByRole("button", { name: "继续" })).toBeFocused();
  expect(await page.evaluate(() => document.activeElement === window.served)).toBe(true);
  expect(await page.evaluate(() => window.actions)).toMatchObject([{ name: "click" }]);
  await page.evaluate(() => window.connection.prompt("Next"));
  expect(await stream.events(1), "the click was not asked for").toMatchObject([{ type: "prompt" }]);
});

test("a refused component is a quiet placeholder, and the agent learns why", async ({
  page,
  show,
  stream,
}) => {
  await show(slot());
  const { errors } = await stream.push(mount("action-button", { label: 7 }));
  expect(errors).toMatchObject([{ line: 1, field: "props/label" }]);
  await expect(page.locator("agui-slot")).toHaveText(UNAVAILABLE);
  expect(await stream.events(1)).toMatchObject([{ type: "error", field: "props/label" }]);

  const stray = await stream.push(mount("action-button", { label: "Go" }, { onActions: ["tap"] }));
  expect(stray.errors[0].message).toContain("has no action `tap`; it has: click");
  await stream.push(mount("action-button", { label: "Go" }));
  await expect(page.getByRole("button", { name: "Go" })).toBeVisible();
});

test("a skeleton does not outlive its writer", async ({ page, show, stream }) => {
  await show(slot());
  await stream.push(mount("action-button", {}, { loading: true }), end);
  await expect(page.locator("agui-slot")).toHaveText(UNAVAILABLE);
});

test("a page's own component shows once registered, until that is undone", async ({
  page,
  problems,
  show,
  stream,
}) => {
  await show(slot());
  const { errors } = await stream.push(mount("my-note", { text: "One" }));
  expect(errors[0].message).toContain("only on a page that has registered it");
  await expect(page.locator("agui-component[data-missing]")).toBeVisible();

  await page.evaluate(() => {
    window.calls = [];
    window.undo = agui.registerComponent("MyNote", {
      mount(element, { text }) {
        window.calls.push(`mount ${text}`);
        if (text === "Bad") throw new Error("the note broke");
        element.append(text);
      },
      unmount: () => window.calls.push("unmount"),
    });
  });
  await expect(page.locator("agui-slot")).toHaveText("One");
  problems.expect(/the note broke/);
  await stream.push(update({ text: "Bad" }));
  await expect(page.locator("agui-component[data-missing]")).toBeVisible();
  await stream.push(update({ text: "Two" }));
  await expect(page.locator("agui-slot")).toHaveText("Two");
  await page.evaluate(() => window.undo());
  await expect(page.locator("agui-component[data-missing]")).toBeVisible();
  expect(await page.evaluate(() => window.calls.join())).toBe(
    "mount One,unmount,mount Bad,mount Two,unmount",
  );
});

test.describe("with the manual's catalog file", () => {
  test.use({
    gatewayOptions: async ({}, use, testInfo) => {
      const file = testInfo.outputPath("catalog.json");
      writeFileSync(file, "\ufeff" + examples(MANUAL, "json")[0].replaceAll("\n", "\r\n"));
      await use({ args: ["--catalog", file] });
    },
  });

  test("the manual's component is updated in place, and its action goes back", async ({
    page,
    show,
    stream,
  }) => {
    await show(slot());
    await page.evaluate(examples(MANUAL, "js")[0]);
    await stream.push(mount("risk-card", { level: "low" }, { onActions: ["open"] }));
    await page.getByRole("button", { name: "low" }).focus();
    await stream.push(update({ level: "high" }));
    await expect(page.getByRole("button", { name: "high" })).toBeFocused();
    await page.keyboard.press("Enter");
    expect(await stream.events(1)).toMatchObject([{ name: "open", data: { level: "high" } }]);

    await stream.push(frame("unmount"));
    await expect(page.getByRole("button")).toHaveCount(0);
  });

  test("props are checked, other names are refused, and a model is told", async ({
    gateway,
    stream,
  }) => {
    const wrong = await stream.push(mount("risk-card", { level: "dire" }));
    expect(wrong.errors).toMatchObject([{ field: "props/level" }]);
    const unknown = await stream.push(mount("my-note", { text: "Unchecked" }));
    expect(unknown.errors[0].message).toMatch(/`my-note` is not in the catalog.*risk-card$/);
    expect(await stream.html(SLOT)).not.toContain("Unchecked");

    const { prompt, toolSchema } = await (await gateway.request("/catalog")).json();
    expect(prompt).toContain("## risk-card\nShows a level of risk.");
    expect(toolSchema.properties.componentType.enum).toContain("risk-card");
  });
});
