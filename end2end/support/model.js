import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** A server with OpenAI's Chat Completions API, which gives the replies that it was handed. */
export class ScriptedModel {
  /** Such as `http://127.0.0.1:41234/v1`. */
  url;
  /** The bodies that it was sent, each with its `authorization`. */
  requests = [];
  #replies = [];
  #server = createServer(async (request, response) => {
    const body = await json(request);
    this.requests.push({ ...body, authorization: request.headers.authorization });
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const piece of this.#replies.shift() ?? []) {
      const delta = typeof piece === "function" ? await piece(body) : await piece;
      if (!delta) continue;
      const choice = { delta: typeof delta === "string" ? { content: delta } : delta };
      response.write(`data: ${JSON.stringify({ choices: [choice] })}\n\n`);
    }
    response.end("data: [DONE]\n\n");
  });

  /** Adds a reply. A piece is text, a delta, or a promise or a function that gives one or none. */
  reply(...pieces) {
    this.#replies.push(pieces);
  }

  async serve(use) {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}/v1`;
    await use(this);
    this.#server.close().closeAllConnections();
  }
}

/** The delta that starts a tool call. `args` is JSON, or the start of it as text. */
export function call(name, args, index = 0) {
  const text = typeof args === "string" ? args : JSON.stringify(args);
  return { tool_calls: [{ index, id: crypto.randomUUID(), function: { name, arguments: text } }] };
}

/** The delta that continues the first call's arguments. */
export const more = (text) => ({ tool_calls: [{ index: 0, function: { arguments: text } }] });
