// The `test` that every browser test uses.

import { Program, test as base, expect } from "../../crates/agui-test/playwright/index.js";
import { skipColorScheme } from "./firefox.js";
import { Gateway } from "./gateway.js";
import { Host, connector, loader } from "./host.js";
import { productCommand } from "./product.js";

export { expect };
export { append, data, edit, end } from "./gateway.js";
export { NONCE, connector, loader } from "./host.js";

export const test = base.extend({
  /** More arguments for `agui serve`, as in `test.use({ gatewayOptions: { args: [...] } })`. */
  gatewayOptions: [{ args: [] }, { option: true }],
  /** More environment variables for the product. */
  productEnv: [{}, { option: true }],

  browser: [
    async ({ browser, browserName }, use) => {
      if (browserName === "firefox") skipColorScheme(browser);
      await use(browser);
    },
    { scope: "worker" },
  ],

  host: async ({}, use) => {
    const host = new Host();
    await host.start();
    await use(host);
    host.stop();
  },

  /** `agui serve`, which allows the host's origin. */
  gateway: async ({ context, host, gatewayOptions }, use, testInfo) => {
    const gateway = new Gateway(["--allow-origin", host.origin, ...gatewayOptions.args]);
    await gateway.serve(thenClosePages(use, context), testInfo);
  },

  stream: async ({ gateway }, use) => use(await gateway.createStream()),

  /** `show(html)` opens a host page that is connected to `stream`, and waits until it is live. */
  show: async ({ page, host, gateway, stream }, use) => {
    await use(async (html, { connect, tab = page, ...options } = {}) => {
      const scripts = loader(gateway.url) + connector({ ...stream.options, ...connect });
      await tab.goto(host.page(html + scripts, options));
      await tab.waitForFunction(() => window.connection.state === "live");
    });
  },

  /** The template product, at `product.origin`. */
  product: async ({ context, productEnv }, use, testInfo) => {
    const product = new Program(productCommand({ env: productEnv }));
    await product.serve(thenClosePages(use, context), testInfo);
  },
});

/** Pages must go before their server does, or they would report its loss. */
export const closePages = (context) => Promise.all(context.pages().map((page) => page.close()));

const thenClosePages = (use, context) => async (server) => {
  await use(server);
  await closePages(context);
};
