// Works the inspector once an animation frame, as a developer's hand would.

import { eachFrame } from "./frames.js";

const STEPS = 120;
/** The seq that each slot shows. */
const seqs = new Map();

const find = (selector) =>
  document.querySelector("agui-inspector")?.shadowRoot.querySelector(selector);
const head = () => Number(find("[type=range]").max);

function enter(control, value) {
  control.value = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
}

/** Calls `step` with how far along it is, and then waits until the inspector has done. */
async function sweep(step) {
  let done = 0;
  const result = await eachFrame(() => {
    if (done < STEPS) return void step(done / STEPS, done++);
    return !find("[aria-busy=true]");
  });
  return { ...result, per: STEPS };
}

export default (peer, out) => ({
  async prepare(slots) {
    out.addEventListener("agui-update", ({ detail }) => seqs.set(detail.slot, detail.seq));
    slots.forEach((slot) => seqs.set(slot, 0));
    await peer.mount(out, slots);
  },
  async open() {
    await agui.inspect();
    await eachFrame(() => find("[role=status]").textContent.endsWith("found."));
    find("[value=Frames]").click();
  },
  async close() {
    find("[data-act=close]").click();
    await eachFrame(() => !find("section"));
  },
  /** Waits until each slot shows a frame after this seq. */
  async painted(seq) {
    while (Math.min(...seqs.values()) <= seq) {
      await new Promise((wake) => out.addEventListener("agui-update", wake, { once: true }));
    }
  },
  reached: (seq) => eachFrame(() => head() >= seq),
  first: () => Number(find("[type=range]").min),
  scroll: () => sweep((part) => (find(".list").scrollTop = find(".list").scrollHeight * part)),
  // A key for each tenth of a second.
  filter: () =>
    sweep(
      (_, at) => at % 6 || enter(find("[type=search]"), "append -the 1234567".slice(0, at / 6)),
    ),
  travel: () => sweep((part) => enter(find("[type=range]"), Math.round(head() * (1 - part)))),
});
