// Serves the pages under test on loopback.

import { once } from "node:events";
import { createServer } from "node:http";
import { bundle } from "./bundle.mjs";

export const html = (css, rest) => `<!doctype html><meta charset="utf-8">
<link rel="icon" href="data:,"><style>${css}
body{margin:0;font:16px/1.5 sans-serif}#out{width:760px}</style>${rest}`;

const TYPES = { "/": "text/html", "/app.js": "text/javascript", "/agent": "text/event-stream" };

/** Serves `{ path: body }` while `use(origin)` runs. Each body is read when it is asked for. */
export async function withSite(files, use, headers = {}) {
  const server = createServer(({ url }, response) => {
    if (!(url in files)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": TYPES[url], ...headers }).end(files[url]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    return await use(`http://127.0.0.1:${server.address().port}`);
  } finally {
    server.close().closeAllConnections();
  }
}

/** The files of a page in which `pages/DRIVER.js` drives `pages/PEER.js`, as `window.bench`. */
export async function drivenPage(driver, peer, moreCss = "") {
  const { js, css } = await bundle(`import * as peer from "./pages/${peer}.js";
    import drive from "./pages/${driver}.js";
    window.bench = drive(peer, document.getElementById("out"));`);
  const body = '<main><div id="out"></div></main><script type="module" src="/app.js"></script>';
  return { "/": html(css + moreCss, body), "/app.js": js };
}
