// Starts a server under test, and reads its streams with one client, which checks every token.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { get } from "node:http";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { aguiBin } from "../../end2end/support/locations.js";
import { Program } from "../../end2end/support/program.js";
import { Redis } from "../../end2end/support/redis.js";
import { withProgram } from "../lib/agui.mjs";
import { here } from "../lib/bundle.mjs";
import { SLOT, serverTokens } from "../workloads.mjs";

const TOKENS = serverTokens();

/** Gives `use` `{ pid, tokens, open(mode, amount), collectGarbage?() }`. */
export function withServer(peer, use, redis) {
  if (peer === "agui-redis" && !redis) {
    return withProgram(new Redis(), (redis) => withServer(peer, use, redis));
  }
  const { command, start, textOf, collectGarbage } = peer.startsWith("agui")
    ? agui(peer, redis)
    : node(peer);
  return withProgram(new Program(command), async ({ origin, pid }) => {
    const ends = [];
    const { promise: failed, reject } = Promise.withResolvers();
    const server = { pid, tokens: 0, collectGarbage: () => collectGarbage?.(origin) };

    /** Resolves once the stream is open. Its `finished` does once `amount` tokens have come. */
    server.open = async (mode, amount) => {
      const address = await start(origin, mode, amount);
      const { promise: finished, resolve } = Promise.withResolvers();
      let count = 0;
      const read = address.handshake ? readSocket : readEvents;
      const onJson = (json) => {
        const text = textOf(JSON.parse(json)) ?? "";
        for (let at = 0; at < text.length; server.tokens++) {
          const token = TOKENS[count++ % TOKENS.length];
          if (!text.startsWith(token, at)) return reject(new Error(`${peer} lost token ${count}`));
          at += token.length;
        }
        if (count === amount) resolve();
      };
      ends.push(await read(origin, address, onJson, reject));
      return { finished };
    };
    try {
      return await Promise.race([failed, use(server)]);
    } finally {
      ends.forEach((end) => end());
    }
  });
}

async function readEvents(origin, { path, headers }, onJson, onError) {
  const request = get(origin + path, { headers, agent: false }).on("error", onError);
  const [response] = await once(request, "response");
  assert.equal(response.statusCode, 200);
  const lines = createInterface(response).on("error", onError);
  lines.on("line", (line) => line.startsWith("data: {") && onJson(line.slice(6)));
  return () => request.destroy();
}

async function readSocket(origin, { handshake }, onJson, onError) {
  const socket = new WebSocket(`${origin.replace("http", "ws")}/agui/ws`);
  Object.assign(socket, { onmessage: ({ data }) => onJson(data), onerror: onError });
  await once(socket, "open");
  socket.send(JSON.stringify(handshake));
  await once(socket, "message");
  return () => socket.close();
}

function node(peer) {
  const args = ["--expose-gc", here("servers/node.mjs"), peer];
  return {
    command: () => ({ file: process.execPath, args, env: { NODE_ENV: "production" } }),
    start: (_, mode, amount) => ({ path: `/${mode}/${amount}` }),
    textOf: (event) => event.delta,
    collectGarbage: (origin) => fetch(`${origin}/gc`),
  };
}

/** `agui` sends plain text, as the peers do. `agui-markdown` also highlights the code in it. */
function agui(peer, redis) {
  const secret = randomUUID();
  const post = async (url, token, body) => {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
    assert.equal(response.status, 200);
    return response.json();
  };
  const args = [JSON.stringify(TOKENS), ...(peer === "agui-markdown" ? ["--markdown"] : [])];
  return {
    command: (_, data) => ({
      file: join(dirname(aguiBin), "bench-server"),
      args: ["--data", data, "--slot", SLOT, ...args],
      env: { AGUI_TOKEN: secret, ...(redis && { AGUI_REDIS: redis.url }) },
    }),
    async start(origin, mode, amount) {
      const { id, viewerToken } = await post(`${origin}/agui/streams`, secret, {});
      const prompt = { stream: id, type: "prompt", text: `${mode} ${amount}` };
      if (mode !== "idle") await post(`${origin}/agui/input`, viewerToken, prompt);
      if (peer === "agui-websocket") {
        return { handshake: { type: "handshake", stream: id, token: viewerToken, slots: [SLOT] } };
      }
      const headers = { authorization: `Bearer ${viewerToken}` };
      return { path: `/agui/watch?${new URLSearchParams({ stream: id, slot: SLOT })}`, headers };
    },
    textOf: ({ payload }) => (payload?.slot === SLOT ? payload.content : undefined),
  };
}
