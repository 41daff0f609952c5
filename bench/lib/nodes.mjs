// Gateways on either store, and readers that cost the benchmark's own process little.

import { once } from "node:events";
import { connect } from "node:net";
import { Gateway } from "../../end2end/support/gateway.js";
import { post } from "../../end2end/support/reader.js";
import { Redis } from "../../end2end/support/redis.js";
import { withProgram } from "./agui.mjs";

export const SLOT = "demo:answer:main";
export const STORES = ["embedded", "Redis"];

/**
 * Gives `use` `{ writer, reader, redis? }`. With Redis they are two nodes, so that all that is read
 * has come through it. With the embedded store they are one.
 */
export function withNodes(store, use) {
  if (store === "embedded") {
    return withProgram(new Gateway(), (node) => use({ writer: node, reader: node }));
  }
  return withProgram(new Redis(), (redis) => {
    const node = () => new Gateway(["--redis", redis.url, "--node-lease", "2s"]);
    return withProgram(node(), (writer) =>
      withProgram(node(), (reader) => use({ writer, reader, redis })),
    );
  });
}

/** Calls `make(index)` for each index, a hundred at a time. */
export async function many(count, make) {
  const made = [];
  while (made.length < count) {
    const length = Math.min(100, count - made.length);
    made.push(...(await Promise.all(Array.from({ length }, (_, it) => make(made.length + it)))));
  }
  return made;
}

export const createStream = (node) => post(`${node.url}/streams`, node.secret, {});

export function push(node, { id }, content, op = "append") {
  const chunk = { slot: SLOT, data: { op, format: "text/plain", content } };
  return post(`${node.url}/streams/${id}/frames`, node.secret, chunk);
}

const buffer = Buffer.alloc(1 << 16);

/** Watches a stream, and gives `onMark` the number in each `<N>` as it arrives. */
export async function watchMarks(node, { id, viewerToken }, onMark) {
  const { hostname: host, port } = new URL(node.origin);
  let rest = "";
  const callback = (length) => {
    const parts = (rest + buffer.latin1Slice(0, length)).split("<");
    rest = parts.length > 1 && !parts.at(-1).includes(">") ? `<${parts.pop()}` : "";
    for (let index = 1; index < parts.length; index++) onMark(parseInt(parts[index]));
    if (parts[0].startsWith("HTTP/1.1 200")) socket.emit("welcome");
  };
  const socket = connect({ host, port, onread: { buffer, callback } }).on("error", () => {});
  const path = `/agui/watch?stream=${id}&slot=${SLOT}`;
  socket.write(`GET ${path} HTTP/1.1\r\nhost: a\r\nauthorization: Bearer ${viewerToken}\r\n\r\n`);
  await once(socket, "welcome", { signal: AbortSignal.timeout(60_000) });
  return socket;
}
