// A gateway with apps turned on, an MCP server, and two servers that apps may try to reach.

import { once } from "node:events";
import { createServer } from "node:http";
import { Shop } from "../mcp/server.js";
import { test as base, data, expect } from "./fixtures.js";

export const SLOT = "chat:app:main";
export const PLACE = `<agui-slot name="${SLOT}"></agui-slot>`;

export const COUNTER = {
  title: "Counter",
  server: "shop",
  resourceUri: "ui://shop/counter",
  toolInput: { label: "Visitors" },
  toolResult: { structuredContent: { count: 0 } },
};
export const PROBE = { title: "Probe", server: "shop", resourceUri: "ui://shop/probe" };

/** The frame that mounts an app, or with `action` changes it. */
export const app = (props, { id = "app", action = "mount", slot = SLOT, ...options } = {}) =>
  data({
    kind: "agui",
    action,
    componentId: id,
    componentType: "McpApp",
    props,
    options: { slot, ...options },
  });

/** The inside of the app with this title. */
export const inside = (scope, title) =>
  scope.frameLocator(`iframe[title="${title}"]`).frameLocator("iframe");

/** Waits until the app with this title has started, and gives its frame. */
export async function started(page, title) {
  const outer = page.locator(`figure[data-state=running] iframe[title="${title}"]`);
  await expect(outer).toBeAttached({ timeout: 40_000 });
  const relay = await (await outer.elementHandle()).contentFrame();
  return relay.childFrames()[0];
}

/** Makes a request as the probe app does, and gives the answer. */
export const ask = (frame, method, params) =>
  frame.evaluate(([method, params]) => window.ask(method, params), [method, params]);

/** A server that notes each connection and request. */
async function listener({}, use) {
  const seen = { connections: 0, paths: [] };
  const server = createServer((request, response) => {
    seen.paths.push(request.url);
    response.writeHead(200, { "access-control-allow-origin": "*" }).end("reached");
  });
  server.on("connection", () => seen.connections++);
  server.on("upgrade", (request, socket) => (seen.paths.push(request.url), socket.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  await use(Object.assign(seen, { origin: `http://127.0.0.1:${server.address().port}` }));
  server.close().closeAllConnections();
}

export const test = base.extend({
  shopOptions: [{}, { option: true }],
  shop: async ({ shopOptions }, use) => {
    const shop = new Shop(shopOptions);
    await shop.start();
    await use(shop);
    shop.stop();
  },

  /** The operator lets apps reach this one. */
  allowed: listener,
  outsider: listener,

  mcpArguments: async ({ shop, allowed }, use) => {
    const allow = [allowed.origin, allowed.origin.replace("http", "ws")].join();
    await use(["--mcp", `shop=${shop.url}`, "--mcp-apps", "--mcp-allow", allow]);
  },
  gatewayOptions: async ({ mcpArguments }, use) => use({ args: mcpArguments }),

  /** `probe(props)` shows the probe app, and gives its frame. */
  probe: async ({ page, show, stream }, use) => {
    await use(async (props, options) => {
      if (page.url() === "about:blank") await show(PLACE);
      await stream.push(app({ ...PROBE, ...props }, options));
      return started(page, props?.title ?? PROBE.title);
    });
  },
});
