// MCP Apps in the template's page and in a qiankun sub-app.

import { Shop } from "../mcp/server.js";
import { expect } from "../support/fixtures.js";
import { COUNTER, app, inside, test } from "../support/mcp.js";
import { test as portalTest } from "../support/portal.js";

async function addOne(scope, count) {
  const counter = inside(scope, "Counter");
  await expect(counter.locator("output")).toHaveText("0", { timeout: 40_000 });
  await counter.getByRole("button", { name: "Add one" }).click();
  await expect(counter.locator("output")).toHaveText(String(count));
}

function directives(response) {
  const policy = response.headers()["content-security-policy"];
  return policy.replace(/nonce-[^']+/g, "nonce").split("; ");
}

test("the template allows no frame by default", async ({ page, product }) => {
  const policy = directives(await page.goto(product.origin));
  expect(policy).toContain("default-src 'none'");
  expect(policy.join()).not.toContain("frame-src");
});

test.describe("with apps on", () => {
  const secret = crypto.randomUUID();
  test.use({
    productEnv: ({ shop }, use) =>
      use({
        AGUI_TOKEN: secret,
        AGUI_MCP: `shop=${shop.url}`,
        AGUI_MCP_TOKEN_SHOP: "shop-key",
        AGUI_MCP_APPS: "1",
      }),
  });

  test("the template shows one under its strict policy", async ({ page, product, shop }) => {
    const policy = directives(await page.goto(product.origin));
    expect(policy).toContain("frame-src 'self'");
    expect(policy).toContain("script-src 'nonce' 'wasm-unsafe-eval'");
    expect(policy.join()).not.toContain("unsafe-inline");

    const handover = await page.locator("meta[name=agui]").getAttribute("content");
    const { stream } = JSON.parse(handover).address;
    await page.request.post(`${product.origin}/agui/streams/${stream}/frames`, {
      headers: { authorization: `Bearer ${secret}` },
      data: JSON.stringify(app(COUNTER, { slot: "sales:summary:main" })),
      failOnStatusCode: true,
    });
    await addOne(page, 1);
    await page.reload();
    await addOne(page, 2);
    expect(shop.authorization).toBe("Bearer shop-key");
  });
});

const subAppTest = portalTest.extend({
  productArguments: [
    async ({}, use) => {
      const shop = new Shop();
      await shop.start();
      await use(["--mcp", `shop=${shop.url}`, "--mcp-apps"]);
      shop.stop();
    },
    { scope: "worker" },
  ],
});

for (const isolation of ["strict", "experimental"]) {
  subAppTest(
    `an app works in a qiankun sub-app, with ${isolation} isolation`,
    async ({ page, portal }) => {
      await portal.open({ isolation, library: "apps" });
      await portal.gateway(app(COUNTER, { slot: "risk:notice:main" }));
      const counter = inside(portal.risk, "Counter");
      for (const theme of ["light", "dark"]) {
        await expect(counter.locator("output")).toHaveText("0", { timeout: 40_000 });
        await counter.getByRole("button", { name: "Add one" }).click();
        await expect(counter.locator("output")).not.toHaveText("0");
        await page.emulateMedia({ colorScheme: theme });
        await expect(counter.locator("html")).toHaveAttribute("data-theme", theme);
        await portal.go("analyst");
        expect(page.frames()).toHaveLength(1);
        await portal.go("desk");
      }
    },
  );
}
