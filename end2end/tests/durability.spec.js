// What `agui serve` has acknowledged or shown outlasts a crash and a full disk.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { expect } from "@playwright/test";
import { Gateway } from "../support/gateway.js";
import { PlainReader, lines, post, test } from "../support/plain.js";

const KILLS = Number(process.env.AGUI_KILLS ?? 20);
const SLOT = "load:text:main";

const chunk = (op, content, seq) => ({
  slot: SLOT,
  seq,
  data: { op, content, format: "text/plain" },
});
const counting = (count) => Array.from({ length: count }, (_, n) => `${n + 1}号 `).join("");
const sum = (numbers) => numbers.reduce((a, b) => a + b);
const padded = (n) => `${n}号 `.padEnd(100_000, "x");

/** Ways to send the nth write so that it can be repeated, and the slot's text after it. */
const STYLES = {
  numbered: { line: (n) => chunk("append", `${n}号 `, n), text: counting },
  keyed: { line: (n) => chunk("append", `${n}号 `), text: counting, hasKey: true },
  // These make the store sort its journal and write checkpoints, so that kills strike there too.
  large: { line: (n) => chunk("replace", padded(n), n), text: (n) => (n ? padded(n) : "") },
};

/** A producer and a reader of one stream. */
class Load {
  acknowledged = 0;
  reader = new PlainReader();

  constructor(stream, style) {
    Object.assign(this, { stream, style });
  }

  /** Sends the first write that has not been acknowledged, and gives the response. */
  async write() {
    const [{ gateway, id }, n] = [this.stream, this.acknowledged + 1];
    const headers = this.style.hasKey ? { "idempotency-key": String(n) } : {};
    const response = await post(
      gateway,
      `/streams/${id}/frames`,
      lines([this.style.line(n)]),
      headers,
    );
    if (response.ok) this.acknowledged = n;
    return { status: response.status, ...(await response.json()) };
  }

  /** Writes and reads until the server has gone. */
  async run() {
    const reading = this.reader.follow(this.stream).catch(() => {});
    for (let answer; (answer = await this.write().catch(() => {}));)
      expect(answer.status).toBe(200);
    await reading;
  }

  /** The store holds all that was acknowledged or shown, and at most the write in flight besides. */
  async check() {
    const stored = (await PlainReader.stored(this.stream))[SLOT] ?? "";
    const count = [0, 1]
      .map((more) => this.acknowledged + more)
      .find((n) => stored === this.style.text(n));
    expect(count, `${this.acknowledged} were acknowledged: …${stored.slice(-40)}`).toBeDefined();
    const shown = this.reader.texts[SLOT] ?? "";
    const shownCount = Number(/(\d+)号 x*$/.exec(shown)?.[1] ?? 0);
    expect(shown === this.style.text(shownCount), "the reader has each write once").toBe(true);
    expect(shownCount).toBeLessThanOrEqual(count);
    return { shownCount, wasInFlight: count > this.acknowledged };
  }
}

test(`${KILLS} rounds of kill -9 under load lose and double nothing`, async ({ gateway }) => {
  test.setTimeout(60_000 + KILLS * 6_000);
  const loads = [];
  for (const style of ["numbered", "numbered", "keyed", "keyed", "large"]) {
    loads.push(new Load(await gateway.createStream(), STYLES[style]));
  }
  const acknowledged = () => sum(loads.map((load) => load.acknowledged));
  let [outcomes, unanswered] = [[], 0];
  for (let round = 0; round < KILLS; round++) {
    const goal = acknowledged() + 5 + ((round * 37) % 40);
    let hasEnded = false;
    const running = Promise.all(loads.map((load) => load.run())).finally(() => (hasEnded = true));
    while (acknowledged() < goal && !hasEnded) await pause(1);
    // The pause moves the kill to another point of a commit.
    await pause(round % 7);
    expect(hasEnded, "the server died by itself").toBe(false);
    await gateway.stop("SIGKILL");
    await running;
    await gateway.start();
    outcomes = await Promise.all(loads.map((load) => load.check()));
    unanswered += outcomes.filter((it) => it.wasInFlight).length;
  }
  const shown = outcomes.map((it) => it.shownCount);
  expect(Math.min(...shown)).toBeGreaterThan(0);
  console.log(
    `${acknowledged()} writes acknowledged, ${sum(shown)} shown, ${unanswered} stored with no answer`,
  );
});

test("a full disk gives an error, and the server goes on once there is room", async ({}, testInfo) => {
  test.skip(
    spawnSync("unshare", ["-rm", "true"]).status !== 0,
    "a small disk needs Linux namespaces",
  );
  const gateway = new Gateway([]);
  const folder = gateway.data;
  // The disk exists in a namespace of its own, for as long as `cat` lives.
  const mount = 'mount -t tmpfs -o size=32m tmpfs "$0" && echo mounted && exec cat';
  const holder = spawn("unshare", ["-rm", "sh", "-c", mount, folder]);
  await once(holder.stdout, "data");
  const disk = `/proc/${holder.pid}/root${folder}`;
  gateway.data = join(disk, "data");

  const story = async () => {
    const load = new Load(await gateway.createStream(), STYLES.large);
    const filler = join(disk, "filler");
    for (const restarts of [false, true]) {
      expect((await load.write()).status).toBe(200);
      expect(() => writeFileSync(filler, Buffer.alloc(32 << 20))).toThrow(/ENOSPC/);
      // The store first uses up the free pages of its own file.
      let answer;
      for (let n = 0; n < 400 && (answer = await load.write()).status === 200; n++);
      expect(answer).toMatchObject({ status: 503, code: "unavailable" });
      expect(gateway.log).toContain("No space left on device");

      if (restarts) await gateway.stop("SIGKILL");
      rmSync(filler);
      if (restarts) await gateway.start();
      await load.check();
      expect((await load.write()).status).toBe(200);
      await load.check();
    }
  };
  try {
    await gateway.serve(story, testInfo);
  } finally {
    holder.kill();
    rmSync(folder, { recursive: true });
  }
});
