// Watches agui's slots while frames pour in.

import { END_MARK } from "../workloads.mjs";
import { eachFrame } from "./frames.js";

export default (peer, out) => ({
  prepare: async (slots) => void (await peer.mount(out, slots)),
  run() {
    let finished = 0;
    return eachFrame(() => {
      while (out.children[finished]?.textContent.endsWith(END_MARK)) finished++;
      return finished === out.children.length;
    });
  },
  texts: () => [...out.children].map((slot) => slot.textContent),
});
