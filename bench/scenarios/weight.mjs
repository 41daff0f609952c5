// The bytes of script, WebAssembly and styles that a page downloads.

import { append, component, edit, surface, withGateway } from "../lib/agui.mjs";
import { withPage } from "../lib/browser.mjs";
import { brotli, bundle, streamdownCss } from "../lib/bundle.mjs";
import { shows } from "../lib/live.mjs";
import { against, measure } from "../lib/report.mjs";
import { html, withSite } from "../lib/site.mjs";
import { SLOT, form, listSurface, markdown } from "../workloads.mjs";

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

export function run({ browser, peers = ["agui", UNION] }) {
  const cases = peers.map((peer) => ({ peer }));
  return measure(cases, 1, async ({ peer }) => {
    const [files, later = []] = peer === "agui" ? await runtime(browser) : [await bundled(peer)];
    const total = (files, pack) => files.reduce((sum, file) => sum + pack(file).length, 0);
    return {
      bytes: total(files, Buffer.from),
      brotliBytes: total(files, brotli),
      laterBrotliBytes: total(later, brotli),
    };
  });
}

export function compare(rows) {
  const unit = "KB, brotli";
  const later = rows.find((row) => row.peer === "agui")?.laterBrotliBytes / 1000;
  return [
    ...against(rows, {
      work: "All code for streams, Markdown, A2UI and forms",
      unit,
      figure: (row) => row.brotliBytes / 1000,
      goals: { [UNION]: 2 },
    }),
    { work: "More, for a page with a chart, a table or another component", unit, ours: later },
  ];
}

async function bundled(peer) {
  const { js, css } = await bundle(ENTRIES[peer]);
  return [js, css, peer.startsWith("streamdown") && streamdownCss()].filter(Boolean);
}

/** What a page fetches to show Markdown, a surface and a form, and what it then adds for a chart. */
function runtime(browser) {
  const files = {};
  const visit = async ({ page }, origin, gateway) => {
    const [stream, fetched] = [await gateway.createStream(), []];
    page.on("response", (it) => /\.(js|wasm|css)$/.test(it.url()) && fetched.push(it.body()));
    const take = () => Promise.all(fetched.splice(0));
    await stream.push(
      append(SLOT, markdown(5_000)),
      ...surface(listSurface(4)),
      edit(SLOT, "append", form(5).schema, { format: "application/json+schema" }),
    );
    // Connected before the runtime is there, the page would also fetch the styles for a preview.
    files["/"] = html(
      "",
      `<agui-slot name="${SLOT}"></agui-slot>
<script src="${gateway.url}/elements.js"></script>
<script>agui.ready.then(() => agui.connect(${JSON.stringify(stream.options)}))</script>`,
    );
    await page.goto(origin);
    await shows(page, "Field 4");
    const first = await take();

    const props = { title: "Orders by day", data: [{ day: 1, orders: 2 }] };
    await stream.push(component("mount", "line-chart", props));
    await shows(page, props.title);
    return [first, await take()];
  };
  return withSite(files, (origin) =>
    withGateway(origin, (gateway) => withPage(browser, (tab) => visit(tab, origin, gateway))),
  );
}
