// The example in examples/qiankun: a real qiankun portal with React, Vue and Leptos sub-apps.

import AxeBuilder from "@axe-core/playwright";
import { append, data, expect } from "../support/fixtures.js";
import { test } from "../support/portal.js";

const ISOLATIONS = ["none", "strict", "experimental"];
const LIBRARIES = ["portal", "apps", "both"];
const NOTICE = "risk:notice:main";
const LATE =
  "31% of its deliveries were late last quarter, and it supplies 18% of all that we buy.";

async function assess({ risk, review }) {
  await expect(risk.locator(".agui-bulletin")).toContainText("High risk: Harbor Metals");
  await expect(risk.getByText(LATE)).toBeVisible();
  await expect(review.getByLabel("Reason")).toBeVisible();
}

async function ask({ analyst }, question = "Revenue by region in 2026") {
  await analyst.getByLabel("Your question").fill(question);
  await analyst.getByLabel("Your question").press("Enter");
  await expect(analyst.locator(".agui-prompt")).toHaveText([question]);
}

/** How the portal's own elements look. */
const looks = (page) =>
  page.locator("html > body, #bar, #bar h1, #bar input, #settings select").evaluateAll((elements) =>
    elements.map((element) => {
      const { color, background, font, display, boxSizing, margin } = getComputedStyle(element);
      return [color, background, font, display, boxSizing, margin];
    }),
  );

for (const isolation of ISOLATIONS) {
  for (const library of LIBRARIES) {
    const tag = isolation === "strict" && library === "both" ? "@core" : [];
    test(`isolation ${isolation}, library in ${library}`, { tag }, async ({ page, portal }) => {
      const { risk, review, decision, analyst } = portal;
      await portal.open({ isolation, library });
      const before = await looks(page);
      await portal.search("harbor");
      await assess(portal);
      await expect(risk.getByRole("meter")).toHaveAttribute("value", "80");
      await review.getByLabel("Reason").fill("Often late");
      await portal.holdsOneConnection();

      await portal.go("analyst");
      await ask(portal);
      await expect(analyst.locator('[slot-name="sales:summary:main"] .agui-block')).not.toHaveCount(
        0,
      );
      await expect(analyst.locator("main")).toHaveCSS("display", "grid");
      expect(await looks(page)).toEqual(before);
      await portal.holdsOneConnection();

      // The third mount of the React and Vue apps.
      for (const view of ["desk", "analyst", "desk"]) await portal.go(view);
      await assess(portal);
      await expect(risk.locator(".agui-blocks")).toHaveCSS("overflow-wrap", "break-word");
      await expect(risk.locator(".gauge")).toHaveCSS("display", "flex");
      await expect(review.getByLabel("Reason")).toHaveValue("Often late");
      await review.getByRole("button", { name: "Submit" }).click();
      await expect(decision).toHaveText("Watch: Often late");
      await portal.holdsOneConnection();
    });
  }
}

for (const [index, library] of LIBRARIES.entries()) {
  test(`the package's runtime, loaded by ${library}, serves the product too`, async ({
    page,
    portal,
    example: { origins },
  }) => {
    const wasm = [];
    // The built-in components are a part of a runtime, fetched for the analyst's chart.
    const isRuntime = (url) => /(?<!\.components)\.wasm$/.test(url);
    page.on("request", (it) => isRuntime(it.url()) && wasm.push(new URL(it.url()).origin));
    await portal.open({ isolation: ISOLATIONS[index], library, runtime: "package" });
    await portal.search("海港");
    await assess(portal);
    await portal.holdsOneConnection();
    expect(library === "apps" ? [origins.risk, origins.review] : [origins.portal]).toContain(
      wasm[0],
    );

    // The second instance is the product's own pages. The app that loaded the runtime has gone.
    await portal.go("analyst");
    await ask(portal);
    await portal.holdsOneConnection(2);
    expect(wasm.slice(1)).toEqual([origins.analyst]);
  });
}

test("a sub-app's classic script finds its wasm, and outlasts the app", async ({
  page,
  portal,
  example: { origins },
}) => {
  const script = `<script src="${origins.portal}/elements.js"></script>
    <script>window.setInSandbox = true</script>`;
  for (const origin of [origins.risk, origins.review]) {
    await page.route(`${origin}/`, async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, body: (await response.text()).replace("<body>", script) });
    });
  }
  const wasm = page.waitForRequest("**/*.wasm");
  await portal.open({ library: "apps", runtime: "package" });
  expect((await wasm).url()).toContain(origins.portal);
  expect(await page.evaluate(() => window.setInSandbox)).toBeUndefined();
  await portal.go("analyst");
  await page.evaluate(() => agui.join().prompt("Hello"));
  await expect(portal.analyst.locator(".agui-prompt")).toHaveText("Hello");
});

test("the product is the runtime when it comes first", async ({ portal }) => {
  await portal.open({ library: "apps", runtime: "package" }, "analyst");
  await portal.go("desk");
  await portal.search("Harbor");
  await assess(portal);
  await portal.holdsOneConnection();
});

test("a slot whose app is away is kept current, and shows at once", async ({ page, portal }) => {
  await portal.open({}, "analyst");
  await page.evaluate(
    (name) => agui.registerSlot("risk:form:review", (it) => (window[name] = it)),
    "form",
  );
  await portal.search("Harbor");
  await page.waitForFunction(() => window.form.blocks.length === 1);

  // From here on the page hears nothing from the gateway.
  await page.evaluate(() => (WebSocket.prototype.send = () => {}));
  await portal.go("desk");
  await assess(portal);
});

test("a sub-app's component works in the portal, until that app goes", async ({ page, portal }) => {
  await portal.open({ isolation: "strict" });
  await page.evaluate((name) => {
    document.querySelector("#settings").insertAdjacentHTML("beforeend", `<p agui-slot="${name}">`);
    window.actions = [];
    addEventListener("agui-action", ({ detail }) => window.actions.push(detail.name));
  }, NOTICE);
  await portal.search("Harbor");
  await assess(portal);
  await expect(page.getByRole("meter")).toHaveCount(2);

  await portal.risk.getByRole("button", { name: "Explain" }).click();
  await expect(page.getByText("The score is twice")).toHaveCount(2);
  expect(await page.evaluate(() => window.actions)).toEqual(["explain"]);
  await portal.go("analyst");
  await expect(page.getByRole("meter")).toHaveCount(0);
  await portal.go("desk");
  await expect(page.getByRole("meter")).toHaveCount(2);
});

test("the portal routes a slot into a sub-app that knows nothing of it", async ({
  page,
  portal,
}) => {
  await portal.open({ isolation: "strict" }, "analyst");
  await page.evaluate(() => {
    agui.registerFederatedSlot({ name: "news:flash:main", host: "review", element: ".card-hint" });
  });
  await portal.gateway(append("news:flash:main", "Prices are up."));
  await portal.go("desk");
  await expect(portal.review.getByText("Prices are up.")).toBeVisible();
  await expect(page.getByText("Prices are up.")).toHaveCount(1);
});

for (const isolation of ["strict", "experimental"]) {
  test(`a pop-up is styled on the third mount, with isolation ${isolation}`, async ({ portal }) => {
    await portal.open({ isolation });
    const catalogId = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";
    const components = [
      { id: "root", component: "Modal", trigger: "open", content: "terms" },
      { id: "open", component: "Text", text: "Show the terms" },
      { id: "terms", component: "Text", text: "Net 30 days" },
    ];
    const messages = [
      { createSurface: { surfaceId: "terms", catalogId } },
      { updateComponents: { surfaceId: "terms", components } },
    ];
    const frame = (it) => data({ kind: "a2ui", slot: NOTICE, message: { version: "v0.9", ...it } });
    await portal.gateway(...messages.map(frame));
    for (const view of ["analyst", "desk", "analyst", "desk"]) await portal.go(view);
    await portal.risk.getByText("Show the terms").click();
    const dialog = portal.risk.getByRole("dialog");
    await expect(dialog).toContainText("Net 30 days");
    await expect(dialog).not.toHaveCSS("border-radius", "0px");
  });
}

test("the product may go in mid-answer, with its box focused", async ({ page, portal }) => {
  await portal.open({ runtime: "package" }, "analyst");
  const inputs = [];
  page.on("request", (it) => it.method() === "POST" && inputs.push(it.postDataJSON().type));
  await ask(portal, "Why did revenue dip in June 2026?");
  await page.evaluate(() => (location.hash = "desk"));
  await expect(portal.risk).toBeVisible();
  await expect.poll(async () => (await portal.gateway()).runs.chat.status).not.toBe("running");
  await portal.go("analyst");
  await expect(
    portal.analyst.locator('agui-slot [data-format="text/markdown"]').last(),
  ).toHaveAttribute("data-state", "done");
  await expect(portal.analyst.getByRole("button", { name: "Stop" })).toBeHidden();
  // Two bundles are on the page, and only one has taken the key.
  expect(inputs).toEqual(["prompt"]);
});

test("the portal is accessible", async ({ page, portal }) => {
  await portal.open({});
  await portal.search("Harbor");
  await assess(portal);
  const { violations } = await new AxeBuilder({ page }).withTags(["wcag2a", "wcag2aa"]).analyze();
  expect(violations).toEqual([]);
});
