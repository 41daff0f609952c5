// Chromium, and what its main thread spends.

import { chromium } from "playwright-core";
import { chromium as executablePath } from "../../end2end/support/locations.js";

// With no GPU, software compositing costs far less than an emulated one.
export const launch = () =>
  chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

/** Gives `use` a page with a cold cache and a cold JIT, and fails on any error in it. */
export async function withPage(browser, use) {
  const context = await browser.newContext({ viewport: { width: 800, height: 600 } });
  try {
    const page = await context.newPage();
    const failed = new Promise((_, reject) => {
      page.on("pageerror", reject);
      page.on("console", (line) => line.type() === "error" && reject(new Error(line.text())));
    });
    const cdp = await context.newCDPSession(page);
    /** Calls a method of the page's driver. */
    const call = (method, ...args) =>
      page.evaluate(([method, args]) => window.bench[method](...args), [method, args]);
    return await Promise.race([failed, use({ page, call, cdp, cpu: (work) => cpu(cdp, work) })]);
  } finally {
    await context.close();
  }
}

async function metrics(cdp) {
  const { metrics } = await cdp.send("Performance.getMetrics");
  return Object.fromEntries(metrics.map(({ name, value }) => [name, value]));
}

/** The main thread's CPU time during `work`, with its result, and divided by the result's `per`. */
async function cpu(cdp, work) {
  await cdp.send("Performance.enable", { timeDomain: "threadTicks" });
  const before = await metrics(cdp);
  const result = await work();
  const after = await metrics(cdp);
  await cdp.send("Performance.disable");
  const ms = (name) => ((after[name] - before[name]) * 1000) / (result?.per ?? 1);
  const [cpuMs, scriptMs, styleMs, layoutMs] = ["Task", "Script", "RecalcStyle", "Layout"].map(
    (part) => ms(`${part}Duration`),
  );
  const otherMs = cpuMs - scriptMs - styleMs - layoutMs;
  return { cpuMs, scriptMs, styleMs, layoutMs, otherMs, ...result };
}

/** Keeps one step from paying for the garbage of the one before. */
export const collectGarbage = (cdp) => cdp.send("HeapProfiler.collectGarbage");
