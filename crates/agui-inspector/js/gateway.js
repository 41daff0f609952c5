// Asks a stream's gateway, with the credentials of the page's own connection.

/** @import { Connection, Inspector } from "./types.js" */

/** How much of a log is read before the page gets a turn, in characters. */
const SLICE = 100_000;

export const now = () => performance.timeOrigin + performance.now();

/** @type {WeakMap<Function, string>} What each `token` function last gave. */
const tokens = new WeakMap();

/**
 * @param {Connection} connection
 * @param {string} path
 * @param {RequestInit} init
 */
async function request({ url, token: source }, path, init) {
  const isFunction = typeof source === "function";
  if (isFunction && !tokens.has(source)) tokens.set(source, await source());
  const token = isFunction ? tokens.get(source) : source;
  /** @type {RequestInit} */
  const credential = token
    ? { headers: { authorization: `Bearer ${token}` } }
    : { credentials: "include" };
  const response = await fetch(url + path, { ...init, ...credential }).catch(() => {
    throw new Error(`it is down, or lacks \`--allow-origin ${location.origin}\``);
  });
  if (response.ok) return response;
  if (isFunction && response.status === 401) tokens.delete(source);
  const fault = await response.json().catch(() => undefined);
  throw new Error(fault?.message ?? `status ${response.status}; does it run with \`--inspect\`?`);
}

/**
 * @param {Connection} connection
 * @param {AbortSignal} signal
 */
const recording = (connection, signal) =>
  request(connection, `/streams/${encodeURIComponent(connection.stream)}/recording`, { signal });

/**
 * Brings the inspector's copy of a stream's log up to date, and gives whether that has worked.
 *
 * @param {Inspector} inspector
 * @param {Connection} connection
 * @param {AbortSignal} signal
 */
export async function readLog(inspector, connection, signal) {
  const { stream, proof } = connection;
  let trouble;
  try {
    const [body, asked] = [inspector.query(stream, proof), now()];
    const response = await request(connection, "/inspect", { method: "POST", body, signal });
    const answered = now();
    /** @type {boolean | undefined} */
    let hasFrames;
    for await (const lines of slices(response, signal)) {
      hasFrames ??= inspector.report(stream, lines.slice(0, lines.indexOf("\n")), asked, answered);
      if (hasFrames) inspector.log(stream, lines);
    }
    if (!hasFrames) {
      const whole = await recording(connection, signal);
      for await (const lines of slices(whole, signal)) inspector.log(stream, lines);
    }
  } catch (error) {
    trouble = /** @type {Error} */ (error).message;
  }
  if (!signal.aborted) inspector.settle(stream, trouble);
  return !trouble;
}

/**
 * Has the browser save a stream's recording.
 *
 * @param {Connection} connection
 * @param {AbortSignal} signal
 */
export async function download(connection, signal) {
  const href = URL.createObjectURL(await (await recording(connection, signal)).blob());
  Object.assign(document.createElement("a"), {
    href,
    download: `${connection.stream}.agui`,
  }).click();
  URL.revokeObjectURL(href);
}

/**
 * A response in runs of whole lines, each in a task of its own.
 *
 * @param {Response} response
 * @param {AbortSignal} signal
 */
async function* slices(response, signal) {
  const body = /** @type {ReadableStream<BufferSource>} */ (response.body);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let piece; !(piece = await reader.read()).done;) {
    for (let at = 0; at < piece.value.length; at += SLICE) {
      const part = piece.value.slice(at, at + SLICE);
      const end = part.lastIndexOf("\n") + 1;
      signal.throwIfAborted();
      if (end) yield unread + part.slice(0, end);
      unread = (end ? "" : unread) + part.slice(end);
      await nextTask();
    }
  }
}

/** A timer would wait 4 ms, and a second in a hidden tab. */
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve)).finally(() => port1.close());
}
