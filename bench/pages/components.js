// Uses a large chart or table once in each animation frame.

import { eachFrame } from "./frames.js";

/** Does `step` in each of `per` frames. */
async function repeat(per, step) {
  let done = 0;
  return { per, ...(await eachFrame(() => (step(done), ++done === per))) };
}

export default (peer, out) => ({
  prepare: async () => void (await peer.mount(out)),
  shown: (selector) => eachFrame(() => out.querySelector(selector)),
  press: (selector, per) => repeat(per, () => out.querySelector(selector).click()),
  sweep(per) {
    const plot = out.querySelector(".agui-plot");
    const { x, y, width } = plot.getBoundingClientRect();
    plot.focus();
    return repeat(per, (done) => {
      const place = { clientX: x + (width * (done + 1)) / per, clientY: y };
      plot.dispatchEvent(new PointerEvent("pointermove", place));
    });
  },
  text: (selector) => out.querySelector(selector).textContent,
});
