// Many connections, many viewers, many pushes and long histories, on both stores.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { percentiles } from "../lib/latency.mjs";
import { STORES, SLOT, createStream, many, push, watchMarks, withNodes } from "../lib/nodes.mjs";
import { cpu, residentKB } from "../lib/process.mjs";
import { measure } from "../lib/report.mjs";

const [CONNECTIONS, VIEWERS, PRODUCERS] = [10_000, 5_000, 100];
const [FAN_OUT_ROUNDS, FAN_OUT_GOAL_MS] = [20, 100];
/** The same state is reached by this many frames. */
const [SLOTS, HISTORIES] = [1_000, [10_000, 1_000_000]];
const TURNS = [100, 1_000, 10_000];

const WORK = { connections, fanOut, pushes, histories, transcripts };

export function run({ reps, peers = STORES }) {
  const cases = peers.flatMap((store) => Object.keys(WORK).map((work) => ({ store, work })));
  return measure(cases, reps, ({ store, work }) => withNodes(store, WORK[work]));
}

export function compare(rows) {
  const count = (number) => number.toLocaleString("en");
  const crowd = `${count(CONNECTIONS)} connections, a stream each`;
  const fan = `one stream to ${count(VIEWERS)} viewers`;
  const LINES = [
    ["nodeKB", `${crowd}: a node's memory for each`, "KB"],
    ["redisKB", `${crowd}: Redis's memory for each`, "KB"],
    ["idleShare", `${crowd}: a node's CPU at rest`, "% of a core"],
    ["p50", `${fan}, p50`, "ms"],
    ["p99", `${fan}, p99`, "ms", FAN_OUT_GOAL_MS],
    ["perSecond", `${PRODUCERS} producers over HTTP`, "pushes a second"],
    ["writerMicros", "a push: CPU of the node that takes it", "µs"],
    ["readerMicros", "a push: CPU of another node with a viewer", "µs"],
    ["redisMicros", "a push: CPU of Redis", "µs"],
    ...HISTORIES.map((it) => [it, `opening ${count(SLOTS)} slots after ${count(it)} frames`, "ms"]),
    ...TURNS.map((it) => [`turns${it}`, `rendering ${count(it)} turns as HTML`, "ms"]),
  ];
  return rows.flatMap((row) =>
    LINES.filter(([key]) => key in row).map(([key, work, unit, limit]) => ({
      work: `${row.store === "Redis" ? "Redis" : "Embedded store"}, ${work}`,
      unit,
      ours: row[key],
      ...(limit && { goal: `under ${limit}`, met: row[key] < limit }),
    })),
  );
}

/** Waits until `holds()`, which is asked again each time that `poke` is called. */
function waiter() {
  let check;
  const until = (holds) =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`never came: ${holds}`)), 60_000);
      (check = () => holds() && resolve(clearTimeout(timer)))();
    });
  return { until, poke: () => check?.() };
}

async function connections({ writer, reader, redis }) {
  const [{ until, poke }, before] = [waiter(), [residentKB(reader.pid), redis?.memory]];
  const streams = await many(CONNECTIONS, () => createStream(writer));
  let heard = 0;
  const watch = (it) => watchMarks(reader, streams[it], (mark) => poke((heard += mark === it)));
  const sockets = await many(CONNECTIONS, watch);
  await many(CONNECTIONS, (index) => push(writer, streams[index], `<${index}>`));
  await until(() => heard === CONNECTIONS);

  // Text that belongs to no run is marked as paused after three seconds.
  await sleep(4_000);
  const busy = cpu(reader.pid).all;
  await sleep(4_000);
  const figures = {
    idleShare: ((cpu(reader.pid).all - busy) / 4) * 100,
    nodeKB: (residentKB(reader.pid) - before[0]) / CONNECTIONS,
    ...(redis && { redisKB: (redis.memory - before[1]) / 1000 / CONNECTIONS }),
  };
  assert(sockets.every((socket) => !socket.destroyed));
  sockets.forEach((socket) => socket.resetAndDestroy());
  return figures;
}

/** From the start of a push until each viewer has it. */
async function fanOut({ writer, reader }) {
  const [{ until, poke }, stream, delays] = [waiter(), await createStream(writer), []];
  let [round, sent] = [0, 0];
  const onMark = (mark) => poke(mark === round && delays.push(performance.now() - sent));
  const sockets = await many(VIEWERS, () => watchMarks(reader, stream, onMark));
  for (round = 1; round <= FAN_OUT_ROUNDS; round++) {
    await sleep(100);
    sent = performance.now();
    await push(writer, stream, `<${round}>`);
    await until(() => delays.length === round * VIEWERS);
  }
  sockets.forEach((socket) => socket.resetAndDestroy());
  return percentiles(delays);
}

/** Each producer waits for one answer before it sends the next token, and has a viewer. */
async function pushes({ writer, reader, redis }) {
  const [{ until, poke }, EACH] = [waiter(), 200];
  const streams = await many(PRODUCERS, () => createStream(writer));
  const heard = streams.map(() => 0);
  const watch = (it) =>
    watchMarks(reader, streams[it], (n) => poke((heard[it] += n === heard[it])));
  const sockets = await many(PRODUCERS, watch);
  const programs = Object.entries(redis ? { writer, reader, redis } : { writer });
  const [start, before] = [performance.now(), programs.map(([, { pid }]) => cpu(pid).all)];
  await many(PRODUCERS, async (index) => {
    for (let count = 0; count < EACH; count++) await push(writer, streams[index], `<${count}>`);
  });
  await until(() => heard.every((count) => count === EACH));
  const total = PRODUCERS * EACH;
  const cost = ([name, { pid }], it) => [
    `${name}Micros`,
    ((cpu(pid).all - before[it]) * 1e6) / total,
  ];
  const perSecond = (total * 1000) / (performance.now() - start);
  sockets.forEach((socket) => socket.resetAndDestroy());
  return { perSecond, ...Object.fromEntries(programs.map(cost)) };
}

/** The first request for a stream to a process that has never had it. */
async function histories({ writer, reader }) {
  const slot = (index) => `demo:cell:${index}`;
  const streams = [];
  for (const frames of HISTORIES) {
    const stream = await writer.createStream();
    let seq;
    for (let round = 1; round <= frames / SLOTS; round++) {
      const data = { op: "replace", format: "text/plain", content: `round ${round}.` };
      const chunks = Array.from({ length: SLOTS }, (_, it) => ({ slot: slot(it), data }));
      ({ seq } = await stream.push(...chunks));
    }
    assert(seq >= frames, "frames were merged");
    streams.push(Object.assign(stream, { gateway: reader }));
  }
  const figures = {};
  await reader.restart();
  await (await reader.createStream()).html(SLOT);
  for (const [index, frames] of HISTORIES.entries()) {
    const start = performance.now();
    assert((await streams[index].html(slot(SLOTS - 1))).includes(`round ${frames / SLOTS}.`));
    figures[frames] = performance.now() - start;
  }
  return figures;
}

async function transcripts({ writer, reader }) {
  const figures = {};
  for (const turns of TURNS) {
    const stream = await writer.createStream();
    const turn = (index) => {
      const content = `第 ${index} 轮: sales rose **4%** in the north.\n\n- one [item](https://example.com)\n- another`;
      return { slot: SLOT, data: { op: "insert", format: "text/markdown", content } };
    };
    await stream.push(...Array.from({ length: turns }, (_, it) => turn(it)), { type: "end" });
    stream.gateway = reader;
    await stream.html(SLOT);
    const start = performance.now();
    const html = await stream.html(SLOT);
    figures[`turns${turns}`] = performance.now() - start;
    assert.equal(html.split("<strong>4%</strong>").length - 1, turns);
  }
  return figures;
}
