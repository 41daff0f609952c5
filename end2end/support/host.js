import { once } from "node:events";
import { createServer } from "node:http";

/** The nonce that a host page's scripts and styles need. */
export const NONCE = "dGVzdC1ub25jZQ";

const POLICY = [
  "default-src 'none'",
  `script-src 'nonce-${NONCE}' 'wasm-unsafe-eval'`,
  `style-src 'nonce-${NONCE}'`,
  "connect-src http://127.0.0.1:* ws://127.0.0.1:*",
  "img-src data:",
  "frame-src http://127.0.0.1:*/agui/mcp/sandbox",
].join("; ");

/** Serves plain HTML pages under a strict CSP, from an origin that is not the gateway's. */
export class Host {
  origin;
  #pages = new Map();
  #server = createServer(async (request, response) => {
    const parts = this.#pages.get(request.url);
    response.writeHead(parts ? 200 : 404, {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": POLICY,
    });
    for (const part of parts ?? []) response.write(await part);
    response.end();
  });

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.origin = `http://127.0.0.1:${this.#server.address().port}`;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  /** Gives the URL of a new page. A `body` that is a list of promises is sent as they resolve. */
  page(body, { lang = "en", css = "" } = {}) {
    const path = `/page-${this.#pages.size}`;
    const head = `<!doctype html><html lang="${lang}"><title>Host</title>
      <meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
      <style nonce="${NONCE}">${css}</style><body>`;
    this.#pages.set(path, [head, body].flat());
    return this.origin + path;
  }
}

/** The tag that loads the runtime from a gateway. */
export const loader = (url) => `<script nonce="${NONCE}" src="${url}/elements.js"></script>`;

/** The tag that connects, and leaves the handle in `window.connection`. */
export const connector = (options) =>
  `<script nonce="${NONCE}">window.connection = agui.connect(${JSON.stringify(options)})</script>`;
