// What a server spends to carry an in-process agent's tokens to readers, as server-sent events.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { against, by, measure } from "../lib/report.mjs";
import { withServer } from "../servers/index.mjs";

const FLAT_TOKENS = 500_000;
const [PACED_STREAMS, IDLE_STREAMS] = [1_000, 2_000];
/** Linux counts CPU time in these. */
const TICKS_PER_SECOND = 100;

const MODES = {
  flat: {
    work: "Tokens from an in-process agent to one reader",
    goals: { "bare-node": 2 },
    async run(server) {
      await server.open("flat", 20_000).then((warmUp) => warmUp.finished);
      return throughput(server, async () => (await server.open("flat", FLAT_TOKENS)).finished);
    },
  },
  paced: {
    work: "1,000 streams at 20 tokens/s",
    goals: { ai: 4, "bare-node": 1 },
    async run(server) {
      await openMany(server, PACED_STREAMS, "paced", 20);
      await sleep(1_500);
      return throughput(server, () => sleep(4_000));
    },
  },
  idle: {
    work: "Memory per idle connection",
    unit: "KB",
    figure: (row) => row.rssKB,
    more: false,
    goals: { "@ag-ui/encoder": 2 },
    async run(server) {
      const before = await residentKB(server);
      await openMany(server, IDLE_STREAMS, "idle", 0);
      await sleep(500);
      return { baseRssKB: before, rssKB: ((await residentKB(server)) - before) / IDLE_STREAMS };
    },
  },
};

export function run({ reps, peers }) {
  const cases = Object.entries(MODES).flatMap(([mode, { goals }]) =>
    (peers ?? ["agui", ...Object.keys(goals)]).map((peer) => ({ peer, mode })),
  );
  return measure(cases, reps, ({ peer, mode }) => withServer(peer, MODES[mode].run));
}

export function compare(rows) {
  const usual = { unit: "tokens per CPU-second", figure: (row) => row.perCpuSecond, more: true };
  return by(rows, "mode").flatMap(([mode, rows]) => against(rows, { ...usual, ...MODES[mode] }));
}

async function openMany(server, count, mode, amount) {
  for (let opened = 0; opened < count; opened += 100) {
    await Promise.all(Array.from({ length: 100 }, () => server.open(mode, amount)));
  }
}

async function throughput(server, work) {
  const sample = () => {
    const fields = readFileSync(`/proc/${server.pid}/stat`, "utf8").split(") ")[1].split(" ");
    const [user, kernel] = fields.slice(11, 13).map((ticks) => ticks / TICKS_PER_SECOND);
    return [server.tokens, user + kernel, kernel, performance.now() / 1000];
  };
  const before = sample();
  await work();
  const [tokens, cpu, kernel, wall] = sample().map((value, index) => value - before[index]);
  return { tokens, perCpuSecond: tokens / cpu, perSecond: tokens / wall, inKernel: kernel / cpu };
}

async function residentKB(server) {
  await server.collectGarbage?.();
  return /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))[1] * 1.024;
}
