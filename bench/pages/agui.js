// agui in a driven page. Its content comes over the network, so the page itself has nothing to send.

import { SLOT } from "../workloads.mjs";
import { eachFrame } from "./frames.js";

/** Shows slots, and resolves once they are live. `paints()` counts the frames that changed them. */
export async function mount(out, slots = [SLOT]) {
  out.innerHTML = slots.map((slot) => `<agui-slot name="${slot}"></agui-slot>`).join("");
  let [paints, counted] = [0, undefined];
  out.addEventListener("agui-update", () => {
    const frame = document.timeline.currentTime;
    if (frame !== counted) [paints, counted] = [paints + 1, frame];
  });
  await eachFrame(() => [...out.children].every((slot) => slot.dataset.state === "live"));
  const nothing = () => {};
  return { write: nothing, end: nothing, send: nothing, root: () => out, paints: () => paints };
}
