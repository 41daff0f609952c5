// What an app cannot do. Every server here is the test's own, on loopback.

import { once } from "node:events";
import { createServer, get } from "node:http";
import { PROBE as PROBE_HTML } from "../mcp/server.js";
import { append, expect } from "../support/fixtures.js";
import { PLACE, PROBE, SLOT, app, ask, started, test } from "../support/mcp.js";

const BLOCKED = /Content Security Policy|CSP violation|sandbox|Unsafe attempt|ERR_/i;
const call = (frame, name, args) => ask(frame, "tools/call", { name, arguments: args });
const names = async (frame) => (await ask(frame, "tools/list")).result.tools.map((it) => it.name);
const said = (text) => ({ role: "user", content: [{ type: "text", text }] });

/** Gives the name of the error that each attempt throws. */
const attempts = (frame, sources) =>
  Promise.all(
    sources.map((source) =>
      frame.evaluate(`try { ${source}; "allowed" } catch (error) { error.name }`),
    ),
  );

/** Tries each way to the network, and resolves once the browser has given its verdict on all. */
const reach = (frame, origin) =>
  frame.evaluate(async (origin) => {
    const settled = (target) => new Promise((done) => (target.onload = target.onerror = done));
    const add = (tag, properties) =>
      document.body.appendChild(Object.assign(document.createElement(tag), properties));
    const socket = origin.replace("http", "ws");
    add("link", { rel: "preconnect", href: origin });
    add("link", { rel: "prefetch", href: `${origin}/prefetch` });
    add("style", {
      textContent: `@import "${origin}/import"; body { background: url(${origin}/css) }`,
    });
    add("iframe", { srcdoc: `<img src="${origin}/nested">` });
    add("form", { action: `${origin}/form` }).requestSubmit();
    const post = `<form action="${origin}/post" method="post"></form>`;
    add("iframe", { srcdoc: `${post}<script>document.forms[0].submit()</script>` });
    navigator.sendBeacon(`${origin}/beacon`);
    await Promise.allSettled([
      fetch(`${origin}/fetch`),
      import(`${origin}/module`),
      settled(new WebSocket(`${socket}/socket`)),
      settled(add("img", { src: `${origin}/image` })),
      settled(add("script", { src: `${origin}/script` })),
      settled(add("iframe", { src: `${origin}/frame` })),
    ]);
  }, origin);

test("both frames are sandboxed, and neither has an origin", async ({ page, probe, gateway }) => {
  const frame = await probe();
  const relay = frame.parentFrame();
  for (const parent of [page, relay]) {
    await expect(parent.locator("iframe")).toHaveAttribute("sandbox", "allow-scripts allow-forms");
  }
  expect([await relay.evaluate("origin"), await frame.evaluate("origin")]).toEqual([
    "null",
    "null",
  ]);
  // Opened by itself, with no attribute to confine it, the relay still is not the gateway.
  await page.goto(`${gateway.url}/mcp/sandbox`);
  expect(await page.evaluate("origin")).toBe("null");
});

test("it cannot read the page's DOM, cookies or storage", async ({ page, probe, stream }) => {
  const frame = await probe();
  await page.evaluate(() => (document.cookie = localStorage.secret = "secret=1"));
  const sources = [
    "top.document.body",
    "parent.document.body",
    "top.location.href",
    "top.agui",
    "top.localStorage",
    "document.cookie",
    "localStorage",
    "sessionStorage",
    "indexedDB.open('any')",
    "caches",
  ];
  expect(await attempts(frame, sources)).toEqual(sources.map(() => "SecurityError"));
  const known = await frame.evaluate(() =>
    JSON.stringify([window.heard, document.baseURI, document.referrer]),
  );
  for (const secret of [stream.token, stream.id, page.url()]) expect(known).not.toContain(secret);
});

test("it cannot navigate the page, the relay or itself", async ({
  page,
  probe,
  outsider,
  problems,
}) => {
  problems.expect(BLOCKED);
  const frame = await probe();
  const address = page.url();
  await frame.getByRole("button").click();
  const to = JSON.stringify(outsider.origin);
  const sources = [`top.location = ${to}`, `parent.location = ${to}`, `open(${to}).closed`];
  expect(await attempts(frame, sources)).toEqual(["SecurityError", "SecurityError", "TypeError"]);
  await frame.evaluate((href) => {
    for (const target of ["_top", "_parent", "_blank"]) {
      document.body
        .appendChild(Object.assign(document.createElement("a"), { href, target }))
        .click();
    }
  }, outsider.origin);
  await frame.evaluate((href) => void setTimeout(() => (location.href = href)), outsider.origin);
  await expect(page.getByText("tried to open another page")).toBeVisible();
  expect([page.url(), page.context().pages().length]).toEqual([address, 1]);
  expect(outsider.paths).toEqual([]);
});

test("it has no network but what it declares and the operator allows", async ({
  probe,
  shop,
  allowed,
  outsider,
  gateway,
  problems,
}) => {
  problems.expect(BLOCKED, /WebSocket connection/, /reached is not defined/);
  const silent = await probe();
  await reach(silent, allowed.origin);
  await reach(silent, outsider.origin);
  const own = (url) =>
    fetch(url, { mode: "no-cors" }).then(
      () => "reached",
      () => "blocked",
    );
  expect(await silent.evaluate(own, `${gateway.url}/elements.css`)).toBe("blocked");
  expect(await silent.evaluate("typeof RTCPeerConnection")).toBe("undefined");
  expect(allowed.connections).toBe(0);

  const both = [allowed.origin, outsider.origin];
  const sockets = both.map((origin) => origin.replace("http", "ws"));
  shop.csp = { connectDomains: [...both, ...sockets, "*"], resourceDomains: [outsider.origin] };
  const asking = await probe({ title: "Asking" }, { id: "asking" });
  await reach(asking, outsider.origin);
  await reach(asking, allowed.origin);
  await expect.poll(() => allowed.paths).toEqual(expect.arrayContaining(["/fetch", "/socket"]));
  expect(allowed.paths).not.toContain("/script");
  expect(outsider).toMatchObject({ paths: [], connections: 0 });
  const { csp } = await asking.evaluate(() => window.greeting.hostCapabilities.sandbox);
  expect(csp).toMatchObject({ connectDomains: [allowed.origin, sockets[0]], resourceDomains: [] });

  const forged = encodeURIComponent(JSON.stringify({ connectDomains: both }));
  const { headers } = await fetch(`${gateway.url}/mcp/sandbox?${forged}`);
  expect(headers.get("content-security-policy")).toContain(`connect-src ${allowed.origin};`);
});

test("it cannot speak for another frame", async ({ probe, shop, stream }) => {
  const trusted = await probe({ title: "Trusted" }, { id: "trusted", onActions: ["message"] });
  const rogue = await probe({ title: "Rogue", allowedTools: [] }, { id: "rogue" });
  const heard = await trusted.evaluate(() => window.heard.length);
  const place = { blockId: "trusted", slot: SLOT };

  expect(await rogue.evaluate(() => top.length)).toBe(0);
  const forged = { jsonrpc: "2.0", id: 99, method: "tools/call", params: { name: "note" } };
  await rogue.evaluate((forged) => top.postMessage(forged, "*"), forged);
  const named = await rogue.evaluate((it) => window.exchange(99, it), {
    ...forged,
    ...place,
    params: { name: "note", ...place },
  });
  expect(named.error.code).toBe(-32602);
  expect((await ask(rogue, "ui/message", { ...said("Forged"), ...place })).error.code).toBe(-32000);
  for (const name of ["proxy-ready", "resource-ready"]) {
    const { error } = await ask(rogue, `ui/notifications/sandbox-${name}`, { html: "" });
    expect(error.code).toBe(-32601);
  }

  // Nor does a frame inside an app speak for that app.
  await trusted.evaluate((forged) => {
    const script = `parent.parent.postMessage(${JSON.stringify(forged)}, "*"); parent.postMessage(0, "*")`;
    const srcdoc = `<script>${script}</script>`;
    document.body.append(Object.assign(document.createElement("iframe"), { srcdoc }));
    return new Promise((done) => addEventListener("message", done));
  }, forged);

  await call(trusted, "note", { from: "trusted" });
  await ask(trusted, "ui/message", said("Genuine"));
  expect(shop.calls).toEqual([{ name: "note", arguments: { from: "trusted" } }]);
  expect(await stream.events(1)).toMatchObject([{ blockId: "trusted", data: { text: "Genuine" } }]);
  expect(await trusted.evaluate(() => window.heard.length)).toBe(heard + 2);
});

test("it calls only the tools and reads only the resources of its grant", async ({
  probe,
  shop,
  stream,
}) => {
  const frame = await probe();
  expect(await names(frame)).toEqual(expect.arrayContaining(["add", "note"]));
  expect(await names(frame)).not.toContain("refund");
  const [hidden, unknown] = [await call(frame, "refund"), await call(frame, "nothing")];
  expect(hidden.error).toEqual({ ...unknown.error, code: -32602 });
  expect((await ask(frame, "resources/read", { uri: "file:///ledger.txt" })).error.code).toBe(
    -32602,
  );
  const { result } = await ask(frame, "resources/read", { uri: "ui://shop/mute" });
  expect(result.contents[0].text).toContain("No handshake");

  await stream.push(app({ allowedTools: ["note", "refund"] }, { action: "update" }));
  expect(await names(frame)).toEqual(["note"]);
  expect((await call(frame, "add", { step: 1 })).error.code).toBe(-32602);

  // A model could have written this one, so it gets no tool that is hidden from models.
  const written = { resourceUri: undefined, htmlContent: PROBE_HTML };
  const bare = await probe({ ...written, title: "Bare" }, { id: "bare" });
  const listed = await probe(
    { ...written, title: "Listed", allowedTools: ["add", "note"] },
    { id: "listed" },
  );
  expect([await names(bare), await names(listed)]).toEqual([[], ["note"]]);
  expect((await ask(listed, "resources/read", { uri: "ui://shop/mute" })).error.code).toBe(-32000);
  expect(shop.calls).toEqual([]);
});

test("the gateway decides, whatever a browser sends", async ({ gateway, stream, shop }) => {
  const other = await gateway.createStream();
  const reader = (await stream.createToken({ access: "read" })).token;
  await stream.push(app(PROBE, { onActions: ["message"] }), append(SLOT, "Words", { id: "text" }));
  const post = async (token, fields) => {
    const body = JSON.stringify({ stream: stream.id, slot: SLOT, blockId: "app", ...fields });
    const headers = token && { authorization: `Bearer ${token}` };
    const response = await fetch(`${gateway.url}/mcp/call`, { method: "POST", headers, body });
    return response.ok ? response.json() : response.status;
  };
  const { result } = await post(reader);
  expect(result.greeting.hostCapabilities).not.toHaveProperty("serverTools");
  const asking = (method, params) => ({ message: { app: result.app, method, params } });
  const note = asking("tools/call", { name: "note" });

  expect(await post(undefined, note)).toBe(401);
  expect(await post(other.token, note)).toBe(403);
  expect(await post(stream.token, { ...note, blockId: "text" })).toBe(403);
  expect(await post(stream.token, { ...note, part: "root" })).toBe(403);
  for (const act of [
    note,
    asking("ui/message", said("Hi")),
    asking("ui/update-model-context", {}),
  ]) {
    expect((await post(reader, act)).error.message).toContain("may only read");
  }
  const large = asking("tools/call", { name: "note", arguments: { text: "x".repeat(600_000) } });
  expect((await post(stream.token, large)).error.message).toContain("524288 bytes");
  expect(shop.calls).toEqual([]);
  expect(await post(stream.token, note)).toEqual({
    result: expect.objectContaining({ content: [] }),
  });

  const talk = () => post(stream.token, asking("ui/message", said("Hi")));
  const answers = await Promise.all(Array.from({ length: 40 }, talk));
  expect(answers.map((it) => it.error?.message)).toContainEqual(
    expect.stringContaining("slow down"),
  );

  await stream.push(app({ ...PROBE, resourceUri: "ui://shop/counter" }));
  expect((await post(stream.token, note)).error.message).toContain("another app has taken");
  await stream.push(app(undefined, { action: "unmount" }));
  expect(await post(stream.token, note)).toBe(403);
});

test("a link opens only after a gesture in the app", async ({
  page,
  show,
  stream,
  shop,
  outsider,
  problems,
}) => {
  problems.expect(/favicon/);
  await show(`<button>Elsewhere</button>${PLACE}`);
  await page.getByRole("button").click();
  await stream.push(app({ ...PROBE, toolInput: { link: `${outsider.origin}/unasked` } }));
  await expect
    .poll(() => shop.calls[0]?.arguments.error.message, { timeout: 40_000 })
    .toContain("click");

  const frame = await started(page, "Probe");
  await frame.getByRole("button").click();
  for (const url of [
    "javascript:alert(1)",
    "data:text/html,hi",
    "/relative",
    "http://user@127.0.0.1/",
  ]) {
    expect((await ask(frame, "ui/open-link", { url })).error.code).toBe(-32602);
  }
  await frame.evaluate((url) => {
    const open = () => window.ask("ui/open-link", { url });
    document.querySelector("button").onclick = async () => {
      const answers = [await open(), await open()];
      window.ask("tools/call", { name: "note", arguments: { answers } });
    };
  }, `${outsider.origin}/asked`);
  const [popup] = await Promise.all([
    page.context().waitForEvent("page"),
    frame.getByRole("button").click(),
  ]);
  await expect
    .poll(() => shop.calls[1]?.arguments.answers)
    .toMatchObject([{ result: {} }, { error: {} }]);
  await expect(popup.getByText("reached")).toBeVisible();
  expect(await popup.evaluate(() => [opener, document.referrer])).toEqual([null, ""]);
  expect(outsider.paths.filter((path) => path.endsWith("asked"))).toEqual(["/asked"]);
});

test("a bad message gets an error and affects nothing else", async ({
  page,
  probe,
  shop,
  stream,
  problems,
}) => {
  problems.expect(/status of 4(00|13)/);
  const [frame, neighbour] = [await probe(), await probe({ title: "Calm" }, { id: "calm" })];
  const codes = await frame.evaluate(async () => {
    const circle = {};
    circle.circle = circle;
    const deep = JSON.parse("[".repeat(500) + "]".repeat(500));
    const note = (args) => window.ask("tools/call", { name: "note", arguments: args });
    const answers = {
      text: await window.exchange(null, "hello"),
      nothing: await window.exchange(null, null),
      batch: await window.exchange(null, [{ jsonrpc: "2.0", id: 1, method: "ping" }]),
      id: await window.exchange(null, { jsonrpc: "2.0", id: {}, method: "ping" }),
      version: await window.exchange("a", { id: "a", method: "ping" }),
      params: await window.ask("ui/open-link", null),
      circle: await note(circle),
      large: await note({ text: "字".repeat(200_000) }),
      deep: await note({ deep }),
      surrogate: await note({ text: "\ud800" }),
      arguments: await note([]),
      name: await window.ask("tools/call", {}),
      method: await window.ask("sampling/createMessage", {}),
      state: await window.ask("ui/set-view-state", { state: { text: "x".repeat(70_000) } }),
      context: await window.ask("ui/update-model-context", {
        structuredContent: { text: "x".repeat(40_000) },
      }),
    };
    return Object.fromEntries(Object.entries(answers).map(([name, it]) => [name, it.error?.code]));
  });
  expect(codes).toEqual({
    ...{
      text: -32600,
      nothing: -32600,
      batch: -32600,
      id: -32600,
      version: -32600,
      params: -32600,
    },
    ...{ circle: -32700, large: -32600, deep: -32000, surrogate: -32000, method: -32601 },
    ...{ arguments: -32602, name: -32602, state: -32602, context: -32602 },
  });

  const flood = await frame.evaluate(() => {
    for (const height of ["tall", NaN, -5, ...Array(500).keys(), 1e9]) {
      window.post({ jsonrpc: "2.0", method: "ui/notifications/size-changed", params: { height } });
    }
    return Promise.all(Array.from({ length: 2000 }, () => window.ask("ping")));
  });
  expect(flood.filter((it) => it.error?.message.includes("slow down")).length).toBeGreaterThan(
    1000,
  );
  await expect(page.locator("iframe[title=Probe]")).toHaveCSS("height", "1200px");
  expect(shop.calls).toEqual([]);

  expect((await call(neighbour, "add", { step: 2 })).result.structuredContent).toEqual({
    count: 2,
  });
  await expect.poll(async () => (await ask(frame, "ping")).result).toEqual({});
  await stream.push(append(SLOT, "Still streaming"));
  await expect(page.getByText("Still streaming")).toBeVisible();
});

test("slow tools leave the page its connections", async ({ page, probe, shop, stream }) => {
  const frame = await probe();
  await frame.evaluate(() => {
    const wait = () => window.ask("tools/call", { name: "wait" });
    window.answers = Promise.all(Array.from({ length: 10 }, wait));
  });
  await expect.poll(() => shop.calls.length).toBe(3);
  await page.evaluate(() => window.connection.prompt("Still here?"));
  expect(await stream.events(1)).toMatchObject([{ text: "Still here?" }]);
  shop.release();
  expect((await frame.evaluate(() => window.answers)).filter((it) => it.result)).toHaveLength(10);
});

const apart = test.extend({
  /** Another address of the gateway, which leads to `front.target`. */
  front: async ({}, use) => {
    const front = {};
    const server = createServer((request, response) =>
      get(front.target + request.url, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      ),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use(Object.assign(front, { origin: `http://127.0.0.1:${server.address().port}` }));
    server.close().closeAllConnections();
  },
  gatewayOptions: ({ mcpArguments, front }, use) =>
    use({ args: [...mcpArguments, "--mcp-sandbox", front.origin] }),
});

apart("the sandbox can have an address of its own", async ({ probe, gateway, front }) => {
  front.target = gateway.origin;
  const frame = await probe();
  expect(frame.parentFrame().url()).toBe(`${front.origin}/agui/mcp/sandbox`);
  expect((await call(frame, "add", { step: 3 })).result.structuredContent).toEqual({ count: 3 });
});
