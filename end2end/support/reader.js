// A client with no browser, light enough that one process can be thousands of them.

import assert from "node:assert/strict";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const pool = new Agent({ keepAlive: true, maxSockets: 128 });
const RETRIED = [429, 502, 503, 504];

async function send(url, token, { body, headers, ...options }) {
  headers = { authorization: `Bearer ${token}`, ...headers };
  const sent = request(url, { headers, ...options }).end(body);
  // An error after the answer has begun shows as its early end.
  return (
    await once(
      sent.on("error", () => {}),
      "response",
    )
  )[0];
}

/** Posts until it is answered, as a careful producer does. `onRetry` gets each status, or 0. */
export async function post(url, token, body, { headers, signal, onRetry } = {}) {
  for (;;) {
    signal?.throwIfAborted();
    const options = { method: "POST", body: JSON.stringify(body), headers, agent: pool };
    const answer = async (response) => [response.statusCode, await text(response)];
    const [status, json] = await send(url, token, options)
      .then(answer)
      .catch(() => [0]);
    if (status && !RETRIED.includes(status)) {
      assert.equal(status, 200, json);
      return JSON.parse(json);
    }
    onRetry?.(status);
    await sleep(500 + Math.random() * 1_000);
  }
}

/** The JSON of server-sent events, resumed by `Last-Event-ID` for as long as it is read. */
export async function* events(url, token, signal) {
  for (let last = ""; !signal?.aborted; await sleep(250 + Math.random() * 1_000)) {
    const options = { headers: { "last-event-id": last }, agent: false };
    const response = await send(url, token, options).catch(() => {});
    const lines = response && createInterface(response);
    try {
      if (!response || RETRIED.includes(response.statusCode)) continue;
      assert.equal(response.statusCode, 200);
      response.on("close", () => lines.close());
      let [id, data] = [];
      for await (const line of lines) {
        if (line.startsWith("id: ")) id = line.slice(4);
        if (line.startsWith("data: ")) data = line.slice(6);
        if (line || !data) continue;
        last = id ?? last;
        yield JSON.parse(data);
        [id, data] = [];
      }
    } catch (error) {
      if (error.code !== "ECONNRESET") throw error;
    } finally {
      response?.on("error", () => {}).destroy();
    }
  }
}

/** The text of a slot after each change. It throws on a gap or a repeat. */
export async function* texts({ url, stream, token }, slot, signal) {
  let [seq, shown] = [0, ""];
  const address = `${url}/watch?${new URLSearchParams({ stream, slot })}`;
  for await (const { type, meta, payload } of events(address, token, signal)) {
    if (payload?.slot !== slot) continue;
    if (type === "reset") {
      shown = payload.blocks.map((block) => block.content).join("");
    } else {
      assert.equal(meta.prev, seq, `a gap or a repeat in ${stream}`);
      shown = (payload.op === "replace" ? "" : shown) + (payload.content ?? "");
    }
    seq = meta.seq;
    yield shown;
  }
}
