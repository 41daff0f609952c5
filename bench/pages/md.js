// Drives a Markdown peer: mount(element) -> { write(chunk), end(), prepare?(batches), paints?() }.

import { END_MARK, frameBatches } from "../workloads.mjs";
import { eachFrame } from "./frames.js";

export default (peer, out) => {
  let batches, sink;
  return {
    async prepare(bytes, rate) {
      batches = frameBatches(bytes, rate).map((tokens) => tokens.join(""));
      sink = await peer.mount(out);
      sink.prepare?.(batches);
      out.insertAdjacentHTML("afterend", '<div id="anchor"></div>');
      out.parentElement.scrollTop = 1e9;
    },
    // Batches are never merged, so every peer gets the same updates and a slow one takes longer.
    async run() {
      let sent = 0;
      const frames = await eachFrame(() => {
        if (sent === batches.length) return lastText(out).includes(END_MARK);
        sink.write(batches[sent++]);
        if (sent === batches.length) sink.end();
      });
      return { ...frames, batches: sent, paints: sink.paints?.() ?? sent };
    },
    shown() {
      const count = (tag) => [tag, out.querySelectorAll(tag).length];
      const { scrollTop, scrollHeight, clientHeight } = out.parentElement;
      return {
        census: Object.fromEntries(["h2", "li", "pre", "table"].map(count)),
        text: out.textContent,
        isEndInView: scrollHeight - scrollTop < clientHeight * 1.5,
      };
    },
  };
};

/** The text of the last paragraph, which is far cheaper to read than all of it. */
function lastText(element) {
  const last = element.lastElementChild;
  return last && element.localName !== "p" ? lastText(last) : element.textContent;
}
