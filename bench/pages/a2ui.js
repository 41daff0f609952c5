// Drives an A2UI peer: mount(element) -> { send(messages), root(), paints?() }.

import { listSurface, rowAppend, valueUpdate } from "../workloads.mjs";
import { eachFrame } from "./frames.js";

export default (peer, out) => {
  let host, rows, messages;
  let updates = 0;
  const count = (selector) => host.root().querySelectorAll(selector).length;
  // Markdown may render later than its row, which is complete only once its three Texts are.
  const isComplete = () =>
    count("button:not([hidden])") === rows && count("p, .a2-text") === rows * 3;
  const sendAndRender = (list) => {
    let isSent = false;
    return eachFrame(() => {
      if (isSent) return isComplete();
      host.send(list);
      isSent = true;
    });
  };
  return {
    async prepare(count) {
      [rows, messages] = [count, listSurface(count)];
      host = await peer.mount(out);
    },
    firstRender: () => sendAndRender(messages),
    append: () => sendAndRender([rowAppend(rows++)]),
    /** One update a frame, and one more frame to show the last. */
    async updateEachFrame(count) {
      const [last, before] = [updates + count, host.paints?.()];
      await eachFrame(() => updates === last || void host.send([valueUpdate(updates++)]));
      return { per: host.paints ? host.paints() - before : count };
    },
    /** One update a task, back to back, while the browser keeps rendering frames. */
    burst: (ms) =>
      new Promise((resolve) => {
        const { port1, port2 } = new MessageChannel();
        const [deadline, first] = [performance.now() + ms, updates];
        port1.onmessage = () => {
          host.send([valueUpdate(updates++)]);
          if (performance.now() < deadline) port2.postMessage(0);
          else resolve(updates - first);
        };
        port2.postMessage(0);
      }),
    /** Waits for the last of `count` updates. */
    shows(count) {
      const { value } = valueUpdate(count - 1).updateDataModel;
      return eachFrame(() => host.root().textContent.includes(value));
    },
    text: () => host.root().textContent,
  };
};
