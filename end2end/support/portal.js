// The qiankun example, and what tests do in its portal.

import { randomUUID } from "node:crypto";
import { Example } from "../../examples/qiankun/example.js";
import { test as base, expect } from "./fixtures.js";
import { countInstances } from "./page.js";
import { productCommand } from "./product.js";
import { Program } from "./program.js";

export const test = base.extend({
  /** More arguments for the product's server. */
  productArguments: [[], { scope: "worker", option: true }],

  example: [
    async ({ productArguments }, use) => {
      const [example, secret] = [await Example.listen(), randomUUID()];
      const args = [...example.gatewayArguments, "--pace", "5", ...productArguments];
      const product = new Program(productCommand({ args, env: { AGUI_TOKEN: secret } }));
      await product.start();
      example.useProduct(product.origin, secret);
      await use({ origins: example.origins, secret });
      example.stop();
      await product.remove();
    },
    { scope: "worker" },
  ],

  portal: async ({ page, example, problems }, use) => {
    // single-spa warns of a start that takes seconds, as that of a debug build may.
    problems.expect(/single-spa minified message #(1|31):/);
    await countInstances(page);
    await use(new Portal(page, example));
  },
});

class Portal {
  constructor(page, example) {
    Object.assign(this, { page, example });
    this.risk = page.getByRole("region", { name: "Supplier risk" });
    this.decision = page.getByRole("region", { name: "Decision" });
    this.review = page.getByRole("region", { name: "Review" });
    this.analyst = page.locator("#analyst-app");
  }

  async open(settings, view = "desk") {
    const session = this.page.waitForResponse("**/session.json");
    await this.page.goto(
      `${this.example.origins.portal}/?${new URLSearchParams(settings)}#${view}`,
    );
    this.connection = (await (await session).json()).connection;
    await expect(this.page.getByRole("searchbox")).toBeEnabled({ timeout: 40_000 });
    await this.#isLive(view);
  }

  async go(view) {
    await this.page.locator(`nav [href="#${view}"]`).click();
    await this.#isLive(view);
  }

  async search(text) {
    await this.page.getByRole("searchbox").fill(text);
  }

  /** Asks the gateway about the stream, or with `frames` pushes them. */
  async gateway(...frames) {
    const { url, stream } = this.connection;
    const body = frames.map((frame) => JSON.stringify(frame)).join("\n");
    const response = await fetch(`${url}/streams/${stream}${body && "/frames"}`, {
      headers: { authorization: `Bearer ${this.example.secret}` },
      ...(body && { method: "POST", body }),
    });
    expect(response.ok).toBe(true);
    return response.json();
  }

  /** Waits until the gateway has one viewer, and the page this many instances of wasm. */
  async holdsOneConnection(instances = 1) {
    await expect.poll(async () => (await this.gateway()).viewers).toBe(1);
    expect(await this.page.evaluate(() => window.instances.length)).toBe(instances);
  }

  #isLive(view) {
    const live =
      view === "desk" ? this.review.getByText("live") : this.analyst.locator("[data-live]");
    return expect(live).toBeVisible({ timeout: 40_000 });
  }
}
