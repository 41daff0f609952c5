// What each adapter costs for one event, and how long a token takes from the agent's socket to a
// reader's: through the adapter, the commit to disk and the gateway's own stream. Nothing shows
// before it is stored, so the floor is one synced write on the same disk.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { open as openFile } from "node:fs/promises";
import { createServer, get } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Gateway } from "../../end2end/support/gateway.js";
import { withProgram } from "../lib/agui.mjs";
import { percentiles } from "../lib/latency.mjs";
import { measure } from "../lib/report.mjs";

const SLOT = "chat:transcript:main";
const TOKEN = "word ";
/** Among a few hundred tokens, the p99 would tell only whether the disk had stalled once. */
const [WARM_UP, PACED, FLAT] = [50, 2_000, 100_000];
/** 200 tokens a second, which is a fast model. */
const PACE_MS = 5;
const GOAL_MS = 5;

const data = (event) => `data: ${JSON.stringify(event)}\n\n`;
const named = (type, rest) => `event: ${type}\n${data({ type, ...rest })}`;
const task = (result) => data({ jsonrpc: "2.0", id: 1, result });
const ids = { taskId: "t", contextId: "c" };

/** How each protocol opens an answer, and carries one token. */
const ADAPTERS = {
  "ag-ui": [
    data({ type: "RUN_STARTED", threadId: "t", runId: "r" }),
    data({ type: "TEXT_MESSAGE_CONTENT", messageId: "m", delta: TOKEN }),
  ],
  "ai-sdk": [
    data({ type: "text-start", id: "t" }),
    data({ type: "text-delta", id: "t", delta: TOKEN }),
  ],
  a2a: [
    task({ statusUpdate: { ...ids, status: { state: "TASK_STATE_WORKING" } } }),
    task({
      artifactUpdate: {
        ...ids,
        append: true,
        artifact: { artifactId: "a", parts: [{ text: TOKEN }] },
      },
    }),
  ],
  openai: [
    data({ choices: [{ index: 0, delta: { role: "assistant" } }] }),
    data({
      id: "c",
      object: "chat.completion.chunk",
      choices: [{ index: 0, delta: { content: TOKEN } }],
    }),
  ],
  anthropic: [
    named("content_block_start", { index: 0, content_block: { type: "text", text: "" } }),
    named("content_block_delta", { index: 0, delta: { type: "text_delta", text: TOKEN } }),
  ],
};

export function run({ reps, peers, sizes }) {
  const adapters = Object.keys(ADAPTERS).filter((it) => peers?.includes(it) ?? true);
  const cases = adapters.flatMap((adapter) =>
    (sizes ?? [FLAT]).map((events) => ({ adapter, events })),
  );
  return measure(cases, reps, ({ adapter, events }) =>
    withAnswer(adapter, async (answer) => ({
      ...(await latency(answer)),
      cpuMicros: await cost(answer, events),
      floor: await syncedWrites(answer.folder),
    })),
  );
}

export const compare = (rows) =>
  rows.flatMap(({ adapter, cpuMicros, p50, p99, floor }) => [
    { work: `${adapter} adapter, CPU for one event`, unit: "µs", ours: cpuMicros },
    { work: `${adapter} adapter, added latency at p50`, unit: "ms", ours: p50, floor: floor.p50 },
    {
      work: `${adapter} adapter, added latency at p99`,
      unit: "ms",
      ours: p99,
      floor: floor.p99,
      goal: `under ${GOAL_MS}`,
      met: p99 < GOAL_MS,
    },
  ]);

/** Tokens leave on time whether or not the last has arrived, so a stall counts for each it delays. */
async function latency({ send, arrivals, arrived }) {
  const sent = [];
  for (let count = 0; count < WARM_UP + PACED; count++) {
    sent.push(performance.now());
    send(1);
    await sleep(PACE_MS);
  }
  await arrived(sent.length);
  return percentiles(sent.map((time, index) => arrivals[index] - time).slice(WARM_UP));
}

async function syncedWrites(folder) {
  const [file, delays] = [await openFile(join(folder, "floor"), "w"), []];
  for (let count = 0; count < 200; count++) {
    const start = performance.now();
    await file.write(TOKEN, 0).then(() => file.datasync());
    delays.push(performance.now() - start);
    await sleep(PACE_MS);
  }
  await file.close();
  return percentiles(delays);
}

/** The gateway's whole CPU time, over all its threads, for events that come as fast as it reads. */
async function cost({ send, arrivals, arrived, pid }, events) {
  const tasks = `/proc/${pid}/task`;
  const nanos = (thread) => parseInt(readFileSync(`${tasks}/${thread}/schedstat`, "utf8"));
  const cpu = () => readdirSync(tasks).reduce((sum, thread) => sum + nanos(thread), 0);
  const [before, total] = [cpu(), arrivals.length + events];
  for (let count = 0; count < events; count += 100) send(Math.min(100, events - count));
  await arrived(total);
  return (cpu() - before) / 1000 / events;
}

/** Gives `use` an answer that an agent has opened, and that one reader watches. */
async function withAnswer(adapter, use) {
  const [opening, token] = ADAPTERS[adapter];
  const { promise: opened, resolve: open } = Promise.withResolvers();
  const agent = createServer((request, response) => {
    const supportedInterfaces = [{ url: "/", protocolBinding: "JSONRPC", protocolVersion: "1.0" }];
    const card = { name: "Bench", capabilities: { streaming: true }, supportedInterfaces };
    if (request.method === "GET") return response.end(JSON.stringify(card));
    response.writeHead(200, { "content-type": "text/event-stream" }).write(opening);
    open(response);
  });
  await once(agent.listen(0, "127.0.0.1"), "listening");
  const flag = `chat=${adapter}:http://127.0.0.1:${agent.address().port}/#bench`;
  try {
    return await withProgram(new Gateway(["--agent", flag]), async (gateway) => {
      const stream = await gateway.createStream();
      const headers = { authorization: `Bearer ${stream.token}` };
      const reader = await watch(stream, headers);
      const body = JSON.stringify({ stream: stream.id, type: "prompt", text: "Go" });
      await gateway.request("/input", { method: "POST", headers, body });
      const response = await opened;
      const send = (count) => response.write(token.repeat(count));
      return use({ ...reader, send, pid: gateway.pid, folder: gateway.data });
    });
  } finally {
    agent.close().closeAllConnections();
  }
}

/** Notes when each token arrives, and checks it. */
async function watch(stream, headers) {
  const query = new URLSearchParams({ stream: stream.id, slot: SLOT });
  const request = get(`${stream.gateway.url}/watch?${query}`, { headers, agent: false });
  const [response] = await once(request, "response");
  const [arrivals, lines] = [[], createInterface(response).on("error", () => {})];
  lines.on("line", (line) => {
    const now = performance.now();
    const { payload } = line.startsWith("data: {") ? JSON.parse(line.slice(6)) : {};
    if (payload?.format !== "text/markdown") return;
    const count = payload.content.length / TOKEN.length;
    assert.equal(payload.content, TOKEN.repeat(count));
    for (let index = 0; index < count; index++) arrivals.push(now);
  });
  async function arrived(count) {
    while (arrivals.length < count)
      await once(lines, "line", { signal: AbortSignal.timeout(60_000) });
  }
  return { arrivals, arrived };
}
