import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { setTimeout as pause } from "node:timers/promises";

const TRANSPORTS = { "/agui/ws": "websocket", "/agui/watch": "sse" };

/** A proxy in front of a gateway, which misbehaves on request. A link is a socket or a `watch`. */
export class Relay {
  /** The options for `agui.connect` that lead through it. */
  options;
  /** The transport of each link that was asked for. */
  attempts = [];
  /** The status that it answers new links with, in place of passing them on. */
  refusal;
  /** Whether it leaves a WebSocket's upgrade unanswered. */
  hangsUpgrades = false;
  /** Whether links carry one byte at a time. */
  dribbles = false;
  /** Whether links carry everything twice. */
  repeats = false;
  /** How many answers to inputs are still to be lost, after the gateway has given them. */
  answersToLose = 0;
  #links = new Set();
  #sockets = new Set();
  #target;
  #server = createServer();

  async start(target) {
    this.#target = target;
    this.#server.on("connection", (socket) => this.#sockets.add(socket.on("error", () => {})));
    this.#server.on("request", (request, response) => this.#pass(request, response));
    this.#server.on("upgrade", (request, socket) => this.#upgrade(request, socket));
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.options = { url: `http://127.0.0.1:${this.#server.address().port}/agui` };
  }

  stop() {
    this.#server.close();
    this.#sockets.forEach((socket) => socket.destroy());
  }

  /** Breaks the open links. */
  cut() {
    this.#links.forEach((link) => link.page.destroy());
  }

  /** Makes the open links drop everything, and tells neither end. */
  silence() {
    this.#links.forEach((link) => (link.isSilent = true));
  }

  #pass(request, response) {
    const isPost = request.method === "POST";
    const transport = isPost && TRANSPORTS[request.url];
    const refuse = (status) =>
      response.writeHead(status, { "access-control-allow-origin": "*" }).end();
    if (transport) this.attempts.push(transport);
    if (transport && this.refusal) return refuse(this.refusal);

    const onward = this.#forward(request, response).on("response", (answer) => {
      if (isPost && !transport && this.answersToLose-- > 0) return refuse(504);
      response.writeHead(answer.statusCode, answer.headers);
      if (transport) this.#carry(answer, response);
      else answer.pipe(response);
    });
    request.pipe(onward);
  }

  #upgrade(request, socket) {
    this.attempts.push(TRANSPORTS[request.url]);
    if (this.hangsUpgrades) return;
    if (this.refusal) return socket.end(`HTTP/1.1 ${this.refusal} Refused\r\n\r\n`);

    const onward = this.#forward(request, socket).on("upgrade", (answer, gateway) => {
      const headers = Object.entries(answer.headers).map(([name, it]) => `${name}: ${it}\r\n`);
      socket.write(`HTTP/1.1 101 Switching Protocols\r\n${headers.join("")}\r\n`);
      socket.on("close", () => gateway.destroy()).pipe(gateway);
      this.#carry(gateway, socket);
    });
    onward.end();
  }

  #forward({ url, method, headers }, page) {
    const onward = forward(this.#target + url, { method, headers, agent: false });
    page.on("close", () => onward.destroy());
    return onward.on("error", () => page.destroy());
  }

  async #carry(gateway, page) {
    const link = { page, isSilent: false };
    this.#links.add(link);
    try {
      for await (const bytes of gateway) {
        if (link.isSilent) continue;
        if (this.dribbles) await dribble(bytes, page);
        else page.write(this.repeats ? Buffer.concat([bytes, bytes]) : bytes);
      }
      page.end();
    } catch {
      page.destroy();
    }
    this.#links.delete(link);
  }
}

async function dribble(bytes, page) {
  for (const byte of bytes) {
    page.write(Buffer.of(byte));
    // Without a pause, the browser would read many bytes at once.
    if (byte > 0x7f || byte === 0x0a) await pause(5);
  }
}
