// The browser's own cost: parses before the clock starts, then replays only the DOM appends. The
// blocks go in contained groups of 32, so that layout and paint can skip the finished ones.

import * as smd from "streaming-markdown";

export function mount(out) {
  const renderer = smd.default_renderer(out);
  let group;
  const grouping = {
    ...renderer,
    add_token(data, type) {
      if (data.index === 0 && (!group || group.childElementCount >= 32)) {
        group = data.nodes[0] = out.appendChild(document.createElement("div"));
        group.style.contain = "content";
      }
      renderer.add_token(data, type);
    },
  };
  const script = [];
  const record = (name) => [
    name,
    (_, ...args) => script.at(-1).push(() => grouping[name](renderer.data, ...args)),
  ];
  const recorder = ["add_token", "end_token", "add_text", "set_attr"].map(record);
  let at = 0;
  return {
    prepare(batches) {
      const parser = smd.parser(Object.fromEntries(recorder));
      for (const batch of batches) {
        script.push([]);
        smd.parser_write(parser, batch);
      }
      smd.parser_end(parser);
    },
    write: () => script[at++].forEach((append) => append()),
    end() {},
  };
}
