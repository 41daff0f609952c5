// The gallery's playground.

import { data, expect, test as base } from "../support/fixtures.js";

const test = base.extend({
  playground: async ({ page, product }, use) => {
    await page.goto(`${product.origin}/gallery`);
    const section = page.locator("#playground");
    const result = section.getByRole("region", { name: "Result" });
    await expect(result.locator("[data-component=bar-chart]")).toBeVisible();
    await use({
      result,
      editor: section.getByRole("textbox", { name: "JSON" }),
      problems: section.locator(".problems"),
      sample: (name) => section.getByRole("button", { name, exact: true }).click(),
    });
  },
});

const lines = (...values) => values.map((value) => JSON.stringify(value)).join("\n");
const chunk = (seq, content) => ({
  slot: "a:b:c",
  seq,
  data: { op: "append", format: "text/plain", content },
});

test("each sample shows, and its agent hears what the user does", async ({ page, playground }) => {
  const { result, editor, problems, sample } = playground;
  await expect(result).toContainText(/Visits rose.*sales:note:main.*A chunk/s);
  await sample("A2UI");
  await result.getByLabel("City").fill("杭州");
  await result.getByRole("button", { name: "Choose" }).click();
  await expect(result).toContainText('"city":"杭州"');
  await expect(result).not.toContainText("Visits");

  await sample("Schema");
  await result.getByLabel("Product").fill("Tea");
  await result.getByRole("button", { name: "Submit" }).click();
  await expect(result).toContainText('submit {"product":"Tea","boxes":2');
  await expect(problems).toHaveText("");
  await page.reload();
  await expect(editor).toHaveValue(/Order samples/);
});

test("the gateway orders, cleans and judges the text as an agent's", async ({ playground }) => {
  const { result, editor, problems } = playground;
  const html = { kind: "slot", op: "append", format: "text/html" };
  const unsafe = { ...html, content: "<b onclick='alert(1)'>Bold</b>" };
  await editor.fill(
    "\ufeff" + lines([chunk(2, "by noon."), chunk(1, "Rain ")], { type: "end" }, unsafe),
  );
  await expect(result).toHaveText("a:b:cRain by noon.Bold");
  await expect(result.locator("b")).not.toHaveAttribute("onclick");

  // What cannot be taken at all leaves the last result.
  for (const [text, problem] of [
    ['\n{"kind": "text",', /^Not JSON: .* line 2/],
    [`\n\n${lines(data({ kind: "txet" }))}`, /^Line 3: `payload.kind`: `txet` is unknown/],
    [lines({ type: "object", properties: { a: { type: "strnig" } } }), /^Line 1: .*properties\/a/],
    [lines({ beginRendering: {} }), /v0\.8 is not supported/],
    [lines({ kind: "text", slot: "main", content: "x" }), /`main` is not a slot name/],
    [lines(..."abcde".split("").map((id) => ({ ...chunk(1, "x"), slot: `a:b:${id}` }))), /4 slots/],
    ["5 null", /^Line 1: /],
  ]) {
    await editor.fill(text);
    await expect(problems).toHaveText(problem);
    await expect(result).toContainText("Rain by noon.");
  }

  const stat = {
    kind: "agui",
    action: "mount",
    componentId: "a",
    componentType: "stat",
    props: {},
  };
  await editor.fill(lines(chunk(1, "Sun."), stat, chunk(3, "x")));
  await expect(problems).toHaveText(/^Line 2: the component `a`.*1 parked/);
  await expect(result).toContainText("Sun.");
  await editor.clear();
  await expect(result).toHaveText("");
  await expect(problems).toHaveText("");
});
