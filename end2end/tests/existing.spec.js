// agui inside someone's own app, under `/help` and behind that app's sign-in.

import { readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { examples } from "../support/docs.js";
import { test as base, expect } from "../support/fixtures.js";
import { root, serverBin, siteRoot } from "../support/locations.js";
import { Program } from "../support/program.js";

const test = base.extend({
  kind: ["axum", { option: true }],
  baseURL: async ({ kind }, use, testInfo) => {
    const app = new Program((address, data) => ({
      file: join(dirname(serverBin), "existing-app"),
      args: [kind, data],
      env: { LEPTOS_SITE_ADDR: address, LEPTOS_SITE_ROOT: siteRoot },
    }));
    await app.serve(() => use(app.origin), testInfo);
  },
});

for (const kind of ["axum", "leptos"]) {
  for (const javaScriptEnabled of [true, false]) {
    test.describe(`in ${kind}, with JavaScript ${javaScriptEnabled ? "on" : "off"}`, () => {
      test.use({ kind, javaScriptEnabled });

      test("each user has a conversation of their own", async ({ page, agui, problems }) => {
        problems.expect(/favicon/);
        const transcript = agui.slot("chat:transcript:main");
        await page.goto("/sign-in/first");
        if (javaScriptEnabled) await agui.live();
        let loads = 0;
        page.on("load", () => loads++);

        await page.getByRole("textbox").fill("Where is my order?");
        await page.getByRole("button", { name: "Send" }).click();
        await page.getByLabel("Order number").fill("42");
        await page.getByRole("button", { name: "Submit" }).click();
        await expect(transcript).toContainText("Order 42 is on its way.");
        expect(loads > 0).toBe(!javaScriptEnabled);

        await page.goto("/sign-in/second");
        await expect(transcript).not.toContainText("Order 42");
        await page.goto("/sign-in/first");
        await expect(transcript).toContainText("Order 42 is on its way.");
      });
    });
  }
}

test("a stranger is refused, and nothing stands outside the base path", async ({ request }) => {
  const status = async (path) => (await request.get(path)).status();
  expect([await status("/"), await status("/help/agui/conversation")]).toEqual([401, 401]);
  await request.get("/sign-in/first");
  const { stream } = await (await request.get("/help/agui/conversation")).json();
  const html = `/agui/streams/${stream}/html?slot=a:b:c`;
  expect([await status(`/help${html}`), await status(html)]).toEqual([200, 404]);
  const headers = { origin: "https://other.example", "sec-fetch-site": "cross-site" };
  expect((await request.get("/help/agui/conversation", { headers })).status()).toBe(403);
  await request.get("/sign-in/second");
  expect(await status(`/help${html}`)).toBe(403);
});

test("a page that is rendered in the browser connects as the guide says", async ({
  page,
  agui,
  problems,
}) => {
  // Chromium takes a page that a test has made up for a public one, so this one falls back to SSE.
  problems.expect(/favicon/, /LOCAL_NETWORK_ACCESS/);
  await page.request.get("/sign-in/first");
  const [body] = examples("docs/existing-apps.md", "html");
  await page.route("/orders", (route) => route.fulfill({ body, contentType: "text/html" }));
  await page.goto("/orders");
  await page.waitForFunction(() => window.connection?.state === "live");
  await page.evaluate(() => window.connection.prompt("Hello"));
  await expect(agui.slot("chat:transcript:main").getByLabel("Order number")).toBeVisible();
});

test("the guide's Rust is the example's", () => {
  const squeezed = (code) => code.replace(/\s+/g, "");
  const folder = join(root, "examples/existing/src");
  const source = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  const blocks = examples("docs/existing-apps.md", "rust");
  expect(blocks).toHaveLength(3);
  for (const block of blocks) expect(squeezed(source.join(""))).toContain(squeezed(block));
});
