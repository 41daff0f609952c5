const FRAME_MS = 1000 / 60;

/**
 * Calls `step` once an animation frame until it returns true, then lets that frame paint. Gives how
 * many frames were dropped meanwhile.
 */
export const eachFrame = (step, limitMs = 180_000) =>
  new Promise((resolve, reject) => {
    const deadline = performance.now() + limitMs;
    let [droppedFrames, last] = [0, undefined];
    requestAnimationFrame(function tick(time) {
      if (last) droppedFrames += Math.max(0, Math.round((time - last) / FRAME_MS) - 1);
      last = time;
      if (step()) setTimeout(() => resolve({ droppedFrames }));
      else if (performance.now() > deadline) reject(new Error("the content never appeared"));
      else requestAnimationFrame(tick);
    });
  });
