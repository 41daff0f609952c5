import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { Replay } from "./replay.js";

/** @import { Page, TestInfo } from "@playwright/test" */
/** @typedef {"completed" | "stopped" | "failed" | "interrupted"} RunStatus */
/** @typedef {{ id: string, status: RunStatus | "running" }} Run */

/** What a test does with agui in one page. Where that shows several streams, it is the first. */
export class Agui {
  #page;
  #test;

  /**
   * @param {Page} page
   * @param {{ baseURL?: string, testInfo: TestInfo, replays: Replay[] }} test
   */
  constructor(page, test) {
    this.#page = page;
    this.#test = test;
  }

  /**
   * The same for another page of the test's context.
   *
   * @param {Page} page
   */
  on(page) {
    return new Agui(page, this.#test);
  }

  /**
   * The elements that show a slot, of any kind and in any open shadow root.
   *
   * @param {string} name
   */
  slot(name) {
    const ways = [
      "agui-slot[name=%]",
      "[agui-slot=%]",
      ":is(agui-element, agui-form)[slot-name=%]",
      ":is(agui-element, agui-form):not([slot-name])[slot=%]",
    ];
    return this.#page.locator(ways.join(", ").replaceAll("%", () => JSON.stringify(name)));
  }

  /** Waits until the page is connected. */
  async live() {
    await this.#page.waitForFunction(() => window.__AGUI_TEST__.handle()?.state === "live");
  }

  /**
   * Sends a prompt, and waits until its run has ended.
   *
   * @param {string} text
   * @param {string} [agent] Its domain. The default is `chat`.
   */
  ask(text, agent) {
    const prompt = (/** @type {unknown[]} */ all) => window.__AGUI_TEST__.handle().prompt(...all);
    return this.run(() => this.#page.evaluate(prompt, [text, agent]));
  }

  /**
   * Does something that starts or continues a run, such as a click. It then waits until that has
   * ended, no other is going, and the page has painted. With no action, any run will do.
   *
   * @param {() => Promise<unknown>} [action]
   * @returns {Promise<RunStatus>}
   */
  async run(action) {
    await this.live();
    const past = action ? await this.#endedRuns() : [];
    await action?.();
    const status = await this.#page.waitForFunction((past) => {
      /** @type {Run[]} */
      const runs = Object.values(window.__AGUI_TEST__.handle()?.runs ?? {});
      const isIdle = runs.every((run) => run.status !== "running");
      return isIdle && runs.findLast((run) => !past.includes(run.id))?.status;
    }, past);
    await this.#page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => setTimeout(done))),
    );
    return /** @type {RunStatus} */ (await status.jsonValue());
  }

  /** Breaks the page's connection. The page reconnects by itself. */
  async cut() {
    await this.#page.evaluate(() => window.__AGUI_TEST__.cut());
  }

  /**
   * Keeps the page from its gateway for as long as `meanwhile` takes, and waits until it is back.
   *
   * @param {() => Promise<unknown>} meanwhile
   */
  async offline(meanwhile) {
    await this.#page.evaluate(() => (window.__AGUI_TEST__.isOffline = true));
    await this.cut();
    const isLost = () => window.__AGUI_TEST__.handle().state !== "live";
    await this.#page.waitForFunction(isLost, undefined, { polling: 20 });
    await meanwhile();
    await this.#page.evaluate(() => {
      window.__AGUI_TEST__.isOffline = false;
      dispatchEvent(new Event("online"));
    });
    await this.live();
  }

  /**
   * Saves the page's stream as a recording, and gives its path.
   *
   * @param {string} [path] The default is in the test's output folder.
   */
  async record(path = this.#test.testInfo.outputPath("stream.agui")) {
    await this.live();
    const fetch = () => window.__AGUI_TEST__.request("/streams/{id}/recording");
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, await this.#page.evaluate(fetch));
    return path;
  }

  /**
   * Opens a page, and plays a recording in it in the place of its own stream.
   *
   * @param {string} file
   * @param {import("./replay.js").Settings & { at?: string, args?: string[] }} [options] `at` is the
   *   page. Without it, the replay's own page opens. `args` are more flags for `agui replay`.
   */
  async play(file, { at, args = [], ...settings } = {}) {
    const url = at === undefined ? undefined : new URL(at, this.#test.baseURL);
    const replay = new Replay(file, [...args, ...(url ? ["--allow-origin", url.origin] : [])]);
    this.#test.replays.push(replay);
    await replay.start();
    await replay.set({ speed: "max", ...settings });
    if (url) {
      await this.#page.addInitScript(() => (window.__AGUI_REPLAY__ = true));
      const stream = /^.*\/agui(?=\/(watch|input|data|streams\/[^/]+\/html\?.*)$)/;
      await this.#page.route(stream, (route) =>
        route.continue({ url: route.request().url().replace(stream, replay.url) }),
      );
    }
    await this.#page.goto(url?.href ?? replay.origin);
    await this.live();
    return replay;
  }

  /** The gateway is asked, since a page that has just connected may not have heard of them yet. */
  async #endedRuns() {
    const watch = () => window.__AGUI_TEST__.request("/watch", { slots: [], once: true });
    const lines = (await this.#page.evaluate(watch)).matchAll(/^data: ?(.+)$/gm);
    const payloads = [...lines].map(([, json]) => JSON.parse(json).payload);
    const blocks = payloads.flatMap((payload) => payload?.blocks ?? payload ?? []);
    /** @type {Run[]} */
    const runs = blocks.filter((block) => block.format === "run").map((block) => block.content);
    return runs.filter((run) => run.status !== "running").map((run) => run.id);
  }
}
