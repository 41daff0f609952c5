// Measures agui on any page, with no script of the benchmark's running in each frame.

import { pushEachFrame } from "./agui.mjs";

/** Enough for the JIT and the caches to have met the work. */
export const WARM_UP = 12;

/** Resolves once the page's text holds `mark`, and that has been painted. */
export const shows = (page, mark) =>
  page.evaluate(async (mark) => {
    const signal = AbortSignal.timeout(120_000);
    while (!document.body.textContent.includes(mark)) {
      await new Promise((resolve, reject) => {
        addEventListener("agui-update", resolve, { once: true });
        signal.onabort = () => reject(new Error(`"${mark}" never appeared`));
      });
    }
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  }, mark);

/** Pushes a batch in each frame, and gives the CPU time of one paint, after the first few. */
export async function perPaint({ page, cpu }, stream, batches) {
  await pushEachFrame(stream, batches.slice(0, WARM_UP));
  await page.evaluate(() => {
    window.paints = new Set();
    addEventListener("agui-update", () => window.paints.add(document.timeline.currentTime));
  });
  return cpu(async () => {
    await pushEachFrame(stream, batches.slice(WARM_UP));
    const painted = () => new Promise(requestAnimationFrame).then(() => window.paints.size);
    return { per: await page.evaluate(painted) };
  });
}

/** The letters and digits of a text. */
export const letters = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");
