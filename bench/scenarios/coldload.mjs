// A first visit on a slow phone: the time to a surface of four rows, and to an update that the agent
// sent just after the page was served.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { a2ui, surface, withStream } from "../lib/agui.mjs";
import { withPage } from "../lib/browser.mjs";
import { brotli, bundle } from "../lib/bundle.mjs";
import { against, measure } from "../lib/report.mjs";
import { html, withSite } from "../lib/site.mjs";
import { SLOT, listSurface, valueUpdate } from "../workloads.mjs";

const [SURFACE, UPDATE] = [listSurface(4), valueUpdate(0)];
const [LIT, LIVE_LIT] = ["@a2ui/lit", "@a2ui/lit + @ag-ui/client"];
const SETTLE_MS = 1_500;
const NETWORK = {
  offline: false,
  latency: 150,
  downloadThroughput: 1.6e6 / 8,
  uploadThroughput: 750e3 / 8,
};

export async function run({ browser, reps, peers = ["agui", LIT, LIVE_LIT, "floor"] }) {
  const cases = peers.map((peer) => ({ peer }));
  // The browser's first page pays for finding the system's fonts, whichever peer's it is.
  await withPage(browser, ({ page }) => page.setContent(staticPage()["/"]));
  return measure(cases, reps, ({ peer }) => {
    const files = {};
    const serve = (texts) => Object.entries(texts).forEach(([at, it]) => (files[at] = brotli(it)));
    const visit = async (origin) => {
      const load = (isLive) => withPage(browser, (tab) => time(tab, origin, isLive));
      if (peer !== "agui") {
        serve(peer === "floor" ? staticPage() : await clientPage(peer));
        return load(peer === LIVE_LIT);
      }
      return withStream(origin, async (stream) => {
        await stream.push(...surface(SURFACE));
        serve(await aguiPage(stream));
        await stream.push(a2ui(UPDATE));
        return load(true);
      });
    };
    return withSite(files, visit, { "content-encoding": "br" });
  });
}

export function compare(rows) {
  const lines = (what, figure, goals, left) => {
    const kept = rows.filter((row) => row.peer !== left && figure(row));
    return against(kept, { work: `Cold load to ${what}`, unit: "ms", figure, goals });
  };
  return [
    ...lines("first content", (row) => row.firstContentMs, { [LIT]: 3 }, LIVE_LIT),
    ...lines("the first live update", (row) => row.firstUpdateMs, { [LIVE_LIT]: 1 }),
  ];
}

async function time({ page, cdp }, origin, isLive) {
  // A new window loads pages of the browser's own, which would compete for the cores.
  await sleep(SETTLE_MS);
  await cdp.send("Network.enable");
  await cdp.send("Network.emulateNetworkConditions", NETWORK);
  await cdp.send("Emulation.setCPUThrottlingRate", { rate: 4 });
  await page.addInitScript(watch, isLive && UPDATE.updateDataModel.value);
  await page.goto(origin, { waitUntil: "commit" });
  const { text, ...times } = await page.evaluate(() => window.timed);
  assert.match(text, /Item 3/, "something was painted before the agent's content");
  return times;
}

/** Runs in the page, which holds no other content, so its first contentful paint is the agent's. */
function watch(update) {
  const shown = () => (window.host?.root() ?? document.getElementById("out")).textContent;
  window.timed = new Promise((resolve) => {
    const observer = new PerformanceObserver((list) => {
      const [paint] = list.getEntriesByName("first-contentful-paint");
      if (paint) resolve({ firstContentMs: paint.startTime, text: shown() });
    });
    observer.observe({ type: "paint", buffered: true });
  }).then(async (first) => {
    if (!update) return first;
    while (!shown().includes(update)) await new Promise(requestAnimationFrame);
    return { ...first, firstUpdateMs: performance.now() };
  });
}

/** The slot as the gateway renders it, with its styles inlined as `AguiHead` does. */
async function aguiPage(stream) {
  const css = await (await stream.gateway.request("/elements.css")).text();
  const body = `<style data-agui-style>${css}</style>
<agui-slot id="out" name="${SLOT}">${await stream.html(SLOT)}</agui-slot>
<script defer src="${stream.gateway.url}/elements.js"></script>
<script type="module">agui.connect(${JSON.stringify(stream.options)})</script>`;
  return { "/": html("", body) };
}

function staticPage() {
  const row = ({ name, status }) => `<div>${name} ${status} <button>Open</button></div>`;
  const rows = SURFACE.at(-1).updateDataModel.value.items.map(row);
  return { "/": html("", `<div id="out">${rows.join("")}</div>`) };
}

async function clientPage(peer) {
  const isLive = peer.endsWith("@ag-ui/client");
  const { js, css } = await bundle(`import * as cold from "./pages/cold.js";
    import { mount } from "./pages/a2ui-${/^@a2ui\/(\w+)/.exec(peer)[1]}.js";
    ${isLive ? 'import { HttpAgent } from "@ag-ui/client";' : ""}
    window.host = mount(document.getElementById("out"));
    ${isLive ? "cold.live(host, HttpAgent)" : "cold.plain(host)"};`);
  const head = '<script>window.agent = fetch("/agent").then((it) => it.text())</script>';
  const body = '<div id="out"></div><script type="module" src="/app.js"></script>';

  const run = { threadId: "thread", runId: "run" };
  const events = [
    { type: "RUN_STARTED", ...run },
    ...[...SURFACE, UPDATE].map((value) => ({ type: "CUSTOM", name: "a2ui", value })),
    { type: "RUN_FINISHED", ...run },
  ];
  const agent = isLive
    ? events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("")
    : SURFACE.map((message) => JSON.stringify(message)).join("\n");
  return { "/": html(css, isLive ? body : head + body), "/app.js": js, "/agent": agent };
}
