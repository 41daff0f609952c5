// Input past each limit is refused by name, by a server that may use little memory.

import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { expect } from "@playwright/test";
import { append, data, edit } from "../support/gateway.js";
import { PlainReader, call, lines, post, test } from "../support/plain.js";

const MIB = 1 << 20;
const MEMORY_CAP = 400 * MIB;
const SLOT = "chat:summary:main";
const PLAIN = { format: "text/plain" };

// The rest keep their defaults. These would take long to reach.
const LIMITS =
  "stream-bytes=20000000,streams-per-owner=3,viewers=3,push-rate=2,input-rate=2,data-rate=2";
// The cap must hold from the start: with none, the allocator at once reserves more than it allows.
const launcher = ["prlimit", `--data=${MEMORY_CAP}`];
test.use({ gatewayOptions: { args: ["--limits", LIMITS], launcher } });
test.skip(process.platform !== "linux", "the memory cap needs prlimit");

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const text = (bytes, rest) => append(SLOT, "x".repeat(bytes), { ...PLAIN, ...rest });
const tool = (args) => data({ kind: "tool", name: "sum", status: "done", args });
const chunk = (seq, payload) => ({ ...payload, meta: { seq } });
const zeros = (count) => Array(count).fill(0);

const raw =
  (body) =>
  ({ gateway, id }) =>
    post(gateway, `/streams/${id}/frames`, body());
const push = (frames) => raw(() => lines(frames()));
const send =
  (path, fields) =>
  ({ gateway, id }) =>
    post(gateway, path, JSON.stringify({ stream: id, ...fields() }));

/** Repeats a request until its answer is no longer the `usual` one. */
const repeat =
  (ask, usual = 200) =>
  async (stream) => {
    const held = [];
    while (held.length < 1_000) {
      held.push(...(await Promise.all(times(4, () => ask(stream)))));
      const refusal = held.find(({ status }) => status !== usual);
      if (refusal) return refusal;
    }
  };

/** Sends a body of no declared length, which goes on until it is answered. */
async function endless({ gateway, id }) {
  const headers = { authorization: `Bearer ${gateway.secret}` };
  const upload = request(`${gateway.url}/streams/${id}/frames`, { method: "POST", headers });
  const more = () => upload.write(Buffer.alloc(MIB, " "));
  upload.on("drain", more).on("error", () => {});
  more();
  const [answer] = await once(upload, "response");
  const fault = await json(answer);
  upload.destroy();
  return Response.json(fault, { status: answer.statusCode });
}

/** The status, what the message must name, and the request. */
const CASES = [
  [413, "8388608", push(() => [text(8 * MIB)])],
  [413, "16777216 bytes", raw(() => Buffer.alloc(64 * MIB, " "))],
  [413, "16777216 bytes", endless],
  [413, "1000000 JSON values", push(() => [tool(zeros(4_000_000))])],
  [413, "1000000 JSON values", push(() => times(8, () => tool(zeros(990_000))))],
  [413, "64 levels", raw(() => "[".repeat(4 * MIB))],
  [413, "1048576 bytes of HTML", push(() => [text(2 * MIB, { format: "text/html" })])],
  [413, "10000 slots", push(() => times(10_001, (n) => append(`a:b:${n}`, "x", PLAIN)))],
  [413, "50000 blocks", push(() => times(50_001, () => edit(SLOT, "insert", "x", PLAIN)))],
  [413, "20000000 bytes in a stream", repeat(push(() => [text(7 * MIB)]))],
  [
    413,
    "1000 waiting blocks",
    push(() => times(1_001, (n) => text(1, { id: `b${n}`, dependsOn: "z" }))),
  ],
  [409, "1024 frames waiting", push(() => times(1_025, (n) => chunk(n + 1, text(1))))],
  [
    413,
    "20000000 bytes in a stream",
    async (stream) => {
      for (let seq = 1; seq <= 8; seq++) await stream.push(chunk(seq, tool(zeros(990_000))));
      return push(() => [chunk(0, text(1))])(stream);
    },
  ],
  [413, "1048576 bytes", send("/input", () => ({ type: "prompt", text: "x".repeat(MIB) }))],
  [413, "100000 JSON values", send("/input", () => ({ type: "stop", data: zeros(400_000) }))],
  [413, "64 levels", ({ gateway }) => post(gateway, "/input", `{"data":${"[".repeat(500_000)}`)],
  [413, "10000 slots", send("/watch", () => ({ slots: times(10_001, (n) => `a:b:${n}`) }))],
  [429, "3 connections", repeat(({ gateway, id }) => call(gateway, `/watch?stream=${id}`))],
  [429, "2 pushes a second", repeat(push(() => [text(1)]))],
  [429, "2 inputs a second", repeat(send("/input", () => ({ type: "stop" })))],
  [
    429,
    "2 requests for rows",
    repeat(
      send("/data", () => ({ slot: SLOT, blockId: "b", query: {} })),
      400,
    ),
  ],
  [413, "64 ids", push(() => [text(1, { dependsOn: times(65, String) })])],
  [413, "3 streams", repeat(({ gateway }) => post(gateway, "/streams", '{"owner":"ada"}'))],
];

test("input past each limit is refused, and the server goes on serving", async ({ gateway }) => {
  test.slow();
  for (const [status, limit, offend] of CASES) {
    await test.step(`over the limit of ${limit}`, async () => {
      const response = await offend(await gateway.createStream());
      expect([response.status, (await response.json()).message]).toEqual([
        status,
        expect.stringContaining(`over the limit of ${limit}`),
      ]);
      const bystander = await gateway.createStream();
      await bystander.push(text(3));
      expect((await PlainReader.stored(bystander))[SLOT]).toBe("xxx");
    });
  }
});
