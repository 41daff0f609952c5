import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** @import { TestInfo } from "@playwright/test" */
/** @typedef {{ file: string, args?: string[], env?: Record<string, string>, cwd?: string }} Command */

/**
 * A server on a free loopback port, with a store of its own. Both outlast a restart. It must print
 * `listening on http://ADDR`, as `agui serve` and the template do.
 */
export class Program {
  /** Such as `http://127.0.0.1:41234`. */
  origin = "";
  /** All that it has printed. */
  log = "";
  data = mkdtempSync(join(tmpdir(), "agui-test-"));
  #command;
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #child;

  /** @param {(address: string, data: string) => Command} command */
  constructor(command) {
    this.#command = command;
  }

  get pid() {
    return this.#child?.pid;
  }

  async start() {
    const address = this.origin ? new URL(this.origin).host : "127.0.0.1:0";
    const { file, args = [], env, cwd } = this.#command(address, this.data);
    const child = spawn(file, args, { cwd, env: { ...process.env, ...env } });
    const from = this.log.length;
    this.#child = child;
    this.origin = await new Promise((resolve, reject) => {
      for (const output of [child.stdout, child.stderr]) {
        output.setEncoding("utf8").on("data", (text) => {
          this.log += text;
          const listening = /listening on (http:\/\/\S+)\s/.exec(this.log.slice(from));
          if (listening) resolve(listening[1]);
        });
      }
      child.on("error", (cause) => reject(new Error(`cannot run ${file}; build it`, { cause })));
      child.on("close", () => reject(new Error(`${file} ended before it listened:\n${this.log}`)));
    });
  }

  /** @param {NodeJS.Signals} [signal] By default it gets no chance to tidy up, as in a crash. */
  async stop(signal = "SIGKILL") {
    if (this.#child?.kill(signal)) await once(this.#child, "exit");
  }

  /** @param {NodeJS.Signals} [signal] */
  async restart(signal) {
    await this.stop(signal);
    await this.start();
  }

  /**
   * Stops it and deletes its store.
   *
   * @param {TestInfo} [testInfo] Gets the log, if its test has failed.
   */
  async remove(testInfo) {
    await this.stop();
    rmSync(this.data, { recursive: true });
    if (testInfo && testInfo.status !== testInfo.expectedStatus) {
      await testInfo.attach("server log", { body: this.log });
    }
  }

  /**
   * Runs it for the length of a fixture.
   *
   * @param {(program: this) => Promise<void>} use
   * @param {TestInfo} [testInfo]
   */
  async serve(use, testInfo) {
    try {
      await this.start();
      await use(this);
    } finally {
      await this.remove(testInfo);
    }
  }
}
