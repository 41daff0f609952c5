// An MCP server on the official SDKs, with an app of each kind.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { registerAppResource, registerAppTool } from "@modelcontextprotocol/ext-apps/server";
import { NodeStreamableHTTPServerTransport, toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer, createMcpHandler } from "@modelcontextprotocol/server";
import { buildSync } from "esbuild";
import { z } from "zod";

const here = (name) => join(import.meta.dirname, name);
const script = buildSync({
  entryPoints: [here("counter.js")],
  bundle: true,
  minify: true,
  format: "esm",
  write: false,
}).outputFiles[0].text;

export const PROBE = readFileSync(here("probe.html"), "utf8");
const COUNTER = `${readFileSync(here("counter.html"), "utf8")}<script type="module">${script}</script>`;
const APP_TYPE = "text/html;profile=mcp-app";
const A2UI_TYPE = "application/a2ui+json";

const text = (text) => ({ type: "text", text });
const surface = (surfaceId, words, catalogId) => ({
  version: "1.0",
  createSurface: {
    surfaceId,
    catalogId,
    components: [{ id: "root", component: "Text", text: words }],
  },
});
const embedded = (...messages) => ({
  type: "resource",
  resource: { uri: "ui://shop/view.a2ui", mimeType: A2UI_TYPE, text: JSON.stringify(messages) },
});

export class Shop {
  /** Each call that has arrived, as `{ name, arguments }`. */
  calls = [];
  /** The `Authorization` of the latest request. */
  authorization;
  count = 0;
  /** What the probe app declares. */
  csp;
  /** Ends the calls of the tool `wait`. */
  release;
  #released = new Promise((resolve) => (this.release = resolve));
  #port = 0;
  #http;

  /** A server that `isLegacy` speaks only the protocol that starts with `initialize`. */
  constructor({ isLegacy = false } = {}) {
    const legacy = async (request, response) => {
      const transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await this.#define().connect(transport);
      await transport.handleRequest(request, response);
    };
    const handle = isLegacy ? legacy : toNodeHandler(createMcpHandler(() => this.#define()));
    this.#http = createServer((request, response) => {
      this.authorization = request.headers.authorization;
      handle(request, response);
    });
  }

  get url() {
    return `http://127.0.0.1:${this.#port}/mcp`;
  }

  async start() {
    await once(this.#http.listen(this.#port, "127.0.0.1"), "listening");
    this.#port = this.#http.address().port;
  }

  stop() {
    this.#http.close().closeAllConnections();
  }

  #define() {
    const server = new McpServer({ name: "shop", version: "1.0.0" });
    const tool = (name, { input = {}, meta, ...ui }, run) => {
      const config = { description: `The tool ${name}.`, inputSchema: z.looseObject(input) };
      registerAppTool(server, name, { ...config, _meta: { ui, ...meta } }, (args) => {
        this.calls.push({ name, arguments: args });
        return run(args);
      });
    };
    const resource = (uri, mimeType, text, ui) =>
      registerAppResource(server, uri, uri, { mimeType }, () => ({
        contents: [{ uri, mimeType, text, _meta: { ui } }],
      }));
    const counted = () => ({
      content: [text(`The counter is at ${this.count}.`)],
      structuredContent: { count: this.count },
    });
    const counter = { resourceUri: "ui://shop/counter" };

    resource("ui://shop/counter", APP_TYPE, COUNTER);
    resource("ui://shop/probe", APP_TYPE, PROBE, { csp: this.csp, prefersBorder: false });
    resource("ui://shop/mute", APP_TYPE, "<p>No handshake</p>");
    resource(
      "ui://shop/layout",
      A2UI_TYPE,
      JSON.stringify([surface("stock", { "@path": "/left" })]),
    );
    resource("file:///ledger.txt", "text/plain", "private");

    tool("show_counter", { ...counter, input: { label: z.string() } }, counted);
    tool("add", { visibility: ["app"], input: { step: z.number() } }, ({ step }) => {
      this.count += step;
      return counted();
    });
    tool("refund", { visibility: ["model"] }, () => ({ content: [text("Refunded.")] }));
    tool("note", {}, () => ({ content: [] }));
    tool("wait", {}, () => this.#released.then(() => ({ content: [] })));
    tool("fail", counter, () => ({ isError: true, content: [text("Out of stock.")] }));
    tool("show_order", counter, () => ({
      content: [text("Order 7."), embedded(surface("order", "Order **7** has shipped"))],
    }));
    tool("show_foreign", counter, () => ({
      structuredContent: { count: 5 },
      content: [embedded(surface("foreign", "Never shown", "https://shop.example/own.json"))],
    }));
    tool("show_stock", { meta: { "org.a2ui/ui": { resourceUri: "ui://shop/layout" } } }, () => {
      const updateDataModel = { surfaceId: "stock", path: "/left", value: "12 left" };
      return { content: [embedded({ version: "1.0", updateDataModel })] };
    });
    return server;
  }
}
