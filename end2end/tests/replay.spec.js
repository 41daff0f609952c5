// Recordings: made in a browser, and played to one with no agent.

import { readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { Replay } from "../../crates/agui-test/playwright/index.js";
import { FAILED_REQUESTS, button, wake } from "../support/delivery.js";
import { append, connector, data, expect, loader, test } from "../support/fixtures.js";
import { field, submit } from "../support/forms.js";
import { root } from "../support/locations.js";

const FAULTS = ["drop", "repeat", "swap", "garbage", "disconnect"];
const EVERY_KIND = join(root, "crates/agui-cli/tests/files/version-1.agui");
const SLOT = "chat:transcript:main";
const WORDS = Array.from({ length: 40 }, (_, n) => `word${n} `);

function save(testInfo, lines) {
  const path = testInfo.outputPath("frames.agui");
  writeFileSync(path, lines.map((line) => JSON.stringify(line)).join("\n"));
  return path;
}

const words = (testInfo) =>
  save(
    testInfo,
    WORDS.map((word) => append(SLOT, word, { format: "text/plain" })),
  );

/** Each slot's markup and values, less the ids that tell one stream or visit from another. */
const slotsOf = (page) =>
  page.locator(".agui-blocks").evaluateAll((slots) =>
    slots.map((slot) => {
      const copy = slot.cloneNode(true);
      copy.querySelectorAll("[type=hidden]").forEach((input) => input.remove());
      const describe = (node) => {
        if (!(node instanceof Element)) return node.textContent;
        const attributes = [...node.attributes].map(({ name, value }) => `${name}=${value}`);
        const children = [...node.childNodes].map(describe).join("");
        return `\n<${node.localName} ${attributes.sort().join(" ")}>${children}`;
      };
      copy.normalize();
      return describe(copy).replace(/agui-[0-9a-f]{12,}/g, "ID");
    }),
  );

/** Spares the page the growing delays between its reconnects. */
async function finish(page, replay) {
  const waking = setInterval(() => wake(page).catch(() => {}), 100);
  return replay.finished().finally(() => clearInterval(waking));
}

test.describe("the product", () => {
  test.use({ productEnv: { ANALYST_PACE: "5" } });

  test("a run with a chart and a form replays as the same page, also with faults", async ({
    page,
    agui,
    product,
    context,
    problems,
  }) => {
    test.slow();
    await page.goto(product.origin);
    expect(await agui.ask("Revenue by region in 2026")).toBe("completed");
    await expect(page.locator(".agui-chart .agui-plot")).toBeVisible();
    await page.locator("textarea").fill("Make a report");
    await page.locator("textarea").press("Enter");
    await field(page, "Title").fill("华东 2026");
    await submit(page);
    await agui.run(() => button(page, "Deny").click());
    const file = await agui.record();
    // What the user has typed and pressed leaves traces of its own, such as a draft.
    await page.reload();
    await agui.live();
    await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
    const recorded = await slotsOf(page);
    expect(recorded.join()).toMatch(/agui-chart[^]*华东 2026|华东 2026[^]*agui-chart/);
    await page.close();

    problems.expect(...FAILED_REQUESTS);
    const faulty = { speed: 8, delay: 20, inject: FAULTS, every: 2 };
    for (const settings of [{}, faulty]) {
      const tab = await context.newPage();
      const replay = await agui.on(tab).play(file, { at: `${product.origin}/new`, ...settings });
      const { injected } = await finish(tab, replay);
      await expect.poll(() => slotsOf(tab)).toEqual(recorded);
      expect(injected > 0).toBe(settings === faulty);
    }
  });
});

for (const transport of ["websocket", "sse"]) {
  test(`a page on another origin recovers from each fault over ${transport}`, async ({
    page,
    agui,
    host,
    problems,
  }, testInfo) => {
    problems.expect(...FAILED_REQUESTS);
    const replay = new Replay(words(testInfo), ["--paused", "--allow-origin", host.origin]);
    await replay.serve(async () => {
      const scripts = loader(replay.url) + connector({ url: replay.url, stream: "any", transport });
      await page.goto(host.page(`<agui-slot name="${SLOT}"></agui-slot>${scripts}`));
      await agui.live();
      await page.evaluate(() => {
        window.heard = [];
        for (const name of ["agui-state", "agui-error"]) {
          window.connection.addEventListener(name, ({ detail }) => {
            window.heard.push(detail.state ?? detail.code);
          });
        }
      });
      const heard = () => page.evaluate(() => window.heard.splice(0));

      for (const [at, fault] of FAULTS.entries()) {
        await replay.set({ fault, step: 1 });
        await expect.poll(async () => (await replay.set()).injected).toBe(at + 1);
        await replay.step();
        await expect(agui.slot(SLOT)).toHaveText(WORDS.slice(0, 2 * at + 2).join(""));
        const expected = { repeat: [], garbage: ["invalid"] }[fault] ?? ["reconnecting", "live"];
        expect(await heard(), fault).toEqual(expected);
      }
      await expect(page.evaluate(() => window.connection.prompt("Hi"))).rejects.toThrow(
        "this is a recording",
      );
      await page.close();
    }, testInfo);
  });
}

test("the replay's page plays, pauses, steps and goes back", async ({ page, agui }, testInfo) => {
  const replay = await agui.play(words(testInfo), { paused: true, speed: 0.01 });
  const [text, position] = [agui.slot(SLOT), page.locator("[name=position]")];
  await expect(text).toHaveText("Nothing yet.");
  await button(page, "Step").click();
  await button(page, "Step").click();
  await expect(text).toHaveText("word0 word1");

  await page.getByRole("slider").fill("5");
  await expect(position).toHaveText("5 / 41");
  await page.getByRole("slider").fill("1");
  await expect(text).toHaveText("word0");

  await page.getByLabel("Delay").selectOption("5 s");
  await expect.poll(async () => (await replay.set()).delay).toBe(5_000);
  // Longer than the test may take, so that the frame cannot arrive.
  await replay.set({ delay: 65_000 });
  await button(page, "Step").click();
  await expect(position).toHaveText("2 / 41");
  expect([await text.textContent(), (await replay.set()).current]).toEqual(["word0 ", 0]);
  await page.getByLabel("Delay").selectOption("None");
  await button(page, "Disconnect").click();
  await expect(text).toHaveText("word0 word1");
  await expect(page.getByLabel("Connection")).toHaveText("live · 1 fault");

  await page.getByLabel("Speed").selectOption("4×");
  await button(page, "Play").click();
  await expect(text).toHaveText(WORDS.join(""));
  await expect(button(page, "Again")).toBeVisible();
});

test("the replay's page shows a recording of version 1, and axe finds no violation", async ({
  page,
  agui,
}) => {
  await (await agui.play(EVERY_KIND)).finished();
  await expect(page.locator("math")).toBeVisible();
  await expect(page.locator("pre .agui-k").first()).toHaveText("if");
  await expect(page.getByRole("heading", { name: "Fees & terms" })).toBeVisible();
  await expect(page.getByLabel("Name")).toHaveValue("林");
  await expect(page.locator(".stand-in")).toHaveText('risk-card { "level": "low", "score": 2 }');

  const table = page.getByRole("table", { name: "Stock" });
  await table.getByRole("button", { name: "left" }).click();
  await expect(table.locator("tbody tr")).toHaveText(["Stove2", "Tent14"]);
  const { violations } = await new AxeBuilder({ page }).include("header").analyze();
  expect(violations).toEqual([]);
});

test("the inspector on the replay's page shows an injected fault", async ({
  page,
  agui,
}, testInfo) => {
  const replay = await agui.play(words(testInfo), { paused: true });
  await button(page, "Inspect").click();
  const overlay = page.getByRole("region", { name: "agui inspector" });
  await overlay.getByRole("radio", { name: "Frames" }).check();
  await replay.set({ fault: "repeat", step: 1 });
  await expect(overlay.getByRole("option")).toContainText([/word0/, /came again/]);
});

test("markup in a file is cleaned, whatever the file says of it", async ({
  page,
  agui,
}, testInfo) => {
  const math = { op: "append", format: "text/markdown", content: "\\(\\pi r^2\\)", state: "done" };
  const key = /"op":"typeset".*?"key":(\d+),"html":"<math/.exec(
    readFileSync(EVERY_KIND, "utf8"),
  )[1];
  const html = (content, rest) => ({
    op: "append",
    id: "h",
    format: "text/html",
    content,
    ...rest,
  });
  const frames = [
    html('<p title="<form>">One</p><meta http-equiv="refresh" content="0">'),
    html("<u>x</u>", { keep: 10 }),
    html('"><img src="x" onerror="alert(1)"></p><iframe></iframe>Two', { format: "text/plain" }),
    { id: "m", ...math },
    { op: "typeset", id: "m", key: Number(key), html: "<iframe></iframe>" },
    { id: "n", ...math },
    { op: "typeset", id: "n", key: Number(key), html: "<math><mi>sound</mi></math>" },
  ].map((payload, prev) => ({
    meta: { streamId: "s", seq: prev + 1, prev, ts: 0 },
    ...data({ kind: "slot", slot: SLOT, by: "run-1", ...payload }),
  }));
  const replay = await agui.play(save(testInfo, frames), { paused: true });
  await replay.step();
  await expect(agui.slot(SLOT)).toHaveText("One");
  for (let left = frames.length - 1; left > 0; left--) await replay.step();
  await replay.finished();
  await expect(agui.slot(SLOT)).toHaveText(/Two\s*\\pi r\^2\s*sound/);
  await expect(page.locator("main").locator("meta, iframe, form, [onerror]")).toHaveCount(0);
});

test("a replay serves only its own pages, and those that are allowed", async ({
  page,
  host,
  problems,
}, testInfo) => {
  problems.expect(/CORS|WebSocket connection|Failed to load resource/);
  const replay = new Replay(words(testInfo), ["--paused"]);
  await replay.serve(async () => {
    await page.goto(host.page(""));
    const opened = await page.evaluate(async (url) => {
      await fetch(`${url}/replay`, { method: "POST", mode: "no-cors", body: '{"step":1}' });
      const socket = new WebSocket(`${url.replace("http", "ws")}/ws`);
      return new Promise((done) => (socket.onopen = socket.onerror = ({ type }) => done(type)));
    }, replay.url);
    expect([opened, (await replay.set()).position]).toEqual(["error", 0]);

    const status = (host) =>
      new Promise((done) => {
        get(`${replay.url}/replay`, { headers: { host } }, (it) => done(it.resume().statusCode));
      });
    expect([await status("localhost:1"), await status("rebound.example")]).toEqual([200, 403]);
    await expect(replay.set({ speed: 0 })).rejects.toThrow("a speed is a number from 0.01");
  }, testInfo);
});

test("only a viewer of a stream may export it", async ({ gateway, stream }) => {
  const other = await gateway.createStream();
  const { token } = await stream.createToken({ access: "read" });
  const status = async (token) => {
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    return (await fetch(`${gateway.url}/streams/${stream.id}/recording`, { headers })).status;
  };
  expect([await status(token), await status(other.token), await status()]).toEqual([200, 403, 401]);
});
