// agui as a peer: `agui serve` with its default settings, fed over HTTP.

import { setTimeout as sleep } from "node:timers/promises";
import { Gateway, data } from "../../end2end/support/gateway.js";
import { SLOT } from "../workloads.mjs";
import { withPage } from "./browser.mjs";
import { withSite } from "./site.mjs";

export { append, data, edit, end } from "../../end2end/support/gateway.js";

export const a2ui = (message, slot = SLOT) => data({ kind: "a2ui", slot, message });
export const surface = (messages) => messages.map((message) => a2ui(message));

/** The frame that mounts or updates the one component of a scenario. */
export const component = (action, componentType, props, slot = SLOT) =>
  data({ kind: "agui", action, componentId: "c", componentType, props, options: { slot } });

/** Runs a program while `use` does, and then deletes its store. */
export async function withProgram(program, use) {
  try {
    await program.start();
    return await use(program);
  } finally {
    await program.remove();
  }
}

/** Gives `use` a new gateway, which pages on `origin` may watch. */
export const withGateway = (origin, use) =>
  withProgram(new Gateway(["--allow-origin", origin]), use);

/** Gives `use` a new stream in such a gateway. */
export const withStream = (origin, use) =>
  withGateway(origin, async (gateway) => use(await gateway.createStream()));

/**
 * Opens a page of `drivenPage`, and gives `use` what `withPage` does. For the peer `agui` it adds a
 * `stream`, which the page is connected to.
 */
export const withPeer = (browser, peer, files, use) =>
  withSite(files, (origin) =>
    withPage(browser, async (tab) => {
      await tab.page.goto(origin);
      if (peer !== "agui") return use(tab);
      return withStream(origin, async (stream) => {
        await tab.page.addScriptTag({ url: `${stream.gateway.url}/elements.js` });
        await tab.page.evaluate((options) => void agui.connect(options), stream.options);
        return use({ ...tab, stream });
      });
    }),
  );

/** Pushes a batch of frames for each frame of a 60 Hz screen. */
export async function pushEachFrame(stream, batches) {
  const start = performance.now();
  for (const [index, frames] of batches.entries()) {
    const early = start + (index * 1000) / 60 - performance.now();
    if (early > 0) await sleep(early);
    await stream.push(...frames);
  }
}
