// An A2UI list: its first rendering, one update, a burst of updates, and one more row.

import assert from "node:assert/strict";
import { pushEachFrame, surface, withPeer } from "../lib/agui.mjs";
import { collectGarbage } from "../lib/browser.mjs";
import { against, by, measure } from "../lib/report.mjs";
import { drivenPage } from "../lib/site.mjs";
import * as work from "../workloads.mjs";

const [WARM_UP, UPDATES, APPENDS, BURST_MS] = [10, 60, 3, 1_500];
const BEST_PEER = "@a2ui/react";

const range = (from, count) => Array.from({ length: count }, (_, index) => from + index);

/** `sizes` counts components. */
export function run({ browser, reps, peers = ["agui", BEST_PEER, "floor"], sizes = [5_000] }) {
  const cases = sizes.flatMap((components) => peers.map((peer) => ({ peer, components })));
  return measure(cases, reps, async ({ peer, components }) => {
    const page = peer === "agui" ? peer : `a2ui-${peer.replace("@a2ui/", "")}`;
    return withPeer(browser, peer, await drivenPage("a2ui", page), (tab) =>
      exercise(tab, components / work.COMPONENTS_PER_ROW),
    );
  });
}

export const compare = (rows) =>
  by(rows, "components").flatMap(([components, rows]) => {
    const size = `A2UI, ${components.toLocaleString("en")} components`;
    const lines = (what, goal, rest) =>
      against(rows, { work: `${size}, ${what}`, goals: { [BEST_PEER]: goal }, ...rest });
    const time = (step) => ({ unit: "CPU ms", figure: (row) => row[step].cpuMs });
    const rate = { unit: "updates per CPU-second", figure: (row) => 1e6 / row.burstUs, more: true };
    return [
      lines("first render", 4, time("firstRender")),
      lines("one update", 2, time("update")),
      lines("one more row", 2, time("append")),
      lines("a burst", 50, rate),
    ].flat();
  });

async function exercise({ call, cdp, cpu, stream }, rows) {
  /** Calls the driver. agui gets the same messages from its gateway meanwhile, a list each frame. */
  const step = async (lists, ...args) => {
    const batches = lists.map(surface);
    return (await Promise.all([call(...args), stream && pushEachFrame(stream, batches)]))[0];
  };
  let sent = 0;
  const update = (count) => {
    const lists = range((sent += count) - count, count).map((n) => [work.valueUpdate(n)]);
    return step(lists, "updateEachFrame", count);
  };

  await call("prepare", rows);
  const firstRender = await cpu(() => step([work.listSurface(rows)], "firstRender"));
  await collectGarbage(cdp);
  await update(WARM_UP);
  await call("shows", sent);
  const oneUpdate = await cpu(() => update(UPDATES));
  await call("shows", sent);

  const burst = await cpu(async () => {
    const count = await (stream ? pushBurst(stream, sent) : call("burst", BURST_MS));
    await call("shows", (sent += count));
    return { count };
  });
  await collectGarbage(cdp);
  const append = await cpu(async () => {
    for (const row of range(rows, APPENDS)) await step([[work.rowAppend(row)]], "append");
    return { per: APPENDS };
  });

  const squeeze = (text) => text.replace(/\s/g, "");
  const wanted = squeeze(work.listText(rows + APPENDS, sent));
  assert.ok(squeeze(await call("text")).includes(wanted), "the list is not what was sent");
  return { firstRender, update: oneUpdate, append, burstUs: (burst.cpuMs * 1000) / burst.count };
}

/** Pushes updates as fast as the gateway stores them, and gives their number. */
async function pushBurst(stream, first) {
  const [deadline, batch] = [performance.now() + BURST_MS, 100];
  let count = 0;
  for (; performance.now() < deadline; count += batch) {
    await stream.push(...surface(range(first + count, batch).map(work.valueUpdate)));
  }
  return count;
}
