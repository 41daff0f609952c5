// The servers of the portal and of its React and Vue apps. The product is the gateway for all.

import { once } from "node:events";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { runAgent } from "./agent.js";
import { bundle } from "./bundle.js";

const TYPES = {
  ".css": "text/css",
  ".js": "text/javascript",
  ".json": "application/json",
  ".wasm": "application/wasm",
};

export class Example {
  /** Of `portal`, `risk`, `review` and `analyst`. */
  origins = {};
  #servers = [];
  #secret;
  #ending = new AbortController();

  /** `ports` may name one for each app; the others get a free one. */
  static async listen(ports = {}) {
    const example = new Example();
    for (const [app, files] of Object.entries(await bundle())) {
      const server = createServer(async (request, response) => {
        const { pathname } = new URL(request.url, "http://app");
        const isSignIn = app === "portal" && pathname === "/session.json";
        const body = isSignIn ? await example.#signIn() : files.get(pathname);
        response.writeHead(body ? 200 : 404, {
          "content-type": TYPES[extname(pathname)] ?? "text/html; charset=utf-8",
          // qiankun fetches a sub-app's files from the portal's origin.
          ...(app !== "portal" && { "access-control-allow-origin": example.origins.portal }),
        });
        response.end(body);
      });
      await once(server.listen(ports[app] ?? 0, "127.0.0.1"), "listening");
      example.origins[app] = `http://127.0.0.1:${server.address().port}`;
      example.#servers.push(server);
    }
    return example;
  }

  get gatewayArguments() {
    const catalog = join(import.meta.dirname, "catalog.json");
    return ["--allow-origin", this.origins.portal, "--outside-agent", "risk", "--catalog", catalog];
  }

  useProduct(origin, secret) {
    this.origins.analyst = origin;
    this.#secret = secret;
  }

  stop() {
    this.#ending.abort();
    this.#servers.forEach((server) => server.close().closeAllConnections());
  }

  /** Gives the visitor a stream. A real portal would look up its signed-in user's. */
  async #signIn() {
    const url = `${this.origins.analyst}/agui`;
    const headers = { authorization: `Bearer ${this.#secret}` };
    const created = await fetch(`${url}/streams`, { method: "POST", headers });
    const { id, viewerToken } = await created.json();
    const { signal } = this.#ending;
    runAgent(`${url}/streams/${id}`, { headers, signal }).catch(
      (error) => signal.aborted || console.error(error),
    );
    const connection = { url, stream: id, token: viewerToken };
    return JSON.stringify({ connection, origins: this.origins });
  }
}
