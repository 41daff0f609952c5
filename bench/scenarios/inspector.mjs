// What the inspector costs a page under a flood, closed and open; and how it moves with a long log.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Gateway } from "../../end2end/support/gateway.js";
import { append, withProgram } from "../lib/agui.mjs";
import { withPage } from "../lib/browser.mjs";
import { measure } from "../lib/report.mjs";
import { drivenPage, withSite } from "../lib/site.mjs";
import { markdown, tokens } from "../workloads.mjs";

const SLOTS = Array.from({ length: 200 }, (_, index) => `chat:flood:${index}`);
/** How many of them the page shows while the log is long. */
const SHOWN = 10;
const FLOOD = 20_000;
/** How many batches are pushed before the inspector may catch up. */
const BURST = 20;
const ACTIONS = { scroll: "scrolled", filter: "filtered", travel: "dragged back in time" };

/** Batches of one frame for each slot, so that none is merged before it is stored. */
function batches(count) {
  const pieces = tokens(markdown(count * 6)).slice(0, count);
  const frames = pieces.map((it, at) =>
    append(SLOTS[at % SLOTS.length], it, { format: "text/plain" }),
  );
  return [...Map.groupBy(frames, (_, at) => Math.floor(at / SLOTS.length)).values()];
}

async function withInspector(browser, { state, slots }, use) {
  const flags = state === "off" ? [] : ["--inspect"];
  return withSite(await drivenPage("inspector", "agui"), (origin) =>
    withProgram(new Gateway(["--allow-origin", origin, ...flags]), (gateway) =>
      withPage(browser, async (tab) => {
        const stream = await gateway.createStream();
        await tab.page.setViewportSize({ width: 1280, height: 800 });
        await tab.page.goto(origin);
        await tab.page.addScriptTag({ url: `${gateway.url}/elements.js` });
        await tab.page.evaluate((options) => void agui.connect(options), stream.options);
        await tab.call("prepare", slots);
        if (state !== "off") await tab.call("open");
        if (state === "closed") await tab.call("close");
        // The work of loading and closing it goes on for a moment, and would count as the flood's.
        await sleep(300);
        return use({ ...tab, stream });
      }),
    ),
  );
}

function flood(browser, state) {
  const all = batches(FLOOD);
  return withInspector(browser, { state, slots: SLOTS }, ({ page, call, cpu, stream }) =>
    cpu(async () => {
      let requests = 0;
      page.on("request", () => requests++);
      // In step with the page, or the gateway would merge more in one run than in another.
      for (const batch of all)
        await call("painted", (await stream.push(...batch)).seq - batch.length);
      return { requests };
    }),
  );
}

const longLog = (browser, frames) =>
  withInspector(
    browser,
    { state: "open", slots: SLOTS.slice(0, SHOWN) },
    async ({ call, cpu, stream }) => {
      let seq;
      for (const [index, batch] of batches(frames).entries()) {
        ({ seq } = await stream.push(...batch));
        if (index % BURST === 0) await call("reached", seq);
      }
      await call("reached", seq);
      assert.ok(seq >= frames && (await call("first")) === 0, "the inspector lacks some frames");
      const results = {};
      for (const action of Object.keys(ACTIONS)) results[action] = await cpu(() => call(action));
      return results;
    },
  );

export async function run({ browser, reps, sizes = [100_000] }) {
  const states = ["off", "closed", "open"].map((state) => ({ state }));
  const logs = sizes.map((frames) => ({ frames }));
  return [
    ...(await measure(states, reps, ({ state }) => flood(browser, state))),
    ...(await measure(logs, reps, ({ frames }) => longLog(browser, frames))),
  ];
}

export function compare([off, closed, open, ...logs]) {
  const cost = (state, { cpuMs }) => ({
    work: `20,000 frames into 200 slots, inspector ${state}`,
    unit: "CPU, % of that with it off",
    ours: (100 * cpuMs) / off.cpuMs,
  });
  const isFree = closed.cpuMs <= off.cpuMs * 1.05 && closed.requests === 0;
  const moves = logs.flatMap((log) =>
    Object.entries(ACTIONS).flatMap(([action, words]) => {
      const work = `Inspector with ${log.frames.toLocaleString("en")} frames, ${words}`;
      const { cpuMs, droppedFrames } = log[action];
      return [
        { work, unit: "CPU ms an animation frame", ours: cpuMs, goal: "under 16", met: cpuMs < 16 },
        { work, unit: "animation frames dropped", ours: droppedFrames },
      ];
    }),
  );
  return [
    { ...cost("closed", closed), goal: "within 5%", met: isFree },
    cost("open", open),
    ...moves,
  ];
}
