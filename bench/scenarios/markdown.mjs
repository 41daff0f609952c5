// A long answer, streamed a few characters at a time and painted every frame.

import assert from "node:assert/strict";
import { append, end, pushEachFrame, withPeer } from "../lib/agui.mjs";
import { streamdownCss } from "../lib/bundle.mjs";
import { against, by, measure } from "../lib/report.mjs";
import { drivenPage } from "../lib/site.mjs";
import { SLOT, frameBatches, markdown } from "../workloads.mjs";

const RATE = 2_000;
/** By size, the peer to beat and by how much. */
const GOALS = { 50_000: { "streamdown-core": 3 }, 200_000: { "streaming-markdown": 2 } };
// Scroll anchoring keeps the end of the answer in view, as a chat does, with no scrolling script.
const CHAT_CSS =
  "main{height:100vh;overflow:auto}#out{overflow-anchor:none;min-height:101vh}#anchor{height:1px}";

export function run({ browser, reps, peers, sizes = [50_000, 200_000], rates = [RATE] }) {
  const usual = (bytes) => ["agui", ...Object.keys(GOALS[bytes] ?? GOALS[200_000]), "floor"];
  const cases = sizes.flatMap((bytes) =>
    rates.flatMap((rate) => (peers ?? usual(bytes)).map((peer) => ({ peer, bytes, rate }))),
  );
  return measure(cases, reps, async ({ peer, bytes, rate }) => {
    const css = (peer.startsWith("streamdown") ? streamdownCss() : "") + CHAT_CSS;
    const files = await drivenPage("md", peer === "agui" ? peer : `md-${peer}`, css);
    return withPeer(browser, peer, files, async ({ call, cpu, stream }) => {
      await call("prepare", bytes, rate);
      const feed = () => stream && pushEachFrame(stream, frames(bytes, rate));
      const result = await cpu(async () => (await Promise.all([call("run"), feed()]))[0]);
      check(await call("shown"), markdown(bytes));
      return result;
    });
  });
}

export const compare = (rows) =>
  by(rows, "bytes").flatMap(([bytes, rows]) =>
    by(rows, "rate").flatMap(([rate, rows]) =>
      against(rows, {
        work: `Markdown, ${bytes / 1000} KB at ${rate.toLocaleString("en")} tokens/s`,
        unit: "CPU ms",
        // The network may bring two batches in one frame. That saves a paint, which is charged here.
        figure: ({ cpuMs, batches, paints }) => cpuMs * Math.max(1, batches / paints),
        goals: rate === RATE ? GOALS[bytes] : {},
      }),
    ),
  );

function frames(bytes, rate) {
  const batches = frameBatches(bytes, rate).map((batch) => batch.map((it) => append(SLOT, it)));
  batches.at(-1).push(end);
  return batches;
}

/** The page must hold the source's blocks and all its letters, and little else but labels. */
function check({ census, text, isEndInView }, source) {
  const count = (pattern) => source.match(pattern).length;
  assert.deepEqual(census, {
    h2: count(/^## /gm),
    li: count(/^(-|\d\.) /gm),
    pre: count(/^```js/gm),
    table: count(/^\| ---/gm),
  });
  const letters = (text) => text.replace(/[^a-z0-9]/gi, "");
  const [shown, wanted] = [text, source.replace(/\(https:.*?\)|^```js|^\d\. /gm, "")].map(letters);
  let found = 0;
  for (const letter of shown) if (letter === wanted[found]) found++;
  assert.equal(found, wanted.length, "text is missing");
  assert.ok(shown.length < wanted.length * 1.02, "text is doubled");
  assert.ok(isEndInView, "the end of the answer was out of view, and so not painted");
}
