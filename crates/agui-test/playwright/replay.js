import { expect } from "@playwright/test";
import { aguiBin } from "./gateway.js";
import { Program } from "./program.js";

/** @typedef {"drop" | "repeat" | "swap" | "garbage" | "disconnect"} Fault */

/**
 * @typedef {object} Settings
 * @property {number | "max"} [speed] How many times as fast as it was recorded.
 * @property {boolean} [paused]
 * @property {number} [delay] The milliseconds that each frame is held up on its way.
 * @property {Fault[]} [inject] The faults to cause, in turn.
 * @property {number} [every] The frames from one fault to the next.
 */

/**
 * @typedef {object} Progress
 * @property {number} position How many frames have been played.
 * @property {number} frames How many there are.
 * @property {number} viewers How many connections are open.
 * @property {number} current How many of them have been sent all that was played.
 * @property {number} injected How many faults it has caused.
 */

/** `agui replay`, and its controls. */
export class Replay extends Program {
  /**
   * @param {string} file
   * @param {string[]} [args]
   */
  constructor(file, args = []) {
    super((address) => ({
      file: aguiBin(),
      args: ["replay", "--listen", address, ...args, "--", file],
    }));
  }

  get url() {
    return `${this.origin}/agui`;
  }

  /**
   * Changes settings, and gives them all with the progress.
   *
   * @param {Settings & { step?: number, seek?: number, fault?: Fault }} [changes]
   * @returns {Promise<Required<Settings> & Progress>}
   */
  async set(changes = {}) {
    const body = JSON.stringify(changes);
    const response = await fetch(`${this.url}/replay`, { method: "POST", body });
    if (!response.ok) throw new Error(`agui replay: ${await response.text()}`);
    return response.json();
  }

  /** Pauses, and plays so many frames. */
  step(count = 1) {
    return this.set({ step: count });
  }

  /** Waits until all of it has been played and sent, and gives the progress. */
  async finished() {
    await expect(async () => {
      const { position, frames, viewers, current } = await this.set();
      expect({ position, current }).toEqual({ position: frames, current: Math.max(viewers, 1) });
    }).toPass({ intervals: [50] });
    return this.set();
  }
}
