// The tarball of `npm pack`, in new projects outside the checkout, and the examples of the guides.

import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { NONCE, append, test as base, data, edit, expect } from "../support/fixtures.js";
import { Gateway } from "../support/gateway.js";
import { root } from "../support/locations.js";
import { Program } from "../support/program.js";

const PACKAGE = join(root, "packages/elements");
const CATALOG = join(root, "examples/qiankun/catalog.json");
const TRANSCRIPT = "chat:transcript:main";
/** Starts the Vite of the project that it is put in. */
const SERVE = `import { createServer, preview } from "vite";
  const [root, address] = [import.meta.dirname, { host: "127.0.0.1", port: 0 }];
  const { httpServer } = process.argv[2] === "development"
    ? await (await createServer({ root, server: address })).listen()
    : await preview({ root, base: "/shop/", preview: address });
  console.log("listening on http://127.0.0.1:" + httpServer.address().port);`;

const read = (...path) => readFileSync(join(...path), "utf8");
const run = (cwd, file, ...args) =>
  promisify(execFile)(file, args, { cwd }).then(
    ({ stdout }) => stdout.trim(),
    ({ message, stdout }) => Promise.reject(new Error(message + stdout)),
  );
const examples = (guide, language) =>
  read(root, "docs", guide).match(new RegExp(`(?<=\`\`\`${language}\n)[^]+?(?=\`\`\`)`, "g"));
/** An example, which takes its connection from `sessionStorage`. */
const connected = (example) =>
  example
    .replace('"http://127.0.0.1:8787/agui"', "sessionStorage.url")
    .replace('"STREAM"', "sessionStorage.stream")
    .replace('"VIEWER_TOKEN"', "() => sessionStorage.token");

const test = base.extend({
  folder: async ({}, use) => {
    const folder = mkdtempSync(join(tmpdir(), "agui-project-"));
    await use(folder);
    rmSync(folder, { recursive: true });
  },
  // Its script would build a release; `cargo xtask test` has built `dist` for debugging.
  tarball: async ({ folder }, use) =>
    use(join(folder, await run(folder, "npm", "pack", "--silent", "--ignore-scripts", PACKAGE))),
});

for (const [framework, language, files, renderOnServer] of [
  [
    "react",
    "tsx",
    ["App.tsx"],
    `const { createElement } = await load("react"), { renderToString } = await load("react-dom/server");
     console.log(renderToString(createElement(() => (useAGUI(options), createElement(AGUISlot, props)))));`,
  ],
  [
    "vue",
    "vue",
    ["App.vue", "RiskGauge.vue"],
    `const { createSSRApp, h } = await load("vue"), { renderToString } = await load("vue/server-renderer");
     const setup = () => (useAGUI(options), () => h(AGUISlot, props));
     console.log(await renderToString(createSSRApp({ setup })));`,
  ],
]) {
  test(`the guide's example works in a new Vite project with ${framework}`, async ({
    context,
    folder,
    tarball,
    problems,
  }, testInfo) => {
    problems.expect(/WebSocket connection|ERR_CONNECTION_REFUSED/);
    test.setTimeout(600_000);
    const project = join(folder, "shop");
    const create = join(root, "node_modules/create-vite/index.js");
    await run(folder, "node", create, "shop", "--template", `${framework}-ts`, "--no-interactive");
    await run(project, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", tarball);
    examples(`${framework}.md`, language).forEach((example, index) =>
      writeFileSync(join(project, "src", files[index]), connected(example)),
    );
    writeFileSync(join(project, "serve.js"), SERVE);

    await test.step("on a server, as ESM and as CommonJS", async () => {
      for (const load of ["(name) => import(name)", "require"]) {
        const script = `(async () => {
          const load = ${load};
          const { AGUISlot, registerComponent, useAGUI } = await load("@agui/elements/${framework}");
          const options = { url: "/agui", stream: "s" }, props = { name: "a:b:c", html: "<p>Hi</p>" };
          registerComponent("risk-gauge", {});
          ${renderOnServer}
        })()`;
        expect(await run(project, "node", "--eval", script)).toBe(
          '<agui-slot name="a:b:c"><p>Hi</p></agui-slot>',
        );
      }
    });

    // This checks the types too.
    await run(project, "npm", "run", "build", "--", "--base", "/shop/");
    for (const [mode, path] of [
      ["development", "/"],
      ["production", "/shop/"],
    ]) {
      const vite = new Program(() => ({ file: "node", args: [join(project, "serve.js"), mode] }));
      const visit = ({ origin }) =>
        new Gateway(["--allow-origin", origin, "--catalog", CATALOG]).serve(
          async (gateway) => useExample(await context.newPage(), origin + path, gateway),
          testInfo,
        );
      await test.step(mode, () => vite.serve(visit, testInfo));
    }
  });
}

async function useExample(page, url, gateway) {
  const stream = await gateway.createStream();
  const remember = (options) => location.port && Object.assign(sessionStorage, options);
  await page.addInitScript(remember, stream.options);
  const wasm = page.waitForResponse((it) => /\.wasm$/.test(it.url()), { timeout: 120_000 });
  await page.goto(url);
  expect((await wasm).url()).toContain(url);

  await expect(page.getByText("Ask a question.")).toBeVisible();
  await page.getByRole("button", { name: "Ask" }).click();
  await expect(page.locator(".agui-prompt")).toHaveText(["How was Q3?"]);
  await expect(page.getByText("Working…")).toBeVisible();

  const gauge = { kind: "agui", componentId: "g", options: { onActions: ["explain"] } };
  const props = { score: 80, innerHTML: "<b>Markup</b>" };
  const schema = { type: "object", properties: { name: { type: "string", title: "Name" } } };
  await stream.push(
    data({ ...gauge, action: "mount", componentType: "risk-gauge", props }),
    edit("user:profile:form", "replace", schema, { format: "application/json+schema" }),
  );
  await expect(page.getByRole("button", { name: "Risk 80" })).toBeVisible();
  await stream.push(data({ ...gauge, action: "update", props: { score: 65 } }));
  await page.getByRole("button", { name: "Risk 65" }).click();
  await page.getByLabel("Name").fill("Ada");

  // This form got its schema before it was defined, and makes the app render again.
  await page.getByLabel("City").fill("杭州");
  await page.getByLabel("City").press("Enter");
  await expect(page.getByRole("status").filter({ hasText: "杭州" })).toBeVisible();
  await expect(page.getByLabel("City")).toHaveValue("杭州");
  await page.getByLabel("Name").press("Enter");
  expect((await stream.events(3)).slice(1)).toMatchObject([
    { name: "explain", data: { score: 65 } },
    { name: "submit", data: { name: "Ada" } },
  ]);

  // The app changes the placeholder of a slot that has content.
  await gateway.stop();
  await expect(page.getByRole("button", { name: "Ask" })).toBeDisabled();
  await expect(page.locator("agui-slot")).toContainText("Risk 65");
  await expect(page.getByText("Connecting…", { exact: true })).toBeHidden();
  await page.close();
}

test("a bundle that has left the runtime behind takes the gateway's", async ({
  page,
  host,
  stream,
  problems,
}) => {
  problems.expect(/404|ERR_ABORTED/, /cannot load the runtime .* the gateway's is used/);
  const contents = `require("@agui/elements").agui.connect(${JSON.stringify(stream.options)})`;
  const stdin = { contents, resolveDir: PACKAGE };
  const [{ text }] = (await build({ stdin, bundle: true, write: false, tsconfigRaw: {} }))
    .outputFiles;
  await stream.push(append(TRANSCRIPT, "Here"));
  await page.goto(
    host.page(`<p agui-slot="${TRANSCRIPT}"></p><script nonce="${NONCE}">${text}</script>`),
  );
  await expect(page.locator("[data-state=live]")).toHaveText("Here");
});

/** The page for a guide's first example. */
const pageOf = (guide, { gateway, id, token }) =>
  examples(guide, "html")[0]
    .replaceAll("http://127.0.0.1:8787/agui", gateway.url)
    .replaceAll("<script", `<script nonce="${NONCE}"`)
    .replace("STREAM", id)
    .replace("VIEWER_TOKEN", token);

test("the example in docs/html.md works", { tag: "@core" }, async ({ page, host, stream }) => {
  await page.goto(host.page(pageOf("html.md", stream)));
  await expect(page.locator("agui-slot")).toHaveText("How was Q3?");
  const slots = ["finance:summary:q3", "risk:notice:main", "finance:title:q3"];
  await stream.push(...slots.map((slot) => append(slot, slot)));
  await expect(page.locator("section, aside")).toHaveText(slots.slice(0, 2));
  await expect(page).toHaveTitle(slots[2]);
});

test("the example in docs/qiankun.md works", async ({ page, host, stream }) => {
  const app = (name) => `<div data-agui-app="${name}"><p id="notice">None</p></div>`;
  await stream.push(append("risk:notice:main", "High"));
  await page.goto(host.page(app("orders") + app("stock") + pageOf("qiankun.md", stream)));
  await expect(page.locator("#notice")).toHaveText(["High", "None"]);
});

test("each loader is under 5 KB gzipped", async ({ gateway }) => {
  const served = await (await fetch(`${gateway.url}/elements.js`)).text();
  for (const loader of [
    served,
    read(PACKAGE, "dist/elements.js"),
    read(PACKAGE, "dist/index.js"),
  ]) {
    expect(gzipSync(loader).length).toBeLessThan(5_000);
  }
});

test("the package, the registry and the crates have one version", () => {
  const { version } = JSON.parse(read(PACKAGE, "package.json"));
  expect(read(root, "Cargo.toml")).toContain(`\nversion = "${version}"`);
  const [compatible] = /^(0\.)?\d+/.exec(version);
  expect(read(root, "crates/agui-elements/js/registry.js")).toContain(`VERSION = "${compatible}"`);
});

test("the reference has all that the manifest has, and both have the theme's variables", () => {
  const reference = read(root, "docs/elements.md") + read(root, "docs/theming.md");
  const { declarations } = JSON.parse(read(PACKAGE, "custom-elements.json")).modules[0];
  const theme = new Set(
    read(root, "crates/agui-view/style/theme.css").match(/--agui-[\w-]+(?=:)/g),
  );
  for (const { attributes, events, cssProperties } of declarations) {
    for (const { name } of [...attributes, ...events, ...cssProperties]) {
      expect(reference).toContain(`\`${name}\``);
    }
    expect(new Set(cssProperties.map(({ name }) => name))).toEqual(theme);
  }
});
