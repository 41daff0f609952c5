// The bytes of script, WebAssembly and styles that a page downloads.

import { withStream } from "../lib/agui.mjs";
import { brotli, bundle, streamdownCss } from "../lib/bundle.mjs";
import { against, measure } from "../lib/report.mjs";

const page = (name) =>
  `export { mount as ${name.replaceAll("-", "_")} } from "./pages/${name}.js";`;
const AG_UI = `export { HttpAgent } from "@ag-ui/client";`;
const UNION = "@a2ui/lit + RJSF + @ag-ui/client";
const ENTRIES = {
  [UNION]: page("a2ui-lit") + page("form-rjsf") + AG_UI,
  "@a2ui/lit": page("a2ui-lit"),
  "@a2ui/react": page("a2ui-react"),
  "@ag-ui/client": AG_UI,
  rjsf: page("form-rjsf"),
  streamdown: page("md-streamdown"),
  "streamdown-core": page("md-streamdown-core"),
  "streaming-markdown": page("md-streaming-markdown"),
  marked: page("md-marked"),
};

export function run({ peers = ["agui", UNION] }) {
  const cases = peers.map((peer) => ({ peer }));
  return measure(cases, 1, async ({ peer }) => {
    const files = await (peer === "agui" ? runtime() : bundled(peer));
    const total = (pack) => files.reduce((sum, file) => sum + pack(file).length, 0);
    return { bytes: total(Buffer.from), brotliBytes: total(brotli) };
  });
}

export const compare = (rows) =>
  against(rows, {
    work: "All code for streams, Markdown, A2UI and forms",
    unit: "KB, brotli",
    figure: (row) => row.brotliBytes / 1000,
    goals: { [UNION]: 2 },
  });

async function bundled(peer) {
  const { js, css } = await bundle(ENTRIES[peer]);
  return [js, css, peer.startsWith("streamdown") && streamdownCss()].filter(Boolean);
}

/** `elements.js`, and every file that it or another names. The styles are in the WebAssembly. */
const runtime = () =>
  withStream("http://127.0.0.1", async ({ gateway }) => {
    const [names, files] = [new Set(["elements.js"]), []];
    for (const name of names) {
      const file = Buffer.from(await (await gateway.request(`/${name}`)).arrayBuffer());
      files.push(file);
      for (const [other] of String(file).matchAll(/elements-[\w.]+\.(js|wasm)/g)) names.add(other);
    }
    return files;
  });
