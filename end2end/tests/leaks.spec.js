// Mounts and unmounts the qiankun example's three sub-apps, and measures what stays behind.

import { expect } from "../support/fixtures.js";
import { nextFrame } from "../support/page.js";
import { test } from "../support/portal.js";

/** Cycles that let each table reach its size. */
const WARM_UP = 30;
/** Cycles between collections. Memory of wasm never shrinks, so garbage must not pile up in it. */
const BATCH = 10;
/** qiankun patches the DOM's prototypes again at each mount, which keeps about half of this. */
const MOST_BYTES_A_CYCLE = 512;

/** Each cycle mounts the Leptos app, and then the React and Vue apps, until their slots show. */
const cycle = (page, count) =>
  page.evaluate(async (count) => {
    const visit = (view, slots) =>
      new Promise((done) => {
        const waiting = new Set(slots);
        const listening = new AbortController();
        const note = ({ type, detail }) => {
          waiting.delete(type === "agui-update" ? detail.slot : type);
          if (!waiting.size) done(listening.abort());
        };
        waiting.add("single-spa:routing-event");
        for (const name of ["agui-update", "single-spa:routing-event"]) {
          addEventListener(name, note, listening);
        }
        history.replaceState(null, "", view);
      });
    for (let done = 0; done < count; done++) {
      await visit("#analyst", ["chat:transcript:main"]);
      await visit("#desk", ["risk:notice:main", "risk:form:review"]);
    }
  }, count);

async function cycleAndCollect(page, devtools, count) {
  for (let done = 0; done < count; done += BATCH) {
    await cycle(page, BATCH);
    // Closures of wasm are freed by finalizers, which can leave more for the next collection.
    for (let round = 0; round < 3; round++) {
      await devtools.send("HeapProfiler.collectGarbage");
      await nextFrame(page);
    }
  }
}

/** The bytes of the page's own values. V8's compiled code grows for as long as it optimises. */
async function heapBytes(devtools) {
  let json = "";
  const add = ({ chunk }) => (json += chunk);
  devtools.on("HeapProfiler.addHeapSnapshotChunk", add);
  await devtools.send("HeapProfiler.takeHeapSnapshot");
  devtools.off("HeapProfiler.addHeapSnapshotChunk", add);
  const { snapshot, nodes } = JSON.parse(json);
  const { node_fields: fields, node_types: types } = snapshot.meta;
  const [type, size] = ["type", "self_size"].map((name) => fields.indexOf(name));
  let bytes = 0;
  for (let at = 0; at < nodes.length; at += fields.length) {
    if (/^(object|closure|array|.*string)$/.test(types[type][nodes[at + type]])) {
      bytes += nodes[at + size];
    }
  }
  return bytes;
}

async function measure(page, devtools) {
  const { nodes, jsEventListeners: listeners } = await devtools.send("Memory.getDOMCounters");
  const heap = await heapBytes(devtools);
  const wasm = await page.evaluate(() =>
    window.instances.reduce((sum, { exports }) => sum + exports.memory.buffer.byteLength, 0),
  );
  return { nodes, listeners, heap, wasm };
}

for (const [cycles, settings] of [
  [500, { library: "both", isolation: "strict", runtime: "package" }],
  // Here the connection closes and opens with each change of apps.
  [100, { library: "apps", isolation: "none", runtime: "product" }],
]) {
  test(`${cycles} cycles leave nothing behind, with the library in ${settings.library}`, async ({
    page,
    portal,
  }) => {
    test.setTimeout(600_000);
    await portal.open(settings);
    await portal.search("Harbor");
    await expect(portal.review.getByLabel("Reason")).toBeVisible();
    await page.evaluate(() => agui.join().prompt("Hello"));
    const devtools = await page.context().newCDPSession(page);
    const subscriptions = async () => {
      const { viewers, slots } = await portal.gateway();
      return { viewers, slots };
    };

    await cycleAndCollect(page, devtools, WARM_UP);
    const [before, subscribed] = [await measure(page, devtools), await subscriptions()];
    await cycleAndCollect(page, devtools, cycles);
    const after = await measure(page, devtools);
    await test.info().attach("figures", { body: JSON.stringify({ before, after }) });

    expect(subscribed.viewers).toBe(1);
    await expect.poll(subscriptions).toEqual(subscribed);
    expect(after.nodes).toBeLessThanOrEqual(before.nodes);
    expect(after.listeners).toBeLessThanOrEqual(before.listeners);
    expect(after.wasm).toBe(before.wasm);
    expect((after.heap - before.heap) / cycles).toBeLessThan(MOST_BYTES_A_CYCLE);
  });
}
