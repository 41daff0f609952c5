// Pages that meet another build than their own: after a deploy, and behind a balancer during one.

import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  closePages,
  append,
  test as base,
  connector,
  expect,
  loader,
} from "../support/fixtures.js";
import { aguiBin, siteRoot } from "../support/locations.js";
import { Nginx } from "../support/nginx.js";
import { productCommand } from "../support/product.js";
import { Program } from "../support/program.js";

const OUTAGE = /WebSocket connection|ERR_CONNECTION|ERR_EMPTY|ERR_INCOMPLETE/;
const MISSING = /404|dynamically imported module|was preloaded/;
const SLOT = "demo:answer:main";

const live = (page) => expect(page.locator("header[data-live]")).toBeVisible({ timeout: 40_000 });
const bundle = (page) => page.locator("link[rel=preload]").getAttribute("href");

const test = base.extend({
  /** Starts a server for the rest of the test. */
  run: async ({ context }, use, testInfo) => {
    const ends = [];
    await use(async (server, ...args) => {
      ends.push(() => (server.remove ? server.remove(testInfo) : server.stop()));
      await server.start(...args);
      return server;
    });
    await closePages(context);
    for (const end of ends) await end();
  },

  /** The product's files as the next build has them. */
  nextSite: async ({}, use, testInfo) => {
    const site = testInfo.outputPath("site");
    cpSync(siteRoot, site, { recursive: true });
    appendFileSync(join(site, "pkg/app.js"), "\nwindow.isNext = true;");
    await use(site);
  },
});

/** A node of the product. `deploy(site)` replaces it with another build. */
function product(site, env) {
  const args = ["--pace", "5"];
  const node = new Program((...place) => productCommand({ site, args, env })(...place));
  return Object.assign(node, { deploy: (next) => ((site = next), node.restart()) });
}

/** Requests for `files` go round `nodes`, and all others to the last, which has the stream. */
function balancer(run, files, nodes) {
  const servers = nodes.map(({ origin }) => `server ${new URL(origin).host};`).join(" ");
  const directives = `proxy_http_version 1.1; proxy_set_header Host $http_host;
    proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $http_connection;
    location ~ ${files} { proxy_pass http://nodes; }
    location / { proxy_pass ${nodes.at(-1).origin}; }`;
  return run(new Nginx(), directives, `upstream nodes { ${servers} }`);
}

test("the product's bundle is cached for good, and other files until they change", async ({
  product: { origin },
}) => {
  const [wasm] = /\/pkg\/[0-9a-f]{16}\/app\.wasm/.exec(await (await fetch(origin)).text());
  const { headers } = await fetch(origin + wasm, { method: "HEAD" });
  expect(headers.get("cache-control")).toContain("immutable");
  expect(headers.get("content-type")).toBe("application/wasm");
  for (const path of ["/favicon.svg", "/agui/runtime.js", "/agui/elements.css", "/qiankun"]) {
    const first = (await fetch(origin + path)).headers;
    expect(first.get("cache-control"), path).toBe("no-cache");
    const again = await fetch(origin + path, { headers: { "if-none-match": first.get("etag") } });
    expect(again.status, path).toBe(304);
  }
});

test("an open page takes up a new build, with its answer and what was typed", async ({
  page,
  run,
  nextSite,
  problems,
}) => {
  problems.expect(OUTAGE, MISSING);
  const node = await run(product(siteRoot));
  await page.goto(node.origin);
  await live(page);
  await page.getByRole("button", { name: "Revenue by region in 2026" }).click();
  await expect(page.locator(".transcript")).toContainText("up 1.3%");
  await page.getByRole("textbox").first().fill("那去年呢？");

  await node.deploy(nextSite);
  await page.waitForFunction(() => window.isNext);
  await live(page);
  await expect(page.locator(".transcript")).toContainText("up 1.3%");
  await expect(page.getByLabel("Your question")).toHaveValue("那去年呢？");
  await expect(page.getByLabel("Your question")).toBeFocused();
});

test("a restart reloads nothing, and an app may refuse the reload for a new build", async ({
  page,
  run,
  nextSite,
  problems,
}) => {
  problems.expect(OUTAGE, MISSING);
  const node = await run(product(siteRoot));
  await page.goto(node.origin);
  await live(page);
  await page.evaluate(() => {
    window.outdated = 0;
    document.addEventListener("agui-outdated", (it) => (it.preventDefault(), window.outdated++));
  });
  const checked = page.waitForResponse((it) => it.request().method() === "HEAD");
  await node.restart();
  expect((await checked).status()).toBe(200);
  expect(await page.evaluate(() => window.outdated)).toBe(0);

  await node.deploy(nextSite);
  await page.waitForFunction(() => window.outdated === 1);
  await live(page);
  expect(await page.evaluate(() => [window.outdated, window.isNext])).toEqual([1, undefined]);
});

test("a page whose bundle is gone before it has loaded gets the new one", async ({
  page,
  run,
  nextSite,
  problems,
}) => {
  problems.expect(OUTAGE, MISSING);
  const node = await run(product(siteRoot));
  const { promise: deployed, resolve: release } = Promise.withResolvers();
  await page.route("**/pkg/**", (route) => deployed.then(() => route.continue()));
  await page.goto(node.origin, { waitUntil: "commit" });
  await page.getByLabel("Your question").fill("Monthly revenue");
  const old = await bundle(page);

  await node.deploy(nextSite);
  release();
  await live(page);
  expect(await bundle(page)).not.toBe(old);
  await expect(page.getByLabel("Your question")).toHaveValue("Monthly revenue");
});

test("beside two nodes of another build, a page finds its own files with no reload", async ({
  page,
  run,
  nextSite,
}) => {
  const nodes = await Promise.all([siteRoot, siteRoot, nextSite].map((it) => run(product(it))));
  const { origin } = await balancer(run, "^/pkg/", nodes);
  const requests = [];
  page.on("request", (request) => requests.push(request));
  await page.goto(origin);
  await live(page);
  expect(await page.evaluate(() => window.isNext)).toBe(true);
  expect(requests.filter((it) => it.redirectedFrom()).length).toBeGreaterThan(0);
  expect(requests.filter((it) => it.isNavigationRequest())).toHaveLength(1);
});

test("under a base path, the product's pages, links and files work", async ({ page, run }) => {
  const { origin } = await run(product(siteRoot, { AGUI_BASE_PATH: "/tools/sales" }));
  const paths = [];
  page.on("request", (request) => paths.push(new URL(request.url()).pathname));
  await page.goto(`${origin}/tools/sales?c=one`);
  await expect(page).toHaveURL(`${origin}/tools/sales/?c=one`);
  await live(page);
  await page.getByRole("button", { name: "Revenue by region in 2026" }).click();
  await expect(page.locator(".transcript")).toContainText("up 1.3%");
  await page.getByRole("link", { name: "New conversation" }).click();
  await expect(page.locator(".welcome")).toBeVisible();
  await live(page);
  expect(paths.filter((path) => !path.startsWith("/tools/sales"))).toEqual([]);
  expect((await fetch(origin)).status).toBe(404);
});

test.describe("agui serve", () => {
  const OTHER = "elements-0123456789abcdef";
  const text = async (url) => (await fetch(url)).text();
  const stemOf = async ({ url }) => /elements-\w{16}/.exec(await text(`${url}/elements.js`))[0];

  test("beside a node of another build, the runtime loads", async ({
    page,
    run,
    host,
    gateway,
    stream,
  }, testInfo) => {
    // The same program with other names for its runtime.
    const [stem, bytes] = [await stemOf(gateway), readFileSync(aguiBin)];
    for (let at = 0; (at = bytes.indexOf(stem, at)) >= 0;) bytes.write(OTHER, at);
    const file = testInfo.outputPath("agui");
    writeFileSync(file, bytes, { mode: 0o755 });
    const other = await run(
      new Program((address, data) => ({
        file,
        args: ["serve", "--listen", address, "--data", data, "--secret", "unused"],
      })),
    );
    const { origin } = await balancer(run, "^/agui/elements-", [other, other, gateway]);
    const redirected = page.waitForRequest((request) => request.redirectedFrom());
    const url = `${origin}/agui`;
    const scripts = loader(url) + connector({ ...stream.options, url, transport: "sse" });
    await page.goto(host.page(`<agui-slot name="${SLOT}"></agui-slot>${scripts}`));
    await redirected;
    await page.waitForFunction(() => window.connection.state === "live");
    await stream.push(append(SLOT, "Mixed"));
    await expect(page.locator("agui-slot")).toHaveText("Mixed");
  });

  test("a loader from before a deploy takes the new runtime", async ({
    page,
    host,
    gateway,
    stream,
    problems,
  }) => {
    problems.expect(MISSING, /cannot load the runtime/);
    const script = `${gateway.url}/elements.js`;
    const body = (await text(script)).replaceAll(await stemOf(gateway), OTHER);
    await page.route(script, (route) => route.fulfill({ body, contentType: "text/javascript" }));
    const scripts = loader(gateway.url) + connector(stream.options);
    await page.goto(host.page(`<agui-slot name="${SLOT}"></agui-slot>${scripts}`));
    await page.waitForFunction(() => window.connection.state === "live");
    await stream.push(append(SLOT, "Recovered"));
    await expect(page.locator("agui-slot")).toHaveText("Recovered");
  });
});
