// MCP Apps as users meet them. The app and its server are built on the official SDKs.

import AxeBuilder from "@axe-core/playwright";
import { PROBE as PROBE_HTML } from "../mcp/server.js";
import { examples } from "../support/docs.js";
import { append, data, end, expect, loader } from "../support/fixtures.js";
import { COUNTER, PLACE, PROBE, SLOT, app, ask, inside, started, test } from "../support/mcp.js";
import { pushAndPaint } from "../support/page.js";

const height = async (page) => (await page.locator("iframe").boundingBox()).height;
const tornDown = (page) =>
  page.waitForEvent("console", (message) => message.text() === "counter torn down");
const surface = (components, dataModel) =>
  data({
    kind: "a2ui",
    slot: SLOT,
    message: {
      version: "1.0",
      createSurface: {
        surfaceId: "board",
        catalogId: "https://a2ui.org/specification/v1_0/catalogs/mcp/catalog.json",
        components,
        dataModel,
      },
    },
  });

for (const isLegacy of [false, true]) {
  test.describe(`from a server of the ${isLegacy ? "older" : "newer"} protocol`, () => {
    test.use({ shopOptions: { isLegacy } });

    test("an app shows, calls a tool, resizes and comes back", async ({
      page,
      show,
      stream,
      shop,
      gateway,
    }) => {
      await show(PLACE);
      await stream.push(app(COUNTER));
      const counter = inside(page, "Counter");
      await expect(counter.locator("p").first()).toHaveText("Visitors 0");
      await expect(page.locator("figcaption")).toHaveText("CounterThird-party app · shop");

      await counter.getByRole("button", { name: "Add one" }).click();
      await expect(counter.locator("output")).toHaveText("1");
      expect(shop.calls).toEqual([{ name: "add", arguments: { step: 1 } }]);

      const content = () => counter.locator("body").evaluate((body) => body.offsetHeight);
      const low = await content();
      await expect.poll(() => height(page)).toBeCloseTo(low, -0.5);
      await counter.getByRole("button", { name: "Details" }).click();
      await expect.poll(() => height(page)).toBeCloseTo(low + 312, -0.5);

      await page.goto("about:blank");
      await gateway.restart();
      await page.goBack();
      await expect(counter.getByText("All the details")).toBeVisible();
      await page.reload();
      await expect(counter.locator("p").first()).toHaveText("Visitors 0");
      await counter.getByRole("button", { name: "Add one" }).click();
      await expect(counter.locator("output")).toHaveText("2");
    });
  });
}

test("it follows the theme, the colours and the language", async ({ page, show, stream }) => {
  const css =
    ":root { color-scheme: light dark } .night { color: oklch(95% 0 0); --agui-accent: red }";
  await show(PLACE, { css });
  await stream.push(app(COUNTER));
  const counter = inside(page, "Counter");
  const html = counter.locator("html");
  await expect(html).toHaveAttribute("data-theme", "light");

  await page.emulateMedia({ colorScheme: "dark" });
  await expect(html).toHaveAttribute("data-theme", "dark");
  await expect(counter.locator("output")).toHaveCSS("color", "rgb(157, 176, 255)");
  await page.emulateMedia({ colorScheme: "light" });
  await expect(html).toHaveAttribute("data-theme", "light");

  await page.evaluate(() => (document.body.className = "night"));
  await expect(html).toHaveAttribute("data-theme", "dark");
  await expect(counter.locator("output")).toHaveCSS("color", "rgb(255, 0, 0)");

  await page.evaluate(() => (document.documentElement.lang = "zh-CN"));
  await expect(html).toHaveAttribute("lang", "zh-CN");
  await expect(page.locator("figcaption")).toContainText("第三方应用");
});

test("it keeps running while its props and its neighbours change", async ({
  page,
  show,
  stream,
}) => {
  await show(PLACE);
  await stream.push(app({ ...COUNTER, toolResult: undefined }));
  const frame = await started(page, "Counter");
  await frame.getByLabel("Message").fill("half typed");
  await frame.getByRole("link", { name: "To the form" }).click();

  await stream.push(app({ toolResult: { structuredContent: { count: 7 } } }, { action: "update" }));
  await expect(frame.locator("output")).toHaveText("7");
  const before = data({
    kind: "slot",
    slot: SLOT,
    op: "insert",
    position: "app",
    format: "text/plain",
    content: "Before",
  });
  const after = Array.from({ length: 40 }, (_, n) => append(SLOT, `After ${n}`, { id: `b${n}` }));
  await pushAndPaint(page, stream, before, ...after);
  await stream.push(end, app({ toolCancelled: "Stopped" }, { action: "update" }));
  await expect(frame.locator("output")).toHaveText("Stopped");
  await expect(frame.getByLabel("Message")).toHaveValue("half typed");
});

test("its message and its context reach the agent", async ({ page, show, stream, gateway }) => {
  await show(PLACE);
  await stream.push(app(COUNTER, { onActions: ["message"] }));
  const counter = await started(page, "Counter");
  const contexts = async () => (await gateway.request(`/streams/${stream.id}/app-context`)).json();
  for (const count of [1, 2]) {
    await counter.getByRole("button", { name: "Add one" }).click();
    const text = `The count is ${count}.`;
    await expect.poll(contexts).toEqual([{ slot: SLOT, blockId: "app", title: "Counter", text }]);
  }
  await counter.getByLabel("Message").fill("为什么？");
  await counter.getByLabel("Message").press("Enter");
  expect(await stream.events(1)).toMatchObject([
    { name: "message", slot: SLOT, blockId: "app", data: { text: "为什么？" } },
  ]);

  await page.close();
  await gateway.restart();
  expect(await contexts()).toHaveLength(1);
  await stream.push(app(undefined, { action: "unmount" }));
  expect(await contexts()).toEqual([]);
});

test("it is warned before it is closed, replaced or removed", async ({ page, show, stream }) => {
  await show(PLACE);
  await stream.push(app(COUNTER));
  const counter = await started(page, "Counter");
  await Promise.all([tornDown(page), counter.getByRole("button", { name: "Close" }).click()]);
  await expect(page.getByText("This app has closed.")).toBeVisible();
  await page.getByRole("button", { name: "Restart" }).click();
  await started(page, "Counter");

  await Promise.all([tornDown(page), stream.push(app(PROBE))]);
  await started(page, "Probe");
  await stream.push(app(COUNTER));
  await started(page, "Counter");
  await Promise.all([tornDown(page), stream.push(app(undefined, { action: "unmount" }))]);
  await expect.poll(() => page.frames().length).toBe(1);
  await expect(page.locator("figure")).toHaveCount(0);
});

test("it works in a surface, with bound input and a grant of its own", async ({
  page,
  show,
  stream,
}) => {
  await show(PLACE);
  const htmlContent = `url_encoded:${encodeURIComponent(PROBE_HTML)}`;
  const toolInput = { label: { "@path": "/name" } };
  const receipt = await stream.push(
    surface(
      [
        { id: "root", component: "Column", children: ["name", "counter", "own", "bound"] },
        { id: "name", component: "TextField", label: "Name", value: { "@path": "/name" } },
        { id: "counter", component: "McpApp", ...COUNTER, toolInput, onActions: ["message"] },
        { id: "own", component: "McpApp", title: "Own", htmlContent },
        { id: "bound", component: "McpApp", ...PROBE, allowedTools: { "@path": "/tools" } },
      ],
      { name: "Guests", tools: ["note"] },
    ),
  );
  expect(receipt.errors).toBeUndefined();
  const counter = await started(page, "Counter");
  await expect(counter.locator("#label")).toHaveText("Guests");
  await page.getByLabel("Name").fill("客人");
  await expect(counter.locator("#label")).toHaveText("客人");
  await counter.getByRole("button", { name: "Add one" }).click();
  await expect(counter.locator("output")).toHaveText("1");

  await counter.getByLabel("Message").fill("Hello");
  await counter.getByLabel("Message").press("Enter");
  const [{ data: message }] = await stream.events(1);
  expect(message.action).toMatchObject({
    sourceComponentId: "counter",
    context: { text: "Hello" },
  });

  const own = await started(page, "Own");
  const add = await ask(own, "tools/call", { name: "add", arguments: { step: 1 } });
  expect(add.error.code).toBe(-32602);
  await expect(page.getByText("may be bound")).toBeVisible();
});

test("server-rendered, it starts once the page connects", async ({
  page,
  host,
  gateway,
  stream,
}) => {
  await stream.push(app(COUNTER));
  const html = `<agui-slot name="${SLOT}">${await stream.html(SLOT)}</agui-slot>`;
  await page.goto(host.page(html + loader(gateway.url)));
  await page.waitForFunction(() => customElements.get("agui-component"));
  await page.evaluate((options) => void agui.connect(options), stream.options);
  await expect(inside(page, "Counter").locator("output")).toHaveText("0");
});

test("its code loads only on a page that shows an app", async ({ page, show, stream }) => {
  const paths = [];
  page.on("request", (request) => paths.push(new URL(request.url()).pathname));
  await show(PLACE);
  const button = {
    componentType: "action-button",
    props: { label: "Go" },
    options: { slot: SLOT },
  };
  await pushAndPaint(
    page,
    stream,
    data({ kind: "agui", action: "mount", componentId: "go", ...button }),
  );
  expect(paths.filter((path) => path.includes("/mcp/"))).toEqual([]);
  await stream.push(app(PROBE));
  await started(page, "Probe");
  expect(paths).toContain("/agui/mcp/host.js");
});

test("an app that fails says so in its own block", async ({
  page,
  show,
  stream,
  shop,
  gateway,
}) => {
  await show(`<main><h1>Shop</h1>${PLACE}</main>`);
  const named = (id) => app({ ...PROBE, title: id, resourceUri: `ui://shop/${id}` }, { id });
  await stream.push(named("mute"), named("missing"), named("layout"), app(COUNTER));
  const block = (id) => page.locator(`[data-block-id=${id}]`).getByRole("status");
  await expect(block("missing")).toContainText("This app cannot be loaded.");
  await expect(block("layout")).toContainText("holds no text of the type text/html");
  await expect(block("mute")).toContainText("This app did not start.", { timeout: 30_000 });
  await expect(inside(page, "Counter").locator("output")).toHaveText("0");
  const { violations } = await new AxeBuilder({ page })
    .options({ iframes: false })
    .setLegacyMode()
    .analyze();
  expect(violations).toEqual([]);

  shop.stop();
  await page.reload();
  await expect(block("app")).toContainText("the MCP server `shop` cannot be reached");
  await expect(block("app")).not.toContainText("127.0.0.1");
  expect(gateway.log).toContain("an MCP server cannot be reached");
  await shop.start();
  await block("app").getByRole("button", { name: "Restart" }).click();
  await expect(inside(page, "Counter").locator("output")).toHaveText("0");
});

test("wrong props are refused with the fix", async ({ stream }) => {
  for (const [props, fix] of [
    [{ title: "Empty" }, /server.* required/],
    [{ ...PROBE, server: "bank" }, /shop/],
    [{ ...PROBE, resourceUri: "file:///ledger.txt" }, /ui:\/\//],
    [{ ...PROBE, htmlContent: "<p>" }, /resourceUri/],
    [{ htmlContent: "<p>", allowedTools: ["note"] }, /server/],
  ]) {
    const { errors } = await stream.push(app(props));
    expect(errors[0].message).toMatch(fix);
  }
});

test.describe("until the operator turns apps on", () => {
  test.use({ mcpArguments: ({ shop }, use) => use(["--mcp", `shop=${shop.url}`]) });

  test("none shows, and nothing of theirs is served", async ({ page, show, stream, gateway }) => {
    await show(PLACE);
    const { errors } = await stream.push(app({ htmlContent: PROBE_HTML }));
    expect(errors[0].message).toContain("--mcp-apps");
    await expect(page.getByText("This part cannot be shown.")).toBeVisible();
    for (const file of ["sandbox", "host.js"]) {
      expect((await fetch(`${gateway.url}/mcp/${file}`)).status).toBe(404);
    }
    expect(await (await gateway.request("/catalog")).text()).not.toContain("mcp-app");
  });
});

test("the manual's example shows its app", async ({ page, show, stream }) => {
  await show(PLACE);
  const [lines] = examples("docs/mcp-apps.md", "jsonl");
  await stream.push(
    ...lines
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  );
  await expect(inside(page, "Counter").locator("p").first()).toHaveText("Visitors 41");
});
