// What the React and Vue adapters share.

import { agui } from "@agui/elements";

/** @import { Handle, Inputs, Options, Status } from "@agui/elements" */

/** The events of each element, less their `agui-`. */
export const SLOT_EVENTS = ["update", "state", "action", "error"];
export const FORM_EVENTS = [...SLOT_EVENTS, "change", "submit", "invalid", "sent"];

/** @type {Status} */
export const CONNECTING = { state: "connecting", runs: {} };

/**
 * A change to one of these takes a new handle. A token function may be a new one at each render.
 *
 * @param {Partial<Options>} options
 */
export const identify = ({ url, stream, token, proof, transport, maxChunkRate } = {}) =>
  JSON.stringify([
    url,
    stream,
    typeof token === "function" || token,
    proof,
    transport,
    maxChunkRate,
  ]);

/**
 * Connects, or with no `url` joins, and reports each change.
 *
 * @param {() => Partial<Options> | undefined} latest
 * @param {(status: Status) => void} report
 */
export function follow(latest, report) {
  const options = /** @type {Options} */ ({ ...latest() });
  const { token } = options;
  if (typeof token === "function") {
    // Others may share the connection after the options have moved on to another stream.
    const isCurrent = () => identify(latest()) === identify(options);
    const newest = () => /** @type {typeof token} */ (latest()?.token);
    options.token = () => (isCurrent() ? newest() : token)();
  }
  const handle = options.url ? agui.connect(options) : agui.join(options.stream);
  for (const name of ["agui-state", "agui-runs"]) {
    handle.addEventListener(name, () => report({ state: handle.state, runs: handle.runs }));
  }
  report(CONNECTING);
  return handle;
}

/**
 * The methods of whichever handle is current. They wait a microtask, since a child's effect may call
 * one just before its parent's effect has connected.
 *
 * @param {() => Handle | undefined} current
 * @returns {Inputs}
 */
export function inputs(current) {
  const handle = () => Promise.resolve().then(() => /** @type {Handle} */ (current()));
  return {
    prompt: async (text, agent) => (await handle()).prompt(text, agent),
    stop: async (agent) => (await handle()).stop(agent),
    send: async (input) => (await handle()).send(input),
  };
}
