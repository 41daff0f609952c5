// Behind real nginx, and over plain HTTP on a name that is not localhost.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { FAILED_REQUESTS, SLOT, TRANSCRIPT, blocks, test } from "../support/delivery.js";
import { append, expect } from "../support/fixtures.js";
import { root } from "../support/locations.js";

const INTRANET = "intranet.test";

test.use({
  productEnv: { ANALYST_PACE: "5" },
  launchOptions: [
    ({ launchOptions: { args, ...rest } }, use) => {
      const names = [`--host-resolver-rules=MAP ${INTRANET} 127.0.0.1`, "--no-proxy-server"];
      return use({ ...rest, args: [...args, ...names] });
    },
    { scope: "worker" },
  ],
});

const manual = readFileSync(join(root, "docs/deployment.md"), "utf8");
const recommended = /location \/ \{[^}]+\}/.exec(manual)[0];
const plain = (origin) => `location / { proxy_pass ${origin}; }`;

/** Each setup of nginx, and the transport that gets through it. */
const SETUPS = {
  "a default proxy_pass": [plain, "sse"],
  "a proxy_pass that compresses everything": [
    (origin) => `gzip on; gzip_types *; gzip_proxied any; gzip_min_length 0; ${plain(origin)}`,
    "sse",
  ],
  "the manual's settings": [(origin) => recommended.replaceAll("http://agui", origin), "websocket"],
};

/** Gives a function that tells which transport brought the page's frames. */
function noteTransport(page) {
  let transport;
  page.on("websocket", (socket) => socket.on("framereceived", () => (transport = "websocket")));
  page.on("request", (request) => request.url().endsWith("/watch") && (transport = "sse"));
  return () => transport;
}

async function askTheProduct(page, origin) {
  await page.goto(origin.replace("127.0.0.1", INTRANET));
  expect(await page.evaluate(() => isSecureContext)).toBe(false);
  await expect(page.locator("header[data-live]")).toBeVisible();
  await page.getByRole("textbox").fill("Revenue by region in 2026");
  await page.getByRole("textbox").press("Enter");
  const answer = page.locator('agui-slot [data-format="text/markdown"][data-state="done"]');
  await expect(answer.last()).toContainText("Revenue for 2026", { timeout: 40_000 });
}

for (const [name, [directives, transport]] of Object.entries(SETUPS)) {
  test(`through ${name}, each frame arrives before the next is sent`, async ({
    page,
    show,
    gateway,
    nginx,
    stream,
    problems,
  }) => {
    problems.expect(/WebSocket connection/);
    const used = noteTransport(page);
    await nginx.start(directives(gateway.origin));
    await show(TRANSCRIPT, { connect: { url: `${nginx.origin}/agui` } });
    await page.evaluate(() => window.connection.prompt("Weather?"));
    for (const [content, format, text] of [
      ["Rain ", "text/markdown", "Rain"],
      ["by noon.", "text/markdown", "Rain by noon."],
      ["<p>Wind", "text/html", "Wind"],
      [" later</p>", "text/html", "Wind later"],
    ]) {
      await stream.push(append(SLOT, content, { format }));
      // Less than the time to a heartbeat, which could flush a buffer.
      await expect(blocks(page).last()).toHaveText(text, { timeout: 10_000 });
    }
    expect(used()).toBe(transport);
  });
}

for (const name of ["a default proxy_pass", "the manual's settings"]) {
  const [directives, transport] = SETUPS[name];
  test(`on an intranet, the product works under its CSP through ${name}`, async ({
    page,
    product,
    nginx,
    problems,
  }) => {
    problems.expect(FAILED_REQUESTS[0]);
    const used = noteTransport(page);
    await nginx.start(directives(product.origin));
    await askTheProduct(page, nginx.origin);
    expect(used()).toBe(transport);
  });
}

test("the product's CSP stops scripts and images that get into its page", async ({
  page,
  product,
  host,
  problems,
}) => {
  problems.expect(/Content Security Policy|CSP violation/);
  await askTheProduct(page, product.origin);
  expect(problems.seen).toEqual([]);
  await page.evaluate((origin) => {
    const markup = `<img src="${origin}/pixel.gif" onerror="window.ran = true">`;
    document.body.insertAdjacentHTML("beforeend", markup);
  }, host.origin);
  for (const directive of ["img-src", "script-src"]) {
    await expect.poll(() => problems.seen.join()).toContain(`CSP violation: ${directive}`);
  }
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
});
