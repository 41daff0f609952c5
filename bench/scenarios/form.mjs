// A large form made from a JSON Schema: its first rendering, and typing in it with validation on.

import assert from "node:assert/strict";
import { edit, withPeer } from "../lib/agui.mjs";
import { collectGarbage } from "../lib/browser.mjs";
import { against, by, measure } from "../lib/report.mjs";
import { drivenPage } from "../lib/site.mjs";
import { KEYSTROKES, SLOT, form } from "../workloads.mjs";

/** `sizes` counts fields. */
export function run({ browser, reps, peers = ["agui", "rjsf", "floor"], sizes = [500] }) {
  const cases = sizes.flatMap((fields) => peers.map((peer) => ({ peer, fields })));
  return measure(cases, reps, async ({ peer, fields }) => {
    const files = await drivenPage("form", peer === "agui" ? peer : `form-${peer}`);
    return withPeer(browser, peer, files, (tab) => exercise(tab, peer, fields));
  });
}

export const compare = (rows) =>
  by(rows, "fields").flatMap(([fields, rows]) => {
    const lines = (what, step, goal) =>
      against(rows, {
        work: `Form of ${fields} fields, ${what}`,
        unit: "CPU ms",
        figure: (row) => row[step].cpuMs,
        goals: { rjsf: goal },
      });
    return [...lines("first render", "firstRender", 2), ...lines("a keystroke", "key", 3)];
  });

async function exercise({ page, call, cdp, cpu, stream }, peer, fields) {
  const { schema, data } = form(fields);
  const frame = edit(SLOT, "replace", schema, { format: "application/json+schema", initial: data });
  const press = async (keys) => {
    for (const key of keys) {
      await page.keyboard.press(key);
      await call("settle");
    }
    return { per: keys.length };
  };

  await call("prepare", fields);
  const render = () => Promise.all([call("firstRender"), stream?.push(frame)]);
  const firstRender = await cpu(async () => void (await render()));
  await collectGarbage(cdp);

  const field = page.locator("input:not([type=hidden])").first();
  await field.focus();
  await press(["End"]);
  const [first, ...rest] = KEYSTROKES;
  const firstKey = await cpu(() => press([first]));
  const key = await cpu(() => press(rest));
  assert.equal(await field.inputValue(), data.f0 + KEYSTROKES);

  if (peer !== "floor") {
    // This shows that validation is on.
    await field.fill("x");
    await field.blur();
    await page
      .getByText(/2 characters/)
      .first()
      .waitFor();
  }
  return { firstRender, firstKey, key };
}
