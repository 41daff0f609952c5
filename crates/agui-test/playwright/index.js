// Playwright fixtures for pages that use agui.

/// <reference types="node" />

import { test as base, expect } from "@playwright/test";
import { Agui } from "./agui.js";
import { Problems } from "./problems.js";
import { tapLinks } from "./tap.js";

export { expect };
export { Agui } from "./agui.js";
export { Gateway, append, data, edit, end } from "./gateway.js";
export { Problems } from "./problems.js";
export { Program } from "./program.js";
export { Replay } from "./replay.js";

/** @import { Fixtures, PlaywrightTestArgs, PlaywrightTestOptions } from "@playwright/test" */
/** @typedef {{ agui: Agui, problems: Problems }} Kit */

/** @type {Fixtures<Kit, {}, PlaywrightTestArgs & PlaywrightTestOptions>} */
const fixtures = {
  /** Fails the test on any problem that `problems.expect(/pattern/)` has not named. */
  problems: [
    async ({ context }, use) => {
      const problems = new Problems();
      await problems.watch(context);
      await use(problems);
      expect(problems.unexpected).toEqual([]);
    },
    { auto: true },
  ],

  agui: async ({ page, context, baseURL }, use, testInfo) => {
    await context.addInitScript(tapLinks);
    /** @type {import("./replay.js").Replay[]} */
    const replays = [];
    await use(new Agui(page, { baseURL, testInfo, replays }));
    // Pages must go before their server does, or they would report its loss.
    if (replays.length > 0) await Promise.all(context.pages().map((page) => page.close()));
    for (const replay of replays) await replay.remove(testInfo);
  },
};

export const test = base.extend(fixtures);
