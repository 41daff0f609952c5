import { randomUUID } from "node:crypto";
import { Program } from "./program.js";

/** The `agui` command. */
export const aguiBin = () => process.env.AGUI_BIN ?? "agui";

/** `agui serve`, and what a producer does with it. */
export class Gateway extends Program {
  /**
   * @param {string[]} [args] More flags.
   * @param {string[]} [launcher] A command that goes before `agui` and becomes it, such as `nice`.
   */
  constructor(args = [], launcher = []) {
    const secret = randomUUID();
    super((address, data) => {
      const [file, ...rest] = [...launcher, aguiBin()];
      return {
        file,
        args: [...rest, "serve", "--listen", address, "--data", data, ...args],
        env: { AGUI_TOKEN: secret },
      };
    });
    this.secret = secret;
  }

  get url() {
    return `${this.origin}/agui`;
  }

  /**
   * Makes a request with the producer's secret, and throws if it is refused.
   *
   * @param {string} path
   * @param {RequestInit} [options]
   */
  async request(path, { headers, ...init } = {}) {
    headers = { authorization: `Bearer ${this.secret}`, ...headers };
    const response = await fetch(this.url + path, { headers, ...init });
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response;
  }

  async createStream() {
    const response = await this.request("/streams", { method: "POST" });
    const { id, viewerToken } = await response.json();
    return new Stream(this, id, viewerToken);
  }
}

class Stream {
  /**
   * @param {Gateway} gateway
   * @param {string} id
   * @param {string} token A viewer token that may act.
   */
  constructor(gateway, id, token) {
    this.gateway = gateway;
    this.id = id;
    this.token = token;
  }

  /** The options for `agui.connect`. */
  get options() {
    return { url: this.gateway.url, stream: this.id, token: this.token };
  }

  /**
   * Pushes frames or chunks in one batch, and resolves once they are stored.
   *
   * @param {object[]} lines
   */
  async push(...lines) {
    const body = lines.map((line) => JSON.stringify(line)).join("\n");
    return (await this.#request("/frames", { method: "POST", body })).json();
  }

  /** Asks for another viewer token, and gives the gateway's answer. */
  async createToken(options = {}) {
    const headers = { "content-type": "application/json" };
    const body = JSON.stringify(options);
    return (await this.#request("/tokens", { method: "POST", headers, body })).json();
  }

  /**
   * A slot as the server renders it.
   *
   * @param {string} slot
   */
  async html(slot) {
    const headers = { authorization: `Bearer ${this.token}` };
    return (await this.#request(`/html?${new URLSearchParams({ slot })}`, { headers })).text();
  }

  /**
   * Waits for the first events that an outside agent hears.
   *
   * @param {number} count
   */
  async events(count) {
    const response = await this.#request("/events");
    let text = "";
    for await (const piece of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      text += piece;
      const lines = [...text.matchAll(/^data: ?(.+)\n/gm)].slice(0, count);
      if (lines.length === count) return lines.map(([, json]) => JSON.parse(json));
    }
    throw new Error(`the events ended early:\n${text}`);
  }

  /**
   * @param {string} path
   * @param {RequestInit} [init]
   */
  #request(path, init) {
    return this.gateway.request(`/streams/${this.id}${path}`, init);
  }
}

/**
 * A frame with a payload of any kind.
 *
 * @param {object} payload
 */
export const data = (payload) => ({ type: "data", payload });

/**
 * A frame that edits a slot. `rest` may name an `id`, a `position` or another `format`.
 *
 * @type {(slot: string, op: string, content?: unknown, rest?: object) => object}
 */
export const edit = (slot, op, content, rest) =>
  data({ kind: "slot", slot, op, content, format: "text/markdown", ...rest });

/** @type {(slot: string, content: unknown, rest?: object) => object} */
export const append = (slot, content, rest) => edit(slot, "append", content, rest);

/** The frame that ends a producer's turn. */
export const end = { type: "end" };
