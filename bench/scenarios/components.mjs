// A table of 100,000 rows and a chart of 100,000 points, sent whole, and then used in every frame.

import assert from "node:assert/strict";
import { component, withPeer } from "../lib/agui.mjs";
import { collectGarbage } from "../lib/browser.mjs";
import { measure } from "../lib/report.mjs";
import { drivenPage } from "../lib/site.mjs";
import { points } from "../workloads.mjs";

const FRAMES = 120;

const USES = {
  "line-chart": {
    props: (rows) => ({ data: rows }),
    async use({ call, step }, rows) {
      const move = await step(() => call("sweep", FRAMES));
      assert.equal(await call("text", ".agui-tip b"), String(rows.length - 1));
      return { "a move of the cursor": move };
    },
  },
  "data-table": {
    props: (rows) => ({ rows }),
    async use({ call, step }, rows) {
      const sort = await step(() => call("press", "th:last-child button", 1));
      const turn = await step(() => call("press", "[aria-label='Next page']", FRAMES));
      const expected = rows.toSorted((one, other) => one.value - other.value)[FRAMES * 10];
      assert.equal(await call("text", "td"), String(expected.id));
      return { "a sort": sort, "a turn of the page": turn };
    },
  },
};

export function run({ browser, reps, sizes = [100_000] }) {
  const cases = Object.keys(USES).flatMap((type) => sizes.map((size) => ({ type, size })));
  return measure(cases, reps, async ({ type, size }) => {
    const [rows, { props, use }] = [points(size), USES[type]];
    const frame = component("mount", type, props(rows));
    const files = await drivenPage("components", "agui");
    return withPeer(browser, "agui", files, async ({ call, cdp, cpu, stream }) => {
      const step = (work) => collectGarbage(cdp).then(() => cpu(work));
      await call("prepare");
      const first = await step(() => stream.push(frame).then(() => call("shown", ".agui-tile")));
      return { steps: { "first shown": first, ...(await use({ call, step }, rows)) } };
    });
  });
}

export const compare = (rows) =>
  rows.flatMap(({ type, size, steps }) =>
    Object.entries(steps).flatMap(([name, { cpuMs, per, droppedFrames }]) => {
      const work = `${type} of ${size.toLocaleString("en")}: ${name}`;
      const time = { work, unit: "CPU ms", ours: cpuMs };
      if (per !== FRAMES) return [time];
      const unit = `of ${FRAMES} animation frames dropped`;
      return [time, { work, unit, ours: droppedFrames, goal: "none", met: droppedFrames === 0 }];
    }),
  );
