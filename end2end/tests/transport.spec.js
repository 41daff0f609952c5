// What networks and browsers do to a connection.

import {
  CONTROLS,
  FAILED_REQUESTS,
  SLOT,
  TRANSCRIPT,
  blocks,
  heard,
  inState,
  onEachTransport,
  recordLinks,
  test,
} from "../support/delivery.js";
import { NONCE, append, expect, loader } from "../support/fixtures.js";
import { ask, status } from "../support/plain.js";

const word = (text, slot = SLOT) => append(slot, text, { format: "text/plain" });
const slots = (names) => names.map((name) => `<agui-slot name="${name}"></agui-slot>`).join("");
const states = (page) => page.evaluate(() => window.states.filter((it) => it !== "connecting"));

test("heartbeats keep a quiet link of either transport open", async ({
  page,
  context,
  show,
  relay,
}) => {
  await context.clock.install();
  const tabs = { websocket: page, sse: await context.newPage() };
  for (const [transport, tab] of Object.entries(tabs)) {
    await recordLinks(tab);
    await show(TRANSCRIPT, { tab, connect: { ...relay.options, transport } });
  }
  // With the 15 real seconds to the heartbeat, this makes more than the 45 that end a link.
  await context.clock.fastForward(10_000);
  for (const tab of Object.values(tabs)) await heard(tab, '"type":"heartbeat"');
  await context.clock.runFor(25_000);
  for (const tab of Object.values(tabs)) expect(await states(tab)).toEqual(["live"]);
  expect(relay.attempts).toEqual(["websocket", "sse"]);
});

test("a WebSocket is preferred", async ({ chat, relay }) => {
  await chat();
  expect(relay.attempts).toEqual(["websocket"]);
});

test("an upgrade that is never answered gives way to SSE", async ({
  page,
  chat,
  relay,
  stream,
}) => {
  relay.hangsUpgrades = true;
  await page.clock.install();
  await recordLinks(page);
  const opened = chat();
  await expect.poll(() => relay.attempts[0]).toBe("websocket");
  await page.clock.runFor(5_000);
  await opened;
  await stream.push(word("Here"));
  await expect(blocks(page)).toHaveText(["Here"]);
  expect([relay.attempts, await states(page)]).toEqual([["websocket", "sse"], ["live"]]);
});

test.describe("on an origin that the product allows", () => {
  test.use({ productEnv: ({ host }, use) => use({ AGUI_ALLOW_ORIGIN: host.origin }) });

  test("a page watches and asks with the owner's cookie", async ({ page, show, product }) => {
    await page.goto(product.origin);
    const stream = await page.locator("[name=stream]").first().inputValue();
    const connect = { url: `${product.origin}/agui`, stream, token: undefined, transport: "sse" };
    await show("", { connect });
    await page.evaluate((html) => (document.body.innerHTML = html), TRANSCRIPT);
    await page.evaluate(() => window.connection.prompt("Revenue in 2026"));
    await expect(page.locator(".agui-prompt")).toHaveText("Revenue in 2026");
  });
});

onEachTransport((transport) => {
  test("a link that dies silently is noticed and replaced", async ({
    page,
    chat,
    relay,
    stream,
  }) => {
    await page.clock.install();
    await chat();
    await stream.push(word("Rain "));
    await expect(blocks(page)).toHaveText(["Rain"]);
    relay.silence();
    relay.refusal = 502;
    await stream.push(word("by noon."));

    await page.clock.runFor(25_000);
    expect(relay.attempts).toHaveLength(1);
    await page.clock.runFor(20_000);
    await expect(page.getByText("Reconnecting…")).toBeVisible();
    relay.refusal = undefined;
    await expect(blocks(page)).toHaveText(["Rain by noon."]);
    await expect(page.getByText("Reconnecting…")).toBeHidden();
  });

  test("502 and 401 are retried later and later, with fresh tokens", async ({
    page,
    agui,
    host,
    gateway,
    relay,
    stream,
    problems,
  }) => {
    problems.expect(...FAILED_REQUESTS);
    await recordLinks(page);
    const options = JSON.stringify({ ...stream.options, ...relay.options, transport });
    const script = `<script nonce="${NONCE}">
      Object.assign(window, { token: "${stream.token}", askedAt: [] });
      const renew = async () => (askedAt.push(performance.now()), window.token);
      window.connection = agui.connect({ ...${options}, token: renew });</script>`;
    await page.goto(host.page(TRANSCRIPT + loader(gateway.url) + script));
    await stream.push(word("Rain "));
    await expect(blocks(page)).toHaveText(["Rain"]);

    await page.evaluate(() => (window.askedAt = []));
    await agui.offline(async () => {
      await stream.push(word("by "));
      await page.waitForFunction(() => window.askedAt.length >= 4);
    });
    const times = await page.evaluate(() => window.askedAt);
    [250, 500, 1_000].forEach((least, n) =>
      expect(times[n + 1] - times[n]).toBeGreaterThan(least - 2),
    );
    await expect(blocks(page)).toHaveText(["Rain by"]);

    const expiring = await stream.createToken({ expiresIn: 1 });
    await page.evaluate((token) => (window.token = token), expiring.token);
    relay.cut();
    await expect(async () => {
      await page.evaluate(() => dispatchEvent(new Event("online")));
      expect(await page.evaluate(() => window.connection.state)).toBe("failed");
    }).toPass({ intervals: [100] });
    await expect(page.locator(".agui-connection")).toHaveText(/Cannot connect/);

    await stream.push(word("noon."));
    await page.evaluate((token) => (window.token = token), stream.token);
    await page.evaluate(() => dispatchEvent(new Event("online")));
    await expect(blocks(page)).toHaveText(["Rain by noon."]);
    expect((await page.evaluate(() => window.wire)).match(/Rain/g)).toHaveLength(1);
  });

  test("seven tabs with many slots and two bundles all load and submit", async ({
    context,
    show,
    gateway,
    stream,
  }) => {
    test.slow();
    const names = Array.from({ length: 20 }, (_, n) => `app${n % 2}:panel:${n}`);
    const subApp = `<div><template shadowrootmode="open">${slots(names.slice(10))}</template></div>`;
    const html = TRANSCRIPT + CONTROLS + slots(names.slice(0, 10)) + loader(gateway.url) + subApp;
    const tabs = [];
    while (tabs.length < 7) {
      tabs.push(await context.newPage());
      await show(html, { tab: tabs.at(-1), connect: { transport } });
    }
    for (const [n, tab] of tabs.entries()) {
      await tab.getByLabel("Question").fill(`Tab ${n}`);
      await tab.getByLabel("Question").press("Enter");
      await expect(tab.locator(".agui-prompt").last()).toHaveText(`Tab ${n}`);
    }
    await stream.push(...names.map((name) => word(name, name)));
    for (const tab of tabs) {
      await expect(tab.locator(".agui-prompt")).toHaveCount(7);
      await expect(tab.locator('[data-format="text/plain"]')).toHaveText(names);
    }
    await expect.poll(async () => (await status(stream)).viewers).toBe(transport === "sse" ? 4 : 7);
  });

  test("the gateway hears of slots that come and go", async ({ page, chat, stream }) => {
    const watched = async () => {
      const { slots, viewers } = await status(stream);
      return [viewers, Object.keys(slots).filter((name) => slots[name].watching)];
    };
    await stream.push(word("Early", "chat:late:main"));
    await chat();
    await page.evaluate((html) => (document.body.innerHTML = html), slots(["chat:late:main"]));
    await expect(blocks(page)).toHaveText(["Early"]);
    await expect.poll(watched).toEqual([1, ["chat:late:main"]]);
  });

  test("bytes that are cut inside characters and lines make exact text", async ({
    page,
    chat,
    relay,
    stream,
  }) => {
    await chat();
    relay.dribbles = true;
    const words = ["销售额", "𠮷", "👨‍👩‍👧", "\ndata: x\n\n", "é"];
    for (const text of words) await stream.push(word(text));
    await expect(blocks(page)).toHaveJSProperty("textContent", words.join(""));
    expect(relay.attempts).toHaveLength(1);
  });

  test("a tab that is hidden for ten minutes keeps up, and returns current", async ({
    page,
    chat,
    relay,
    stream,
  }) => {
    await page.clock.install();
    await recordLinks(page);
    await page.addInitScript(makeHideable);
    await chat();
    await page.evaluate(() => window.hide());
    const run = await ask(stream, "Count");
    await expect.poll(() => page.evaluate(() => window.connection.runs.chat?.id)).toBe(run);

    const words = Array.from({ length: 20 }, (_, n) => `w${n};`);
    for (const text of words) {
      // Timers fire late and once, as they do in a hidden tab, while frames go on arriving.
      await page.clock.fastForward(30_000);
      await stream.push(word(text));
      await expect
        .poll(() => page.evaluate(() => window.wire), { intervals: [20] })
        .toContain(text);
    }
    await expect(page.locator("agui-slot")).not.toContainText(words[0]);
    expect(await page.evaluate(() => window.showAgain())).toBe(`Count${words.join("")}`);
    expect([relay.attempts.length, await states(page)]).toEqual([1, ["live"]]);
  });

  test("a slow slot throttles itself, loses nothing, and is released", async ({
    page,
    chat,
    stream,
  }) => {
    await chat();
    await page.evaluate(() => {
      window.cost = 110;
      addEventListener("agui-update", () => {
        for (const until = performance.now() + window.cost; performance.now() < until;);
      });
    });
    let text = "";
    const throttledAfterWord = async () => {
      const next = `${text.length},`;
      text += next;
      await stream.push(word(next));
      return (await status(stream)).slots[SLOT].throttled;
    };
    const patience = { intervals: [50], timeout: 25_000 };
    await expect.poll(throttledAfterWord, patience).toBe(1);
    await expect(page.locator("agui-slot")).toHaveAttribute("data-throttled");
    await page.evaluate(() => (window.cost = 0));
    await expect.poll(throttledAfterWord, patience).toBe(0);
    await expect(blocks(page)).toHaveText([text]);
    await inState(page, "live");
  });
});

/**
 * Playwright keeps every tab visible, so this does what hiding does: `document.hidden`, and no
 * animation frames. `showAgain` gives the transcript's text as the first frame would paint it.
 */
function makeHideable() {
  const [requestFrame, waiting] = [window.requestAnimationFrame, []];
  const setHidden = (value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  };
  window.requestAnimationFrame = (paint) =>
    document.hidden ? waiting.push(paint) : requestFrame(paint);
  window.hide = () => setHidden(true);
  window.showAgain = () => {
    setHidden(false);
    waiting.splice(0).forEach((paint) => paint(performance.now()));
    return document.querySelector("agui-slot").textContent;
  };
}
