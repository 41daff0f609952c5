// Several processes on one real Redis, behind real nginx with the manual's settings.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { closePages, test as base, expect } from "../support/fixtures.js";
import { field, submit } from "../support/forms.js";
import { aguiBin, root } from "../support/locations.js";
import { Nginx } from "../support/nginx.js";
import { steadyPort } from "../support/ports.js";
import { productCommand } from "../support/product.js";
import { Program } from "../support/program.js";
import { events, post, texts } from "../support/reader.js";
import { Redis } from "../support/redis.js";

const SECRET = "the-producers-secret";
const SLOT = "demo:answer:main";
const PATIENT = { timeout: 60_000 };

const manual = readFileSync(join(root, "docs/deployment.md"), "utf8");

const test = base.extend({
  /** `cluster(count, command)` gives `{ redis, nodes, origin }`, where `origin` is nginx's. */
  cluster: async ({ context }, use, testInfo) => {
    const [redis, nginx, nodes] = [new Redis(), new Nginx(), []];
    await use(async (count, command) => {
      await redis.start();
      const shared = { AGUI_REDIS: redis.url, AGUI_TOKEN: SECRET, AGUI_NODE_LEASE: "3s" };
      while (nodes.length < count) {
        const node = new Program((address, data) => {
          const { env, ...rest } = command(address, data);
          return { ...rest, env: { ...shared, ...env } };
        });
        nodes.push(Object.assign(node, { origin: `http://127.0.0.1:${await steadyPort()}` }));
        await node.start();
      }
      const servers = nodes.map(({ origin }) => `server ${new URL(origin).host} max_fails=0;`);
      const location = /location \/ \{[^}]+\}/.exec(manual)[0];
      await nginx.start(location, `upstream agui { ${servers.join(" ")} }`);
      return { redis, nodes, origin: nginx.origin };
    });
    await closePages(context);
    for (const node of nodes) await node.remove(testInfo);
    await Promise.all([nginx.stop(), redis.remove()]);
  },
});

const gateway = (address) => ({ file: aguiBin, args: ["serve", "--listen", address] });
const product = (env) => productCommand({ env });

/**
 * One stream's producer, user and reader. What was acknowledged is never sent again, so a loss
 * shows as missing text. Half of the producers number their chunks, and half use keys.
 */
async function live(url, index, world) {
  const { signal, onRetry } = world;
  const { id, viewerToken } = await post(`${url}/streams`, SECRET, {}, world);
  const [asked, END] = [[], "。"];
  let written = "";

  async function write(seq, content) {
    const data = { op: "append", format: "text/plain", content };
    const [chunk, headers] = index % 2 ? [{ seq }, {}] : [{}, { "idempotency-key": seq }];
    const options = { headers, signal, onRetry };
    await post(`${url}/streams/${id}/frames`, SECRET, { slot: SLOT, data, ...chunk }, options);
    written += content;
    world.acknowledged++;
  }
  async function ask(text) {
    await post(`${url}/input`, viewerToken, { stream: id, type: "prompt", text, key: text }, world);
    asked.push(text);
  }
  async function produce() {
    let seq = 1;
    for (; !world.isOver; seq++) {
      await write(seq, `${index}销${seq} `);
      if (seq === 1) world.begun++;
      if ((seq + index) % 4 === 0) await ask(`question ${seq}`);
      await sleep(Math.random() * 4_000);
    }
    await write(seq, END);
    await ask(END);
  }
  async function read() {
    for await (const text of texts({ url, stream: id, token: viewerToken }, SLOT, signal)) {
      if (text.endsWith(END)) return text;
    }
  }
  const [shown] = await Promise.all([read(), produce()]);

  const heard = [];
  for await (const event of events(`${url}/streams/${id}/events`, SECRET, signal)) {
    if (event.type === "prompt" && heard.push(event.text) && event.text === END) break;
  }
  return { got: [shown, heard], wanted: [written, asked] };
}

test("three nodes carry 1,000 streams while they are killed and Redis is restarted", async ({
  cluster,
}) => {
  test.setTimeout(300_000);
  const { redis, nodes, origin } = await cluster(3, gateway);
  const [STREAMS, giveUp, retries] = [1_000, new AbortController(), {}];
  const onRetry = (status) => (retries[status] = (retries[status] ?? 0) + 1);
  const world = { begun: 0, acknowledged: 0, isOver: false, signal: giveUp.signal, onRetry };
  const goesOn = () =>
    expect.poll(() => world.acknowledged, PATIENT).toBeGreaterThan(world.acknowledged + STREAMS);

  async function wreak() {
    await expect.poll(() => world.begun, PATIENT).toBe(STREAMS);
    await nodes[0].stop();
    await goesOn();
    await nodes[0].start();

    await redis.stop();
    await expect.poll(() => retries[503], PATIENT).toBeGreaterThan((retries[503] ?? 0) + 200);
    await redis.start();
    await goesOn();

    // Frozen past its lease, it wakes believing that it still writes its streams.
    process.kill(nodes[1].pid, "SIGSTOP");
    await sleep(5_000);
    process.kill(nodes[1].pid, "SIGCONT");
    await goesOn();

    await Promise.all([nodes[2].stop(), redis.stop()]);
    await redis.start();
    await nodes[2].start();
    await nodes[0].restart("SIGTERM");
    await goesOn();
    world.isOver = true;
  }
  try {
    const lives = Array.from({ length: STREAMS }, (_, it) => live(`${origin}/agui`, it, world));
    const [, ...outcomes] = await Promise.all([wreak(), ...lives]);
    expect(outcomes.map(({ got }) => got)).toEqual(outcomes.map(({ wanted }) => wanted));
  } finally {
    giveUp.abort();
  }
  expect(nodes.map(({ log }) => log).join("")).not.toMatch(/panicked|has lost/);
  console.log(`${world.acknowledged} pushes; repeated, by status: ${JSON.stringify(retries)}`);
});

test.describe("the product", () => {
  test("finishes an answer on a node that is told to stop, and goes on elsewhere", async ({
    page,
    agui,
    cluster,
    problems,
  }) => {
    problems.expect(/WebSocket connection|50[23]|ERR_INCOMPLETE/);
    const { nodes, origin } = await cluster(2, product({ ANALYST_PACE: "100" }));
    const answers = page.locator('agui-slot [data-format="text/markdown"]');
    await nodes[1].stop("SIGTERM");
    await page.goto(origin);
    await agui.live();
    const first = agui.ask("Revenue by region in 2026");
    await expect(answers.first()).toBeVisible();
    await nodes[1].start();
    await nodes[0].stop("SIGTERM");
    expect(await first).toBe("completed");
    expect(nodes[0].log).toContain("interrupted=0");

    expect(await agui.ask("Revenue by month in 2025")).toBe("completed");
    await page.reload();
    await expect(answers.filter({ hasText: "Revenue for" })).toHaveCount(2);
  });
});

test.describe("with no script", () => {
  test.use({ javaScriptEnabled: false });

  test("a refused form keeps what was typed, whichever node shows it", async ({
    page,
    cluster,
  }) => {
    const { origin } = await cluster(2, product({ ANALYST_PACE: "0" }));
    await page.goto(origin);
    await page.getByRole("textbox").fill("Make a report");
    await page.locator("form:has(textarea) button").first().click();
    await expect(field(page, "Title")).toBeVisible(PATIENT);
    await field(page, "Title").fill("");
    await field(page, "North").check();
    await submit(page);
    for (let visit = 0; visit < 3; visit++) {
      await expect(field(page, "Title")).toHaveAttribute("aria-invalid", "true");
      await expect(field(page, "North")).toBeChecked();
      await page.reload();
    }
  });
});
