import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { redis } from "./locations.js";
import { steadyPort } from "./ports.js";

/** Redis or Valkey on a loopback port, syncing each write. Its port and data outlast a restart. */
export class Redis {
  data = mkdtempSync(join(tmpdir(), "agui-redis-"));
  #port;
  #child;

  get url() {
    return `redis://127.0.0.1:${this.#port}`;
  }

  get pid() {
    return this.#child.pid;
  }

  /** The bytes that it has allocated. */
  get memory() {
    const info = execFileSync(redis.replace(/server$/, "cli"), ["-u", this.url, "info", "memory"]);
    return Number(/used_memory:(\d+)/.exec(info)[1]);
  }

  async start() {
    this.#port ??= await steadyPort();
    const address = ["--bind", "127.0.0.1", "--port", this.#port];
    const files = ["--dir", this.data, "--save", "", "--appendonly", "yes"];
    this.#child = spawn(redis, [...address, ...files, "--appendfsync", "always"]);
    await new Promise((resolve, reject) => {
      let log = "";
      this.#child.stdout.on("data", (text) => /Ready to accept/.test((log += text)) && resolve());
      this.#child.on("error", (cause) => reject(new Error("install redis-server", { cause })));
      this.#child.on("close", () => reject(new Error(`Redis ended before it listened:\n${log}`)));
    });
  }

  async stop() {
    if (this.#child?.kill("SIGKILL")) await once(this.#child, "exit");
  }

  async remove() {
    await this.stop();
    rmSync(this.data, { recursive: true });
  }
}
