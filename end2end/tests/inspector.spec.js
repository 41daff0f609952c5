// The inspector, on a host page with a strict CSP and in the product.

import { readFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { append, data, edit, end, expect, loader, connector, test } from "../support/fixtures.js";
import { Inspector } from "../support/inspector.js";
import { Relay } from "../support/relay.js";

const [SUMMARY, NOTES, TOTAL] = ["sales:summary:main", "sales:notes:main", "sales:total:main"];
const slots = (...names) => names.map((name) => `<agui-slot name="${name}"></agui-slot>`).join("");
const slot = (page, name) => page.locator(`agui-slot[name="${name}"]`);
/** What a reader sees of a slot. */
const SEEN = { useInnerText: true };

const chunk = (slot, seq, content) => ({
  slot,
  seq,
  data: { op: "append", format: "text/plain", content },
});
const stat = (slot, props) =>
  data({ kind: "agui", action: "mount", slot, componentId: "sum", componentType: "stat", props });

async function seedFaults(stream) {
  await stream.push(append("sales:sumary:main", "Revenue rose."));
  await stream.push(chunk(NOTES, 1, "One. "), chunk(NOTES, 3, "Three."));
  await stream.push(stat(TOTAL, { label: "Revenue", value: [12] }));
}

test.use({ gatewayOptions: { args: ["--inspect"] }, productEnv: { AGUI_INSPECT: "1" } });

test("it names a misspelt slot, a missing seq and wrong props @core", async ({
  page,
  show,
  stream,
}) => {
  const inspector = new Inspector(page);
  await show(slots(SUMMARY, NOTES, TOTAL));
  await seedFaults(stream);
  await inspector.open();
  await expect(inspector.findings).toHaveText([
    /^Misspelt slot.*sales:sumary:main, but the element asks for sales:summary:main/,
    /^Missing seq.*Chunk 2 of sales:notes:main/,
    /^Wrong props.*sales:total:main: the component sum: props\/value/,
  ]);

  await inspector.findings.nth(1).getByRole("button", { name: "Frames" }).click();
  await expect(inspector.rows).toContainText([/parked.*chunk 3/]);
  await expect(inspector.list).toBeFocused();
  await inspector.show("Topology");
  await expect(inspector.column("Slots")).toHaveText([
    /sales:sumary:main 1 error · frames, but no element/,
    /sales:notes:main 1 error/,
    /sales:total:main 1 error/,
    /sales:summary:main element, but no frames/,
  ]);

  await inspector.show("Findings");
  await slot(page, SUMMARY).evaluate((it) => it.setAttribute("name", "sales:sumary:main"));
  await stream.push(chunk(NOTES, 2, "Two. "), stat(TOTAL, { label: "Revenue", value: 12 }));
  await inspector.button("Clear past errors").click();
  await expect(inspector.overlay.getByRole("status")).toHaveText("No problems found.");
});

test("the waterfall has each frame's times and payload, and marks what went otherwise", async ({
  page,
  show,
  stream,
  gateway,
}) => {
  const [inspector, relay] = [new Inspector(page), new Relay()];
  await relay.start(gateway.origin);
  await show(slots(SUMMARY), { connect: { ...relay.options, maxChunkRate: 0.5 } });
  await inspector.open();
  await inspector.show("Frames");
  await inspector.filter.fill("rain");
  await stream.push(append(SUMMARY, "<b>Rain</b>"));
  await expect(inspector.rows).toHaveText([/^1painted.*<b>Rain<\/b>[\d:.]{12}(\+[\d,]+ ms){2}$/]);
  await inspector.rows.click();
  await expect(inspector.details).toContainText('"content": "<b>Rain</b>"');

  // Of frames that are stored within one interval, the page gets one.
  for (let at = 0; at < 12; at++) await stream.push(append(SUMMARY, "."));
  await inspector.filter.fill("merged");
  await inspector.rows.first().click();
  await expect(inspector.details).toContainText(/Merged intoseq \d+/);

  relay.repeats = true;
  await stream.push(append(SUMMARY, "!"), data({ kind: "log", step: "sent", apiKey: "k-1" }));
  await expect(stream.push(edit(SUMMARY, "add", "x"))).rejects.toThrow("400");
  for (const [words, row] of [
    ["repeat", /came again/],
    ["refused", /`add` is unknown/],
    ["log sent", /"step":"sent".*"apiKey":"\[hidden\]"|"apiKey":"\[hidden\]".*"step":"sent"/],
  ]) {
    await inspector.filter.fill(words);
    await expect(inspector.rows.first()).toHaveText(row);
  }
  await page.close();
  relay.stop();
});

test("time travel shows the page as it was, and the present keeps what was typed @core", async ({
  page,
  show,
  stream,
}) => {
  const inspector = new Inspector(page);
  const schema = { type: "object", properties: { city: { type: "string", title: "City" } } };
  const rain = await stream.push(append(SUMMARY, "**Rain**"));
  const noon = await stream.push(append(SUMMARY, " by noon."));
  const chance = await stream.push(stat(SUMMARY, { label: "Chance", value: 80 }));
  await stream.push(edit(SUMMARY, "replace", "Sun."));
  await stream.push(edit(NOTES, "append", schema, { format: "application/json+schema" }));
  await show(slots(SUMMARY, NOTES));
  await page.getByLabel("City").fill("杭州");
  await inspector.open();

  for (const [seq, text] of [
    [noon.seq, "Rain by noon."],
    [0, ""],
    [chance.seq, /^Rain by noon\.\s+Chance\s+80$/],
    [rain.seq, "Rain"],
  ]) {
    await inspector.slider.fill(String(seq));
    await expect(slot(page, SUMMARY)).toHaveText(text, SEEN);
    await expect(slot(page, NOTES)).toHaveText("", SEEN);
  }
  const { seq } = await stream.push(append(SUMMARY, "All day."), end);
  await expect(inspector.overlay).toContainText(`seq 1 of ${seq}`);
  await expect(slot(page, SUMMARY).locator("strong")).toBeVisible();

  await inspector.button("Live").click();
  await expect(slot(page, SUMMARY)).toHaveText(/^Sun\.\s*All day\.$/);
  await expect(page.getByLabel("City")).toHaveValue("杭州");
});

test("a log that has left the gateway's memory is read, filtered and exported", async ({
  page,
  show,
  stream,
}) => {
  const inspector = new Inspector(page);
  const blocks = (from) =>
    Array.from({ length: 1000 }, (_, at) =>
      append(NOTES, `line ${from + at} ${"x".repeat(2000)}`, { id: `b${from + at}` }),
    );
  for (const from of [1, 1001]) await stream.push(...blocks(from));
  const { seq } = await stream.push(...blocks(2001), end);
  await show(slots(SUMMARY));
  const recording = page.waitForResponse("**/recording");
  await inspector.open();
  await recording;
  await inspector.show("Frames");
  await expect(inspector.rows.last()).toHaveText(new RegExp(`^${seq}no element`));
  expect(await inspector.rows.count()).toBeLessThan(30);
  await inspector.list.evaluate((list) => (list.scrollTop = 26 * 1500));
  await expect(inspector.rows.first()).toHaveText(/^1501no element/);
  await inspector.filter.fill("#7");
  await expect(inspector.rows).toHaveText([/line 4 /]);

  const saved = page.waitForEvent("download");
  await inspector.button("Export as a recording").click();
  expect((await saved).suggestedFilename()).toBe(`${stream.id}.agui`);
  const [header] = readFileSync(await (await saved).path(), "utf8").split("\n");
  expect(JSON.parse(header)).toMatchObject({ format: "agui-recording", seq });
});

test("it is worked by keyboard, is back after a reload, and leaves nothing when closed", async ({
  page,
  show,
  stream,
}) => {
  const [inspector, { keyboard }, requests] = [new Inspector(page), page, []];
  page.on("request", (request) => request.url().includes("inspect") && requests.push(request));
  for (const text of ["a", "b"]) await stream.push(append(SUMMARY, text));
  const { seq } = await stream.push(append(SUMMARY, "c"), end);
  await show(`<input aria-label="Search">${slots(SUMMARY)}`);
  await expect(slot(page, SUMMARY)).toHaveText("abc");
  const before = await page.content();
  expect(requests).toEqual([]);

  await page.getByLabel("Search").focus();
  await keyboard.press("Control+Shift+Period");
  await expect(inspector.overlay.getByRole("radio", { name: "Findings" })).toBeFocused();
  await keyboard.press("ArrowRight");
  await expect(inspector.rows).toHaveCount(seq);
  for (let stop = 0; stop < 7; stop++) await keyboard.press("Tab");
  await expect(inspector.list).toBeFocused();
  for (const key of ["Home", "ArrowDown", "Enter"]) await keyboard.press(key);
  await expect(inspector.details).toContainText("Seq 2");
  await expect(slot(page, SUMMARY)).toHaveText("ab", SEEN);
  for (const key of ["Escape", "Escape"]) await keyboard.press(key);
  await expect(page.getByLabel("Search")).toBeFocused();
  expect(await page.content()).toBe(before);

  await inspector.open();
  await page.reload();
  await inspector.button("Close").click();
  expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
});

test("it says why a page cannot connect", async ({ page, host, gateway, stream, problems }) => {
  problems.expect(/401/);
  const inspector = new Inspector(page);
  const scripts = loader(gateway.url) + connector({ ...stream.options, token: "wrong" });
  await page.goto(host.page(slots(SUMMARY, "notes") + scripts));
  problems.expect(/not a slot name/);
  await inspector.open();
  await expect(inspector.findings).toContainText([
    /^Invalid slot name.*three parts/,
    /^Not connected.*neither this gateway's secret nor one of its tokens/,
  ]);
});

for (const [colorScheme, viewport] of [
  ["light", { width: 1280, height: 800 }],
  ["dark", { width: 360, height: 700 }],
]) {
  test(`at ${viewport.width} pixels in ${colorScheme} colours, axe finds no violation`, async ({
    page,
    show,
    stream,
  }) => {
    const inspector = new Inspector(page);
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    await show(slots(SUMMARY, NOTES, TOTAL));
    await seedFaults(stream);
    await inspector.open();
    for (const tab of ["Findings", "Topology", "Frames"]) {
      await inspector.show(tab);
      if (tab === "Frames") await inspector.rows.first().click();
      const { violations } = await new AxeBuilder({ page }).include("agui-inspector").analyze();
      expect(violations).toEqual([]);
      await expect(inspector.button("Close")).toBeInViewport({ ratio: 1 });
    }
  });
}

test.describe("unless it is turned on", () => {
  test.use({ gatewayOptions: { args: [] } });

  test("it is absent, and says how to turn it on", async ({ page, show, problems }) => {
    problems.expect(/inspector\.js/);
    await show(slots(SUMMARY));
    await expect(page.evaluate(() => agui.inspect())).rejects.toThrow("--inspect");
  });
});

test("in the product it opens from the address, on the visitor's cookie", async ({
  page,
  product,
}) => {
  const inspector = new Inspector(page);
  await page.goto(`${product.origin}/?agui-inspect`);
  await inspector.button("Dock at the side").click();
  await inspector.show("Topology");
  await page.getByRole("button", { name: "Revenue by region in 2026" }).click();
  await expect(inspector.column("Agents").filter({ hasText: "chat" })).toHaveText(
    /^chat agent · \d+ frames?\/s · [\d,]+ ms/,
  );
  await expect(inspector.column("Apps")).toHaveText([/^This page/]);
});
