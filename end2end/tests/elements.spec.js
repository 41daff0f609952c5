import { readFileSync } from "node:fs";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import {
  NONCE,
  append,
  connector,
  data,
  edit,
  end,
  expect,
  loader,
  test,
} from "../support/fixtures.js";
import { root } from "../support/locations.js";
import { listenToAnnouncements, nextFrame, pushAndPaint } from "../support/page.js";

const SLOT = "chat:transcript:main";
const OTHER = "chat:summary:main";
const PLAIN = { format: "text/plain" };
const HTML = { format: "text/html" };
const PIXEL = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7";

const slot = (content = "", name = SLOT) => `<agui-slot name="${name}">${content}</agui-slot>`;
const tool = (status, rest) => data({ kind: "tool", id: "t1", name: "search", status, ...rest });
const question = data({ kind: "permission", id: "q1", title: "Save the report?" });
const numbered = (count) =>
  Array.from({ length: count }, (_, n) => append(SLOT, `Turn ${n}`, { id: `b${n}` }));

/** Notes each change to the children or text of `<agui-slot>` in `window.mutations`. */
const watchMutations = (page) =>
  page.locator("agui-slot").evaluate((element) => {
    window.mutations = [];
    const note = (records) => window.mutations.push(...records.map(({ type }) => type));
    new MutationObserver(note).observe(element, {
      subtree: true,
      childList: true,
      characterData: true,
    });
  });

test.describe("blocks", { tag: "@core" }, () => {
  for (const transport of ["websocket", "sse"]) {
    test(`every op changes the page, over ${transport}`, async ({ page, show, stream }) => {
      await show(slot("<i>Nothing yet</i>"), { connect: { transport } });
      await expect(page.getByText("Nothing yet")).toBeVisible();
      for (const [frame, texts] of [
        [append(SLOT, "你好", { id: "a" }), ["你好"]],
        [append(SLOT, "，𠮷"), ["你好，𠮷"]],
        [append(SLOT, "C", { id: "c" }), ["你好，𠮷", "C"]],
        [edit(SLOT, "insert", "B", { id: "b", position: "c" }), ["你好，𠮷", "B", "C"]],
        [edit(SLOT, "replace", "A", { id: "a", ...PLAIN }), ["A", "B", "C"]],
        [edit(SLOT, "delete", undefined, { id: "b" }), ["A", "C"]],
        [edit(SLOT, "replace", "Only"), ["Only"]],
        [edit(SLOT, "delete"), []],
      ]) {
        await stream.push(frame);
        await expect(page.locator("[data-block-id]")).toHaveText(texts);
      }
      await expect(page.locator("agui-slot")).toHaveText("");
    });
  }

  test("every format shows, and is accessible", async ({ page, show, stream }) => {
    await show(slot());
    await page.evaluate(() => window.connection.prompt("Why <b>?"));
    await stream.push(
      append(SLOT, "a  <b>\n  c", PLAIN),
      append(SLOT, "**bold**"),
      append(SLOT, '<em onclick="alert(1)">clean</em><script>alert(2)</script>', HTML),
      append(SLOT, PIXEL, { format: "image/gif;base64", alt: "A dot" }),
      tool("running", { args: { q: "rain" } }),
      question,
    );
    const block = (format) => page.locator(`[data-format="${format}"]`);
    await expect(block("prompt")).toHaveText("Why <b>?");
    expect(await block("text/plain").innerText()).toBe("a  <b>\n  c");
    await expect(block("text/markdown").locator("strong")).toHaveText("bold");
    await expect(page.locator(".agui-html")).toHaveJSProperty("innerHTML", "<em>clean</em>");
    await expect(page.getByAltText("A dot")).toHaveJSProperty("naturalWidth", 1);
    await expect(block("tool").locator("summary")).toHaveText("search Running");
    await expect(block("tool").locator("path")).toBeVisible();
    const axe = await new AxeBuilder({ page })
      .include("agui-slot")
      .options({ preload: false })
      .analyze();
    expect(axe.violations).toEqual([]);
  });

  test("a block waits for what it depends on", async ({ page, show, stream }) => {
    await show(slot());
    await stream.push(append(SLOT, "Late", { dependsOn: ["x"] }), append(SLOT, "Now", { id: "y" }));
    await expect(page.locator("[data-block-id]")).toHaveText(["Now"]);
    await stream.push(append(SLOT, "Needed", { id: "x" }));
    await expect(page.locator("[data-block-id]")).toHaveText(["Late", "Now", "Needed"]);
  });

  test("what the user has opened stays open", async ({ page, show, stream }) => {
    await show(slot());
    await stream.push(
      tool("running", { args: { q: "rain" } }),
      append(SLOT, "<details><summary>More</summary><p>One", HTML),
    );
    await page.getByText("search").click();
    await page.getByText("More").click();
    await stream.push(tool("done", { result: "3 hits" }), append(SLOT, " two</p></details>", HTML));
    await expect(page.getByText("3 hits")).toBeVisible();
    await expect(page.getByText("One two")).toBeVisible();
  });

  test("a token in a long transcript changes one text node", async ({ page, show, stream }) => {
    await stream.push(...numbered(1000));
    await show(slot());
    await expect(page.locator("[data-block-id]")).toHaveCount(1000);
    await watchMutations(page);
    await pushAndPaint(page, stream, append(SLOT, " and more", { id: "b999" }));
    expect(await page.evaluate(() => window.mutations)).toEqual(["characterData"]);
  });

  test("labels follow the page's language", async ({ page, show, stream }) => {
    await show(slot(), { lang: "zh-CN" });
    await stream.push(question);
    await expect(page.getByRole("button")).toHaveText(["批准", "拒绝"]);
  });

  test("the host's theme wins", async ({ page, show, stream }) => {
    await show(slot(), { css: "html { --agui-accent: rgb(1, 2, 3) }" });
    await stream.push(question);
    await expect(page.getByText("Approve")).toHaveCSS("background-color", "rgb(1, 2, 3)");
  });
});

test.describe("elements", () => {
  for (const [kind, template, selector] of [
    ["with a slot", "<template><h2>Title</h2><p><slot></slot></p></template>", "p > slot"],
    ["with no slot", "<template><h2>Title</h2></template>", "h2 + slot"],
    [
      "that is declarative",
      '<template shadowrootmode="open"><h2>Title</h2></template>',
      "h2 + slot",
    ],
  ]) {
    test(`a template ${kind} frames the content`, async ({ page, show, stream }) => {
      await show(`<agui-element slot-name="${SLOT}">${template}Wait</agui-element>`);
      await expect(page.getByRole("heading")).toHaveText("Title");
      await expect(page.locator(selector)).toHaveCount(1);
      await stream.push(append(SLOT, "Here"));
      await expect(page.getByText("Here")).toBeVisible();
      await expect(page.locator("agui-element")).toHaveJSProperty("textContent", "Here");
    });
  }

  test("several show one slot, also late and in a shadow root", async ({ page, show, stream }) => {
    await show(`${slot()}<div id="app"></div>`);
    await pushAndPaint(page, stream, question);
    await page.locator("#app").evaluate((app, html) => {
      app.attachShadow({ mode: "open" }).innerHTML = html;
    }, slot());
    await expect(page.locator("#app .agui-question")).toHaveCSS("display", "grid");
    await page.locator("#app").getByText("Approve").click();
    await expect(page.locator(".agui-answer")).toHaveText(["Approved", "Approved"]);
  });

  test("one that is moved or put back keeps its nodes", async ({ page, show, stream }) => {
    await show(`${slot()}<main></main>`);
    await pushAndPaint(page, stream, append(SLOT, "One"));
    const element = await page.locator("agui-slot").elementHandle();
    const paragraph = await page.getByText("One").elementHandle();
    await element.evaluate((it) => document.querySelector("main").append(it));
    await pushAndPaint(page, stream, append(SLOT, " two"));
    await element.evaluate((it) => it.remove());
    await stream.push(append(SLOT, " three"));
    await element.evaluate((it) => document.body.append(it));
    await expect.poll(() => paragraph.textContent()).toBe("One two three");
  });

  test("a new name brings the placeholder back, then that slot", async ({ page, show, stream }) => {
    await show(slot("Wait"));
    await pushAndPaint(page, stream, append(SLOT, "First"));
    const element = page.locator("agui-slot");
    await element.evaluate((it, name) => it.setAttribute("name", name), OTHER);
    await expect(element).toHaveText("Wait");
    await stream.push(append(SLOT, " ignored"), append(OTHER, "Second"));
    await expect(element).toHaveText("Second");
  });

  test("each shows its own stream", async ({ page, show, gateway, stream }) => {
    const second = await gateway.createStream();
    await stream.push(append(SLOT, "First"));
    await second.push(append(SLOT, "Second"));
    await show(`${slot()}<agui-slot name="${SLOT}" stream="${second.id}">Wait</agui-slot>`);
    await expect(page.locator("agui-slot")).toHaveText(["First", "Wait"]);
    await page.evaluate((options) => void agui.connect(options), second.options);
    await expect(page.locator("agui-slot")).toHaveText(["First", "Second"]);
  });

  test("nothing of one conversation shows in the next", async ({ page, show, gateway, stream }) => {
    await show(slot("Wait"));
    await pushAndPaint(page, stream, question);
    await page.evaluate(
      (options) => {
        window.connection.close();
        agui.connect(options);
      },
      (await gateway.createStream()).options,
    );
    await expect(page.locator("agui-slot")).toHaveText("Wait");
    await expect(page.locator("agui-slot")).toHaveAttribute("data-state", "live");
  });

  test("one that is upgraded before its children waits", async ({
    page,
    host,
    gateway,
    stream,
  }) => {
    const { promise: rest, resolve: finish } = Promise.withResolvers();
    await stream.push(append(SLOT, "Here"));
    const start = `${loader(gateway.url)}${connector(stream.options)}<agui-element slot-name="${SLOT}">`;
    await page.goto(host.page([start, rest]), { waitUntil: "commit" });
    await page.waitForFunction(() => window.connection?.state === "live");
    finish("<template><h2>Title</h2></template>Wait</agui-element>");
    await expect(page.getByRole("heading")).toHaveText("Title");
    await expect(page.locator("agui-element")).toHaveJSProperty("textContent", "Here");
  });

  test("a bad name is an error that harms no other", async ({ page, show, stream, problems }) => {
    problems.expect(/is not a slot name/);
    await show(slot("Wait", "summary") + slot());
    await stream.push(append(SLOT, "Fine"));
    await expect(page.locator("agui-slot")).toHaveText(["Wait", "Fine"]);
    expect(problems.seen).toEqual([expect.stringMatching(/<agui-slot name>.*domain:type:id/)]);
  });

  test("it is busy while it is written to", async ({ page, show, stream }) => {
    await show(slot());
    await pushAndPaint(page, stream, append(SLOT, "Hi"));
    await expect(page.locator("agui-slot")).toHaveAttribute("aria-busy", "true");
    await stream.push(end);
    await expect(page.locator("agui-slot")).not.toHaveAttribute("aria-busy");
  });

  test("a crowd of frames shares a message, and all are shown", async ({ page, show, stream }) => {
    const names = Array.from({ length: 40 }, (_, n) => `chat:crowd:${n}`);
    const lines = [];
    page.on("websocket", (socket) =>
      socket.on("framereceived", ({ payload }) => lines.push(payload.split("\n").length)),
    );
    await show(names.map((name) => slot("", name)).join(""));
    await stream.push(...names.map((name) => append(name, `${name}\nends`, PLAIN)));
    await expect(page.locator("agui-slot")).toHaveText(names.map((name) => `${name} ends`));
    expect(Math.max(...lines)).toBe(names.length);
  });

  test("a slow slot is throttled until it recovers", async ({ page, show, stream }) => {
    await show(slot());
    await page.evaluate(() => {
      addEventListener("agui-update", () => {
        for (const until = performance.now() + window.cost; performance.now() < until;);
      });
    });
    const isThrottledAfterToken = async () => {
      await pushAndPaint(page, stream, append(SLOT, "word "));
      return page.locator("agui-slot").evaluate((it) => it.hasAttribute("data-throttled"));
    };
    await page.evaluate(() => (window.cost = 110));
    await expect.poll(isThrottledAfterToken).toBe(true);
    await page.evaluate(() => (window.cost = 0));
    await expect.poll(isThrottledAfterToken).toBe(false);
  });

  test("a lost connection shows until it is back", async ({ page, show, gateway, problems }) => {
    problems.expect(/ERR_CONNECTION_REFUSED/, /WebSocket connection/);
    await show(slot());
    await page.evaluate(() => {
      window.states = [];
      addEventListener("agui-state", ({ detail }) => window.states.push(detail.state));
    });
    await gateway.stop();
    await expect(page.getByText("Reconnecting…")).toBeVisible();
    await gateway.start();
    await expect(page.getByText("Reconnecting…")).toBeHidden();
    expect(await page.evaluate(() => window.states)).toEqual(["reconnecting", "live"]);
  });

  test("news is announced once, and history never", async ({ page, show, stream }) => {
    const announcements = await listenToAnnouncements(page);
    await stream.push(append(SLOT, "Old."), end);
    await show(slot() + slot());
    await pushAndPaint(page, stream, tool("done"));
    await pushAndPaint(page, stream, append(SLOT, "# Rain\n\nBy **noon**."));
    await stream.push(question);
    await expect(page.getByText("Approve")).toHaveCount(2);
    await pushAndPaint(page, stream, append(SLOT, "Bye."), end);
    await expect
      .poll(announcements)
      .toEqual(["search Done", "Rain By noon.", "Save the report?", "Bye."]);
  });
});

test.describe("server-rendered HTML", { tag: "@core" }, () => {
  /** Opens a page that has the runtime, and gives the function that connects it. */
  async function open({ page, host, stream }, html) {
    await page.goto(host.page(slot(html) + loader(stream.gateway.url)));
    return async () => {
      await page.evaluate((options) => void agui.connect(options), stream.options);
      await expect(page.locator("agui-slot")).toHaveAttribute("data-state", "live");
    };
  }

  test("is adopted untouched, and continues from its last frame", async ({
    page,
    host,
    stream,
  }) => {
    await stream.push(tool("done"), ...numbered(40));
    const connect = await open({ page, host, stream }, await stream.html(SLOT));
    const paragraph = await page.getByText("Turn 39").elementHandle();
    await watchMutations(page);
    await connect();
    await nextFrame(page);
    expect(await page.evaluate(() => window.mutations)).toEqual([]);

    await pushAndPaint(page, stream, append(SLOT, " goes on", { id: "b39" }));
    expect(await paragraph.textContent()).toBe("Turn 39 goes on");
    expect(await page.evaluate(() => window.mutations)).toEqual(["characterData"]);
  });

  test("gets the frames that came before it was hydrated", async ({ page, host, stream }) => {
    await stream.push(append(SLOT, "One"));
    const connect = await open({ page, host, stream }, await stream.html(SLOT));
    await stream.push(append(SLOT, " two"));
    await connect();
    await expect(page.locator("agui-slot")).toHaveJSProperty("textContent", "One two");
  });

  test("from another build is replaced", async ({ page, host, stream }) => {
    await stream.push(append(SLOT, "One"));
    const html = (await stream.html(SLOT)).replace(/"build":\d+/, '"build":0');
    await (
      await open({ page, host, stream }, html.replace("<p>One", "<p>Old"))
    )();
    await expect(page.locator("agui-slot")).toHaveJSProperty("textContent", "One");
  });

  const alterations = {
    "wraps text": () =>
      (document.querySelector("[data-block-id=b1] p").innerHTML = "<font>译</font>"),
    "cuts text": () => (document.querySelector("[data-block-id=b1] p").firstChild.data = "T"),
    "removes a block": () => document.querySelector("[data-block-id=b0]").remove(),
    "adds a node": () => document.querySelector(".agui-blocks").prepend("Advert"),
    "removes it all": () => document.querySelector("agui-slot").replaceChildren(),
  };
  for (const [what, alter] of Object.entries(alterations)) {
    test(`recovers when an extension ${what}`, async ({ page, host, stream }) => {
      await stream.push(...numbered(2));
      await (
        await open({ page, host, stream }, await stream.html(SLOT))
      )();
      // First while the server's nodes stand, and then once the runtime has rendered its own.
      for (const text of ["Turn 0Turn 1!", "Turn 0Turn 1!!"]) {
        await page.evaluate(alter);
        await stream.push(append(SLOT, "!", { id: "b1" }));
        await expect(page.locator("agui-slot")).toHaveJSProperty("textContent", text);
      }
    });
  }
});

test.describe("forms", { tag: "@core" }, () => {
  const promptBox = `<form data-agui-input method="post">
    <input type="hidden" name="type" value="prompt"><input type="hidden" name="key" value="once">
    <textarea name="text"></textarea><button>Send</button></form>`;

  test("Enter sends a prompt, unless it breaks a line or confirms a candidate", async ({
    page,
    show,
  }) => {
    await show(slot() + promptBox);
    const box = page.getByRole("textbox");
    await box.fill("你好");
    await box.dispatchEvent("keydown", { key: "Enter", isComposing: true });
    await box.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
    await box.press("Shift+Enter");
    await box.press("a");
    await box.press("Enter");
    await expect(box).toHaveValue("");
    await expect(page.locator("form[data-pending]")).toHaveCount(0);
    await box.fill("Again");
    await box.press("Enter");
    await expect(page.locator(".agui-prompt")).toHaveText(["你好\na", "Again"]);
  });

  test("a refused prompt is given back", async ({ page, show, stream, problems }) => {
    problems.expect(/403/);
    const { token } = await stream.createToken({ access: "read" });
    await show(promptBox, { connect: { token } });
    await page.evaluate(() => addEventListener("agui-error", (it) => (window.fault = it.detail)));
    await page.getByRole("textbox").fill("Keep me");
    await page.getByRole("button").click();
    await expect.poll(() => page.evaluate(() => window.fault?.code)).toBe("forbidden");
    await expect(page.getByRole("textbox")).toHaveValue("Keep me");
  });

  test("a double click answers once, also inside the host's form", async ({
    page,
    show,
    stream,
  }) => {
    await show(`<form>${slot()}</form>`);
    const posts = [];
    page.on("request", (request) => request.method() === "POST" && posts.push(request.url()));
    await stream.push(question);
    await page.getByText("Deny").evaluate((button) => [1, 2].forEach(() => button.click()));
    await expect(page.locator(".agui-answer")).toHaveText("Denied");
    expect(await stream.events(1)).toMatchObject([{ blockId: "q1", data: { approved: false } }]);
    expect(posts).toHaveLength(1);
  });

  test("a stopped run can be retried", async ({ page, show, stream }) => {
    await show(slot());
    await page.evaluate(() =>
      Promise.all([window.connection.prompt("Hi"), window.connection.stop()]),
    );
    await page.getByRole("button", { name: "Retry" }).click();
    await expect(page.locator(".agui-notice")).toHaveText("Stopped.");
    expect((await stream.events(3)).map(({ type }) => type)).toEqual(["prompt", "stop", "prompt"]);
    await page.waitForFunction(() => window.connection.runs.chat.status === "running");
  });
});

test.describe("the loader", () => {
  test("takes calls at once, and may be loaded twice", async ({ page, host, gateway, stream }) => {
    const script = `<script nonce="${NONCE}">
      const { token, ...options } = ${JSON.stringify(stream.options)};
      agui.connect({ ...options, token: async () => token }).prompt("Early");</script>`;
    await page.goto(host.page(slot() + loader(gateway.url) + script + loader(gateway.url)));
    await expect(page.locator(".agui-prompt")).toHaveText(["Early"]);
  });

  test("says what is wrong with a call", async ({ page, show, stream, problems }) => {
    problems.expect(/400/, /agui\.connect: `stream` must be/);
    await show(slot());
    const refusal = await page.evaluate(() =>
      window.connection.prompt(" ").catch((it) => it.field),
    );
    expect(refusal).toBe("text");
    await page.evaluate((url) => (window.bad = agui.connect({ url })), stream.gateway.url);
    await page.waitForFunction(() => window.bad.state === "failed");
    await expect.poll(() => problems.seen.join()).toMatch(/`stream` must be/);
  });
});

test("the examples in docs/elements.md work", async ({ page, host, gateway, stream }) => {
  const examples = readFileSync(join(root, "docs/elements.md"), "utf8").match(/(?<=```html)[^`]+/g);
  const html = examples
    .join("")
    .replaceAll("http://127.0.0.1:8787/agui", gateway.url)
    .replaceAll("<script", `<script nonce="${NONCE}"`)
    .replace("STREAM", stream.id)
    .replace("VIEWER_TOKEN", stream.token);
  await stream.push(append("finance:summary:q3", "Risk is medium."));
  await page.goto(host.page(html));
  await expect(page.getByText("Risk is medium.")).toBeVisible();
  await page.getByLabel("Question").fill("Why?");
  await page.getByRole("button").click();
  await expect(page.locator("agui-slot")).toHaveText("Why?");
});
