// Drives a form peer: mount(element) -> { send({ schema, data }) }.

import { form } from "../workloads.mjs";
import { eachFrame } from "./frames.js";

export default (peer, out) => {
  let host, fields, workload;
  return {
    async prepare(count) {
      [fields, workload] = [count, form(count)];
      host = await peer.mount(out);
    },
    firstRender() {
      let isSent = false;
      return eachFrame(() => {
        if (isSent) return out.querySelectorAll("input:not([type=hidden]),select").length >= fields;
        host.send(workload);
        isSent = true;
      });
    },
    settle: () => eachFrame(() => true),
  };
};
