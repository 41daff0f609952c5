// Each kind of content, through each way of placing a slot and each transport.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { productCommand } from "../../end2end/support/product.js";
import { Program } from "../../end2end/support/program.js";
import { a2ui, append, component, edit, withProgram, withStream } from "../lib/agui.mjs";
import { withPage } from "../lib/browser.mjs";
import { bundle } from "../lib/bundle.mjs";
import { WARM_UP, letters, perPaint, shows } from "../lib/live.mjs";
import { markdownTable, measure, number } from "../lib/report.mjs";
import { html, withSite } from "../lib/site.mjs";
import * as work from "../workloads.mjs";

/** The product's transcript. */
const SLOT = "chat:transcript:main";
const TRANSPORTS = { WebSocket: "websocket", SSE: "sse" };
const [PAINTS, ROWS, FIELDS, POINTS] = [45, 200, 100, 10_000];
const COLUMNS = {
  markdown: "Markdown, a paint",
  surface: `A surface of ${ROWS} rows`,
  update: "An update to it",
  form: `A form of ${FIELDS} fields`,
  chart: `A chart of ${POINTS.toLocaleString("en")} points`,
};

export function run({ browser, reps, peers = ["elements", "React", "Vue", "Leptos"] }) {
  const cases = peers.flatMap((host) => Object.keys(TRANSPORTS).map((via) => ({ host, via })));
  return measure(cases, reps, ({ host, via }) =>
    withPage(browser, async (tab) => {
      const sockets = [];
      tab.page.on("websocket", (socket) => sockets.push(socket));
      const open = host === "Leptos" ? withProduct : withHost;
      const figures = await open(tab.page, TRANSPORTS[via], host, (it) => exercise(tab, it));
      assert.equal(sockets.length > 0, via === "WebSocket", "the other transport was used");
      return figures;
    }),
  );
}

export const tabulate = (rows) =>
  markdownTable(
    ["Through (CPU ms)", ...Object.values(COLUMNS).map((name) => `${name}:`)],
    rows.map((row) => [
      `${row.host}, ${row.via}`,
      ...Object.keys(COLUMNS).map((step) => number(row[step].cpuMs)),
    ]),
  );

/** Opens `pages/host-NAME.js`, and gives `use` its stream. */
async function withHost(page, transport, name, use) {
  const { js } = await bundle(`import { mount } from "./pages/host-${name.toLowerCase()}.js";
    mount(document.getElementById("out"), "${SLOT}", window.options);`);
  const files = { "/app.js": js };
  return withSite(files, (origin) =>
    withStream(origin, async (stream) => {
      const body = `<main data-agui-follow><div id="out"></div></main>
<script>window.options = ${JSON.stringify({ ...stream.options, transport })}</script>
<script src="${stream.gateway.url}/elements.js"></script>
<script type="module" src="/app.js"></script>`;
      files["/"] = html("main{height:100vh;overflow:auto}", body);
      await page.goto(origin);
      return use(stream).finally(() => page.close());
    }),
  );
}

/** Opens the template product, and gives `use` a way to push to its conversation. */
function withProduct(page, transport, _, use) {
  const secret = randomUUID();
  const product = new Program(productCommand({ env: { AGUI_TOKEN: secret } }));
  return withProgram(product, async ({ origin }) => {
    // The page has no setting for its transport, and falls back when it has no WebSocket.
    if (transport === "sse") await page.addInitScript(() => delete window.WebSocket);
    await page.goto(origin);
    const { address } = JSON.parse(await page.locator("meta[name=agui]").getAttribute("content"));
    const push = async (...frames) => {
      const response = await fetch(`${origin}/agui/streams/${address.stream}/frames`, {
        method: "POST",
        headers: { authorization: `Bearer ${secret}` },
        body: frames.map((frame) => JSON.stringify(frame)).join("\n"),
      });
      assert.ok(response.ok, await response.text());
    };
    return use({ push }).finally(() => page.close());
  });
}

async function exercise(tab, stream) {
  const { page, cpu } = tab;
  const first = (mark, ...frames) =>
    cpu(async () => void (await Promise.all([shows(page, mark), stream.push(...frames)])));
  const holds = async (text) => {
    const shown = letters(await page.locator(".agui-blocks").first().textContent());
    assert.ok(shown.includes(letters(text)), "the page is not what was sent");
  };
  const say = (message) => a2ui(message, SLOT);
  const clear = () => stream.push(edit(SLOT, "delete"));
  const steps = Array.from({ length: WARM_UP + PAINTS }, (_, step) => step);
  await page.locator(`[data-state=live]`).first().waitFor({ state: "attached" });

  const paragraphs = steps.map((step) => `Step ${step} reads the **cache** first. `.repeat(4));
  const writes = paragraphs.map((text, step) => [append(SLOT, text + (step % 3 ? "" : "\n\n"))]);
  const markdown = await perPaint(tab, stream, writes);
  await shows(page, `Step ${steps.at(-1)}`);
  await holds(paragraphs.join(""));

  await clear();
  const surface = await first(`Item ${ROWS - 1}`, ...work.listSurface(ROWS).map(say));
  // The rows that change are the first.
  await page.locator(".a2-item").first().scrollIntoViewIfNeeded();
  const updates = steps.map((step) => [say(work.valueUpdate(step))]);
  const update = await perPaint(tab, stream, updates);
  await shows(page, `${steps.at(-1)} reserved`);
  await holds(work.listText(ROWS, steps.length));

  const { schema, data: initial } = work.form(FIELDS);
  const asks = edit(SLOT, "replace", schema, { format: "application/json+schema", initial });
  const form = await first(`Field ${FIELDS - 1}`, asks);
  assert.equal(await page.locator(".agui-form .agui-field").count(), FIELDS);

  await clear();
  const props = { title: "Orders by day", data: work.points(POINTS) };
  const chart = await first(props.title, component("mount", "line-chart", props, SLOT));
  assert.equal(await page.locator(".agui-plot").count(), 1);
  return { markdown, surface, update, form, chart };
}
