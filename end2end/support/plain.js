// The `test` for the gateway alone, with no browser, and the plainest of clients.

import { test as base } from "@playwright/test";
import { Gateway } from "./gateway.js";

export const test = base.extend({
  gatewayOptions: [{ args: [] }, { option: true }],
  gateway: ({ gatewayOptions }, use, testInfo) =>
    new Gateway(gatewayOptions.args, gatewayOptions.launcher).serve(use, testInfo),
});

/** Makes a request with the producer's secret, and gives the response whatever its status. */
export const call = (gateway, path, { headers, ...init } = {}) =>
  fetch(gateway.url + path, {
    headers: { authorization: `Bearer ${gateway.secret}`, ...headers },
    ...init,
  });

export const post = (gateway, path, body, headers) =>
  call(gateway, path, { method: "POST", body, headers, duplex: "half" });

export const lines = (frames) => frames.map((frame) => JSON.stringify(frame)).join("\n");

/** Sends a prompt as a user would, and gives the id of its run. */
export async function ask({ gateway, id }, text) {
  const body = JSON.stringify({ stream: id, type: "prompt", text });
  return (await (await gateway.request("/input", { method: "POST", body })).json()).run;
}

/** What an agent can learn of a stream: its runs, and who watches each slot. */
export const status = async ({ gateway, id }) => (await gateway.request(`/streams/${id}`)).json();

/** Follows slots of one text block each, and resumes by `Last-Event-ID` alone. */
export class PlainReader {
  /** Each slot's text. */
  texts = {};
  #position = "";

  /** Reads until the response ends. */
  async follow({ gateway, id }) {
    const headers = { "last-event-id": this.#position };
    return this.#read(await gateway.request(`/watch?stream=${id}`, { headers }));
  }

  /** Each slot's text, as the gateway has it now. */
  static async stored({ gateway, id }) {
    const [reader, body] = [new PlainReader(), JSON.stringify({ stream: id, once: true })];
    await reader.#read(await gateway.request("/watch", { method: "POST", body }));
    return reader.texts;
  }

  async #read(response) {
    let unread = "";
    for await (const piece of response.body.pipeThrough(new TextDecoderStream())) {
      const events = (unread + piece).split("\n\n");
      unread = events.pop();
      for (const event of events) {
        this.#position = /^id: (.*)/m.exec(event)?.[1] ?? this.#position;
        this.#apply(JSON.parse(/^data: (.*)/m.exec(event)[1]));
      }
    }
  }

  #apply({ type, payload: { slot, op, content, blocks } = {} }) {
    if (type === "reset") this.texts[slot] = blocks[0]?.content;
    else if (op === "append") this.texts[slot] = (this.texts[slot] ?? "") + content;
    else if (op === "replace") this.texts[slot] = content;
  }
}
