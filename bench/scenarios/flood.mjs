// 12,000 frames a second. The gateway merges those for one slot; spread over 200 slots, the browser
// must take every one.

import assert from "node:assert/strict";
import { append, pushEachFrame, withPeer } from "../lib/agui.mjs";
import { measure } from "../lib/report.mjs";
import { drivenPage } from "../lib/site.mjs";
import { END_MARK, markdown, tokens } from "../workloads.mjs";

const SECONDS = 5;

export function run({ browser, reps, sizes = [1, 200], rates = [12_000] }) {
  const cases = sizes.flatMap((slots) => rates.map((rate) => ({ slots, rate })));
  return measure(cases, reps, async ({ slots, rate }) => {
    const names = Array.from({ length: slots }, (_, index) => `chat:flood:${index}`);
    const total = rate * SECONDS;
    const pieces = tokens(markdown(total * 5)).slice(0, total);
    pieces.fill(END_MARK, -slots);
    const frames = pieces.map((it, at) => append(names[at % slots], it, { format: "text/plain" }));
    const batches = Map.groupBy(frames, (_, at) => Math.floor((at * 60) / rate));

    const files = await drivenPage("flood", "agui");
    return withPeer(browser, "agui", files, async ({ call, cpu, stream }) => {
      await call("prepare", names);
      const result = await cpu(async () => {
        const start = performance.now();
        const pushed = pushEachFrame(stream, [...batches.values()]).then(() => performance.now());
        const [shown, ended] = await Promise.all([call("run"), pushed]);
        return { ...shown, pushedPerSecond: (total * 1000) / (ended - start) };
      });
      const wanted = names.map((_, slot) => pieces.filter((_, at) => at % slots === slot).join(""));
      assert.ok((await call("texts")).join("\0") === wanted.join("\0"), "characters were lost");
      return result;
    });
  });
}

export const compare = (rows) =>
  rows.flatMap(({ slots, rate, droppedFrames, pushedPerSecond, cpuMs }) => {
    const work = `${rate.toLocaleString("en")} frames/s into ${slots} slot${slots > 1 ? "s" : ""}`;
    const met = droppedFrames === 0 && pushedPerSecond > rate * 0.98;
    return [
      { work, unit: "animation frames dropped", ours: droppedFrames, goal: "none", met },
      { work, unit: "CPU ms a second", ours: cpuMs / SECONDS },
    ];
  });
