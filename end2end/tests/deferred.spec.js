// The built-in components are fetched only by a page that has one, and nothing is lost meanwhile.

import { append, data, expect, test } from "../support/fixtures.js";
import { openRendered } from "../support/rendered.js";

const [SLOT, FILE] = ["chat:panel:main", "**/*.components.wasm"];
const PANEL = `<agui-slot name="${SLOT}"></agui-slot>`;
const CATALOG = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";

const mount = (componentType, props, onActions) =>
  data({
    kind: "agui",
    action: "mount",
    componentId: componentType,
    componentType,
    props,
    options: { slot: SLOT, onActions },
  });
const a2ui = (kind, body) =>
  data({
    kind: "a2ui",
    slot: SLOT,
    message: { version: "v0.9", [kind]: { surfaceId: "s", ...body } },
  });
const define = (component) =>
  a2ui("updateComponents", { components: [{ id: "root", ...component }] });
const STAT = { label: "Orders", value: 7 };

/** Keeps the components from arriving. `asked` resolves when the page wants them. */
async function hold(page) {
  const { promise: released, resolve: release } = Promise.withResolvers();
  await page.route(FILE, (route) => released.then(() => route.continue()));
  return { asked: page.waitForRequest(FILE), release };
}

test("text, surfaces and forms do without them, until a surface names one", async ({
  page,
  stream,
  show,
}) => {
  const fetched = [];
  page.on("request", (it) => it.url().endsWith(".components.wasm") && fetched.push(it));
  const schema = { type: "object", properties: { city: { type: "string", title: "City" } } };
  await stream.push(
    append(SLOT, "**Rain**"),
    a2ui("createSurface", { catalogId: CATALOG }),
    define({ component: "Text", text: "Wind" }),
  );
  await show(`${PANEL}<agui-form schema='${JSON.stringify(schema)}'></agui-form>`);
  await expect(page.locator("agui-slot")).toHaveText("RainWind");
  await page.getByLabel("City").fill("杭州");
  expect(fetched).toHaveLength(0);

  await stream.push(define({ component: "stat", ...STAT }));
  await expect(page.locator(".agui-stat-value")).toHaveText("7");
  await expect(page.locator(".agui-tile")).toHaveCSS("border-top-style", "solid");
  expect(fetched).toHaveLength(1);
});

test("a surface's icon comes with its shapes", async ({ page, stream, show }) => {
  await stream.push(
    a2ui("createSurface", { catalogId: CATALOG }),
    define({ component: "Icon", name: "add" }),
  );
  await show(PANEL);
  await expect(page.locator(".a2-icon path")).toHaveCount(2);
});

for (const transport of ["websocket", "sse"]) {
  test(`frames wait for them in order, over ${transport}`, async ({ page, stream, show }) => {
    const { asked, release } = await hold(page);
    await show(PANEL, { connect: { transport } });
    await stream.push(append(SLOT, "Before"), mount("stat", STAT), append(SLOT, "After"));
    await asked;
    await expect(page.locator(".agui-block")).toHaveText(["Before"]);
    release();
    await expect(page.locator(".agui-block")).toHaveText(["Before", /Orders/, "After"]);
  });
}

test("the server's HTML keeps what is typed and pressed meanwhile", async ({
  page,
  host,
  gateway,
  stream,
}) => {
  const filters = [{ key: "city", label: "City", type: "search" }];
  await stream.push(
    mount("filter-bar", { filters }),
    mount("action-button", { label: "Export" }, ["click"]),
  );
  const { asked, release } = await hold(page);
  await openRendered({ page, host, gateway, stream }, SLOT);
  await asked;
  const button = await page.getByRole("button", { name: "Export" }).elementHandle();
  await page.getByLabel("City").fill("杭州");
  await button.click();
  release();
  expect(await stream.events(1)).toMatchObject([{ name: "click" }]);
  await expect(page.getByLabel("City")).toHaveValue("杭州");
  expect(await button.evaluate((it) => it.isConnected)).toBe(true);
});

test("a page's own form waits for one that is its control", async ({ page, show }) => {
  const go = { "x-widget": "action-button", "x-props": { label: "Pick" }, "x-value": "click" };
  const schema = JSON.stringify({ type: "object", properties: { go } });
  await show(`<agui-form schema='${schema}'></agui-form>`);
  await expect(page.getByRole("button", { name: "Pick" })).toBeVisible();
});

test("if they cannot be fetched, the rest goes on and the next one tries again", async ({
  page,
  stream,
  show,
  problems,
}) => {
  problems.expect(/components\.wasm/);
  await page.route(FILE, (route) => route.abort(), { times: 1 });
  await show(PANEL);
  await page.evaluate(() => addEventListener("agui-error", (it) => (window.fault = it.detail)));
  await stream.push(mount("stat", STAT), append(SLOT, "After"));
  await expect(page.getByText("After")).toBeVisible();
  await expect(page.locator("agui-component")).toHaveAttribute("data-missing");
  expect(await page.evaluate(() => window.fault.message)).toContain("cannot load the components");

  await stream.push(mount("action-button", { label: "Export" }));
  await expect(page.locator(".agui-stat-value")).toHaveText("7");
  await expect(page.getByRole("button", { name: "Export" })).toBeVisible();
});
