// What a server spends to carry an in-process agent's tokens to readers, as server-sent events.

import { setTimeout as sleep } from "node:timers/promises";
import { many } from "../lib/nodes.mjs";
import { cpu, residentKB } from "../lib/process.mjs";
import { against, by, measure } from "../lib/report.mjs";
import { withServer } from "../servers/index.mjs";

const FLAT_TOKENS = 500_000;
const [PACED_STREAMS, IDLE_STREAMS] = [1_000, 2_000];
/** Other ways of running agui, which no peer is set against. */
const VARIANTS = {
  "agui-websocket": "over WebSockets",
  "agui-redis": "with Redis, less Redis's own",
};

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
      await many(PACED_STREAMS, () => server.open("paced", 20));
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
      const before = await memory(server);
      await many(IDLE_STREAMS, () => server.open("idle", 0));
      await sleep(500);
      return { baseRssKB: before, rssKB: ((await memory(server)) - before) / IDLE_STREAMS };
    },
  },
};

export function run({ reps, peers }) {
  const cases = Object.entries(MODES).flatMap(([mode, { goals }]) =>
    (peers ?? ["agui", ...Object.keys(goals), ...Object.keys(VARIANTS)]).map((peer) => ({
      peer,
      mode,
    })),
  );
  return measure(cases, reps, ({ peer, mode }) => withServer(peer, MODES[mode].run));
}

export function compare(rows) {
  const usual = { unit: "tokens per CPU-second", figure: (row) => row.perCpuSecond, more: true };
  return by(rows, "mode").flatMap(([mode, rows]) => {
    const { work, unit, figure } = { ...usual, ...MODES[mode] };
    const { main = [], variant = [] } = Object.groupBy(rows, (row) =>
      row.peer in VARIANTS ? "variant" : "main",
    );
    const line = (row) => ({ work: `${work}, ${VARIANTS[row.peer]}`, unit, ours: figure(row) });
    return [...against(main, { ...usual, ...MODES[mode] }), ...variant.map(line)];
  });
}

async function throughput(server, work) {
  const sample = () => {
    const { all, kernel } = cpu(server.pid);
    return [server.tokens, all, kernel, performance.now() / 1000];
  };
  const before = sample();
  await work();
  const [tokens, used, kernel, wall] = sample().map((value, index) => value - before[index]);
  return { tokens, perCpuSecond: tokens / used, perSecond: tokens / wall, inKernel: kernel / used };
}

async function memory(server) {
  await server.collectGarbage?.();
  return residentKB(server.pid);
}
