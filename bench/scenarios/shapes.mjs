// The cost of one more paint of content that is small, of its usual size, and ten times that.

import assert from "node:assert/strict";
import { withGateway } from "../lib/agui.mjs";
import { collectGarbage, withPage } from "../lib/browser.mjs";
import { WARM_UP, letters, perPaint, shows } from "../lib/live.mjs";
import { by, markdownTable, measure, number } from "../lib/report.mjs";
import { html, withSite } from "../lib/site.mjs";
import { SHAPES } from "../shapes.mjs";
import { SLOT } from "../workloads.mjs";

const PAINTS = 36;
/** The smallest fills the screen, so that all have as much to draw. */
const PERCENTS = [5, 100, 1_000];
/** Closer figures than this cannot be told apart. */
const SAME = 1.5;
const FRAMES_A_PUSH = 2_000;

/** `sizes` are percentages of the usual size, and `peers` are words from the names of shapes. */
export function run({ browser, reps, peers = [""], sizes = PERCENTS }) {
  const names = Object.keys(SHAPES).filter((name) => peers.some((word) => name.includes(word)));
  const cases = names.flatMap((shape) => sizes.map((percent) => ({ shape, percent })));
  const files = {};
  return withSite(files, (origin) =>
    withGateway(origin, (gateway) =>
      measure(cases, reps, async ({ shape, percent }) => {
        const content = SHAPES[shape](percent / 100, WARM_UP + PAINTS);
        const stream = await gateway.createStream();
        files["/"] = chatPage(stream, content);
        return withPage(browser, (tab) => exercise(tab, origin, stream, content));
      }),
    ),
  );
}

export function tabulate(rows) {
  const line = ([shape, rows]) => {
    const growth = rows.at(-1).cpuMs / rows[0].cpuMs;
    const goal = `under ${SAME}×: ${growth < SAME ? "met" : "**missed**"}`;
    return [shape, ...rows.map((row) => number(row.cpuMs)), number(growth, "×"), goal];
  };
  const sizes = by(rows, "percent").map(
    ([percent]) => `At ${number(percent / 100, "×")} the size:`,
  );
  const head = ["One more paint (CPU ms)", ...sizes, "Growth:", "Goal"];
  return markdownTable(head, by(rows, "shape").map(line));
}

function chatPage({ gateway, options }, { slots = [SLOT], follows }) {
  const body = `<main ${follows ? "data-agui-follow" : ""}><div id="out">
${slots.map((slot) => `<agui-slot name="${slot}"></agui-slot>`).join("")}</div></main>
<script src="${gateway.url}/elements.js"></script>
<script>agui.connect(${JSON.stringify(options)})</script>`;
  return html("main{height:100vh;overflow:auto}", body);
}

async function exercise(tab, origin, stream, { frames, batches, text, follows }) {
  const { page, cdp } = tab;
  for (let at = 0; at < frames.length; at += FRAMES_A_PUSH) {
    const { errors } = await stream.push(...frames.slice(at, at + FRAMES_A_PUSH));
    assert.equal(errors, undefined);
  }
  await page.goto(origin);
  await page.locator("agui-slot:last-child .agui-block").last().waitFor({ state: "attached" });
  await shows(page, "");
  await collectGarbage(cdp);
  const result = await perPaint(tab, stream, batches);

  const { hidden } = await page.evaluate(async (wanted) => {
    const main = document.querySelector("main");
    const deadline = performance.now() + 30_000;
    const isWhole = () => main.textContent.replace(/[^\p{L}\p{N}]/gu, "").includes(wanted);
    while (!isWhole()) {
      if (performance.now() > deadline) throw new Error("the page is not what was sent");
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    return { hidden: main.scrollHeight - main.scrollTop - main.clientHeight };
  }, letters(text));
  assert.ok(!follows || hidden < 300, "the end was out of view, and so not painted");
  return result;
}
