// `window.agui` on a plain page: the attribute, the registry, and what shows before the wasm.

import { NONCE, append, connector, data, edit, expect, loader, test } from "../support/fixtures.js";
import { countInstances, holdWasm, pushAndPaint } from "../support/page.js";

const SLOT = "risk:notice:main";
const question = data({ kind: "permission", id: "q1", slot: SLOT, title: "Save the report?" });
const slot = (content = "Wait") => `<agui-slot name="${SLOT}">${content}</agui-slot>`;
const app = (name, html) => `<div id="${name}" data-agui-app="${name}">${html}</div>`;
const status = async ({ gateway, id }) => (await gateway.request(`/streams/${id}`)).json();
const viewers = (stream) => expect.poll(async () => (await status(stream)).viewers);

test.describe("the agui-slot attribute", { tag: "@core" }, () => {
  test("makes any element a slot, until it is taken away", async ({ page, show, stream }) => {
    await show(`<article agui-slot="${SLOT}">Nothing <b>yet</b></article>`);
    const card = page.locator("article");
    await expect(card).toHaveAttribute("data-state", "live");
    await expect(card).toHaveText("Nothing yet");
    await stream.push(append(SLOT, "High"), append("risk:other:main", "Low"));
    await expect(card).toHaveText("High");
    await card.evaluate((it) => it.setAttribute("agui-slot", "risk:other:main"));
    await expect(card).toHaveText("Low");
    await card.evaluate((it) => it.removeAttribute("agui-slot"));
    await expect(card).toHaveJSProperty("outerHTML", "<article>Nothing <b>yet</b></article>");
  });

  test("is found late and in shadow roots, and let go", async ({ page, show, stream }) => {
    await show("<main></main>");
    await stream.push(question);
    await page.locator("main").evaluate((main, name) => {
      const outer = document.createElement("div");
      outer.attachShadow({ mode: "open" }).innerHTML = `<section agui-slot="${name}"></section>`;
      main.append(outer);
    }, SLOT);
    await expect(page.locator("section .agui-question")).toHaveCSS("display", "grid");
    const watched = async () => JSON.stringify((await status(stream)).slots);
    const whileShown = await watched();
    await page.locator("main").evaluate((main) => main.replaceChildren());
    await expect.poll(watched).not.toBe(whileShown);
  });

  test("keeps the frame of a web component", async ({ page, show, stream }) => {
    await show(`<ui-card agui-slot="${SLOT}">
      <template shadowrootmode="open"><slot name="header"></slot><slot></slot></template>
      <h2 slot="header">Risk</h2>Wait</ui-card>`);
    await stream.push(append(SLOT, "High"));
    await expect(page.locator("ui-card")).toHaveText("RiskHigh");
  });

  test("lets a framework go on changing the placeholder", async ({ page, show, stream }) => {
    await show(`<article agui-slot="${SLOT}"><i>One</i><i>Two</i></article>`);
    const [one, two] = await page.locator("i").elementHandles();
    await pushAndPaint(page, stream, append(SLOT, "High"));
    const card = page.locator("article");
    await card.evaluate(
      (card, [one, two]) => {
        card.insertBefore(new Text("New "), two);
        card.removeChild(one);
        card.appendChild(new Text("!"));
      },
      [one, two],
    );
    await expect(card).toHaveText("High");
    await card.evaluate((it) => it.removeAttribute("agui-slot"));
    await expect(card).toHaveText("New Two!");
  });
});

test.describe("registerSlot", { tag: "@core" }, () => {
  test("takes an element or a selector, and gives its undo", async ({ page, show, stream }) => {
    await show(`<p id="a">A</p><p class="b">B</p>`);
    await stream.push(append(SLOT, "High"));
    await page.evaluate((name) => {
      window.undos = [document.querySelector("#a"), ".b"].map((it) => agui.registerSlot(name, it));
    }, SLOT);
    await page.evaluate(() => document.body.insertAdjacentHTML("beforeend", `<p class="b">C</p>`));
    await expect(page.locator("body > p")).toHaveText(["High", "High", "High"]);
    await page.evaluate(() => window.undos.forEach((undo) => undo()));
    await expect(page.locator("body > p")).toHaveText(["A", "B", "C"]);
  });

  test("passes a slot to a function", async ({ page, show, stream }) => {
    await show(slot());
    await page.evaluate((name) => {
      window.calls = [];
      window.undo = agui.registerSlot(name, (content) => window.calls.push(content));
    }, SLOT);
    const props = { title: "Late" };
    const notice = { kind: "agui", action: "mount", componentId: "n", componentType: "notice" };
    await pushAndPaint(page, stream, data({ ...notice, props, slot: SLOT }), append(SLOT, "高"));
    await pushAndPaint(page, stream, append(SLOT, "风险"));
    expect(await page.evaluate(() => window.calls.at(-1))).toMatchObject({
      slot: SLOT,
      text: "高风险",
      blocks: [
        { id: "n", component: "notice", props },
        { text: "高风险", open: true },
      ],
    });
    const isKept = () => window.calls.at(-1).blocks[0] === window.calls.at(-2).blocks[0];
    expect(await page.evaluate(isKept)).toBe(true);

    const count = await page.evaluate(() => (window.undo(), window.calls.length));
    await pushAndPaint(page, stream, append(SLOT, "!"));
    expect(await page.evaluate(() => window.calls.length)).toBe(count);
  });

  test("a function that throws harms no other", async ({ page, show, stream, problems }) => {
    problems.expect(/broken/);
    await show(slot());
    await page.evaluate((name) => {
      agui.registerSlot(name, () => JSON.broken());
      agui.registerSlot(name, ({ text }) => (document.title = text));
    }, SLOT);
    await stream.push(append(SLOT, "High"));
    await expect(page).toHaveTitle("High");
    await expect(page.locator("agui-slot")).toHaveText("High");
  });
});

test.describe("the registry", () => {
  test("routes a slot to one app, and the portal may show it too", async ({
    page,
    show,
    stream,
  }) => {
    await show(slot() + app("a", slot()) + app("b", slot()));
    const route = (host) =>
      page.evaluate(
        (route) => void (window.undo?.(), (window.undo = agui.registerFederatedSlot(route))),
        { name: SLOT, host },
      );
    await route("a");
    await stream.push(append(SLOT, "High"));
    await expect(page.locator("agui-slot")).toHaveText(["High", "High", "Wait"]);
    await expect(page.locator("#b agui-slot")).toHaveAttribute("data-state", "routed");
    await route("b");
    await expect(page.locator("agui-slot")).toHaveText(["High", "Wait", "High"]);
    await page.evaluate(() => window.undo());
    await expect(page.locator("agui-slot")).toHaveText(["High", "High", "High"]);
  });

  test("says what clashes", async ({ page, show, problems }) => {
    problems.expect(/registerSlot: .*domain:type:id/);
    await show(`<p agui-slot="a:b:c"></p>`);
    const errors = await page.evaluate(() => {
      agui.registerFederatedSlot({ name: "a:b:c", host: "one" });
      agui.registerComponent("RiskCard", { mount() {} });
      agui.registerSlot("summary", () => {});
      return [
        () => agui.registerFederatedSlot({ name: "a:b:c", host: "one" }),
        () => agui.registerFederatedSlot({ name: "a:b:c", host: "two" }),
        () => agui.registerFederatedSlot({ name: "a:b:c" }),
        () => agui.registerSlot("d:e:f", document.querySelector("p")),
        () => agui.registerSlot("d:e:f", null),
        () => agui.registerSlot("d:e:f", {}),
        () => agui.registerSlot("d:e:f", "p["),
        () => agui.registerComponent("risk-card", { mount() {} }),
      ].map((call) => {
        try {
          return call() && "";
        } catch (error) {
          return error.message;
        }
      });
    });
    expect(errors).toEqual([
      "",
      expect.stringContaining('"a:b:c" is routed to the app "one"; undo that'),
      expect.stringContaining("`host` must be the name of an app"),
      expect.stringContaining('shows "a:b:c" already'),
      expect.stringContaining("an element, a selector or a render function"),
      expect.stringContaining("an element, a selector or a render function"),
      expect.stringContaining("not a valid selector"),
      expect.stringContaining("`risk-card` is in the catalog already"),
    ]);
    await expect.poll(() => problems.seen).toHaveLength(1);
  });

  test("refuses another version, and the first goes on", async ({
    page,
    show,
    stream,
    problems,
  }) => {
    problems.expect(
      /agui 9\.0 cannot share a page with agui 0\.\d+; give all its apps one version/,
    );
    await show(slot());
    const script = await (await fetch(`${stream.gateway.url}/elements.js`)).text();
    await page.evaluate(
      (tag) => document.head.append(Object.assign(document.createElement("script"), tag)),
      { nonce: NONCE, text: script.replace(/"0\.\d+"/, '"9.0"') },
    );
    await expect.poll(() => problems.seen).toHaveLength(1);
    await stream.push(append(SLOT, "High"));
    await expect(page.locator("agui-slot")).toHaveText("High");
  });

  test("handles share a connection until the last is closed", async ({ page, show, stream }) => {
    await show(slot());
    const { token } = await stream.createToken({ access: "read" });
    await page.evaluate(
      (options) =>
        Object.assign(window, { guest: agui.join(), second: agui.connect(options) }) && 0,
      { ...stream.options, token },
    );
    await page.waitForFunction(() => window.second.state === "live");
    await page.evaluate(() => window.guest.prompt("Hi"));
    await page.waitForFunction(() => window.second.runs.chat?.status === "running");
    await viewers(stream).toBe(1);

    await page.evaluate(() => window.connection.close());
    await pushAndPaint(page, stream, append(SLOT, "Still here"));
    const refusal = (name) =>
      page.evaluate((name) => window[name].stop().catch((it) => it.code), name);
    expect(await refusal("connection")).toBe("conflict");

    await page.evaluate(() => window.second.close());
    await viewers(stream).toBe(0);
    await page.waitForFunction(() => window.guest.state === "connecting");
    await page.evaluate((options) => void agui.connect(options), stream.options);
    await page.waitForFunction(() => window.guest.state === "live");
  });

  test("the token of a closed handle is not used again", async ({
    page,
    show,
    stream,
    problems,
  }) => {
    problems.expect(/403/);
    await show(slot());
    const { token } = await stream.createToken({ access: "read" });
    const code = await page.evaluate(
      async (options) => {
        const reader = agui.connect(options);
        await reader.prompt("With the first token");
        window.connection.close();
        return reader.prompt("With its own").catch((it) => it.code);
      },
      { ...stream.options, token },
    );
    expect(code).toBe("forbidden");
  });

  test("a second bundle on the product's page adds nothing", async ({ page, product, gateway }) => {
    await countInstances(page);
    await page.goto(product.origin);
    await expect(page.locator("header[data-live]")).toBeVisible();
    await page.evaluate(await (await fetch(`${gateway.url}/elements.js`)).text());
    await page.getByRole("button", { name: "Revenue by region" }).click();
    await expect(page.locator(".agui-prompt")).toHaveCount(1);
    expect(await page.evaluate(() => window.instances.length)).toBe(1);
  });

  test("a focused form may be removed, and its slot written to", async ({ page, show, stream }) => {
    const schema = { type: "object", properties: { code: { type: "string", pattern: "^\\d+$" } } };
    const form = edit(SLOT, "replace", schema, { format: "application/json+schema" });
    await show(slot());
    await stream.push(form);
    await page.getByRole("textbox").fill("x");
    await stream.push(edit(SLOT, "replace", "Gone"));
    await expect(page.locator("agui-slot")).toHaveText("Gone");

    // The pattern is checked under the host's strict policy.
    await stream.push(form);
    await page.getByRole("textbox").fill("x");
    await page.getByRole("textbox").press("Enter");
    await expect(page.getByRole("textbox")).toHaveAttribute("aria-invalid", "true");
    const element = await page.locator("agui-slot").elementHandle();
    await element.evaluate((it) => it.remove());
    await stream.push(edit(SLOT, "replace", "Later"));
    await element.evaluate((it) => document.body.append(it));
    await expect(page.locator("agui-slot")).toHaveText("Later");
  });
});

test.describe("while the wasm loads", () => {
  async function open({ page, host, stream }, html) {
    const release = await holdWasm(page);
    await page.goto(host.page(html + loader(stream.gateway.url) + connector(stream.options)));
    return async () => {
      release();
      await page.evaluate(() => agui.ready);
    };
  }

  test("a slot shows the gateway's HTML, which is then adopted", async ({ page, host, stream }) => {
    const table = "<table><tr><td>Cell</td></tr></table>";
    await stream.push(append(SLOT, table, { format: "text/html" }), append(SLOT, "**High**"));
    const empty = `<agui-slot name="a:b:c">Empty</agui-slot>`;
    const load = await open({ page, host, stream }, `${slot()}<p agui-slot="${SLOT}"></p>${empty}`);
    await expect(page.locator("strong")).toHaveText(["High", "High"]);
    await expect(page.locator(".agui-blocks").first()).toHaveCSS("overflow-wrap", "break-word");
    await expect(page.locator("agui-slot")).toHaveText(["CellHigh", "Empty"]);
    const strong = await page.locator("strong").first().elementHandle();

    await stream.push(append(SLOT, " risk"));
    await load();
    await expect(page.locator("agui-slot").first()).toHaveText("CellHigh risk");
    expect(await strong.evaluate((it) => it.isConnected)).toBe(true);
    await expect.poll(() => page.evaluate(() => document.adoptedStyleSheets.length)).toBe(1);
    await page
      .locator("agui-slot")
      .first()
      .evaluate((it) => it.setAttribute("name", "a:b:c"));
    await expect(page.locator("agui-slot")).toHaveText(["Wait", "Empty"]);
  });

  test("an answer waits for it, and is sent once", async ({ page, host, stream }) => {
    await stream.push(question);
    const load = await open({ page, host, stream }, slot());
    await page.getByText("Approve").dblclick();
    const posts = [];
    page.on("request", (request) => request.method() === "POST" && posts.push(request.url()));
    await load();
    await expect(page.locator(".agui-answer")).toHaveText("Approved");
    expect(posts).toHaveLength(1);
  });

  test("closing takes the HTML away again", async ({ page, host, gateway, stream }) => {
    const next = await gateway.createStream();
    await stream.push(append(SLOT, "First"));
    await next.push(append(SLOT, "Second"));
    const load = await open({ page, host, stream }, slot());
    await expect(page.locator("agui-slot")).toHaveText("First");
    await page.evaluate(() => window.connection.close());
    await expect(page.locator("agui-slot")).toHaveText("Wait");
    await page.evaluate((options) => void agui.connect(options), next.options);
    await expect(page.locator("agui-slot")).toHaveText("Second");
    await load();
    await pushAndPaint(page, next, append(SLOT, "!"));
    await expect(page.locator("agui-slot")).toHaveText("Second!");
  });

  test("if it never comes, the HTML stays and the error says why", async ({
    page,
    host,
    stream,
    problems,
  }) => {
    problems.expect(
      /cannot load the runtime .*set __AGUI_RUNTIME__/,
      /ERR_FAILED/,
      /Failed to fetch/,
    );
    await stream.push(append(SLOT, "High"));
    await page.route("**/*.wasm", (route) => route.abort());
    await page.goto(host.page(slot() + loader(stream.gateway.url) + connector(stream.options)));
    await page.waitForFunction(() => window.connection.state === "failed");
    await expect(page.locator("agui-slot")).toHaveText("High");
    const failure = await page.evaluate(() => window.connection.stop().catch((it) => it.message));
    expect(failure).toMatch(/cannot load the runtime/);
  });
});

test("script and wasm are named as a pair, and cached for good", async ({ gateway }) => {
  const get = (name) => fetch(`${gateway.url}/${name}`);
  for (const entry of await Promise.all(["elements.js", "runtime.js"].map(get))) {
    expect(entry.headers.get("cache-control")).toBe("no-cache");
    const names = (await entry.text()).match(/elements-\w+\.(js|wasm)/g);
    expect(new Set(names.map((name) => name.split(".")[0])).size).toBe(1);
    for (const file of await Promise.all(names.map(get))) {
      expect(file.headers.get("cache-control")).toContain("immutable");
      await file.body.cancel();
    }
  }
});
