// `agui check` on large files of each kind, and `agui replay --text`. `--sizes` are megabytes.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { aguiBin } from "../../end2end/support/locations.js";
import { append, data, end } from "../../end2end/support/gateway.js";
import { by, measure } from "../lib/report.mjs";

const SLOT = "chat:transcript:main";
const CATALOG = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";
/** `replay --text` keeps all that it reads, so it gets a file of the size of a long stream. */
const TEXT_FRACTION = 10;

const word = (n) => `word${n}${n % 40 === 39 ? ".\n\n" : " "}`;
const a2ui = (kind, body) => ({ version: "v0.9", [kind]: { surfaceId: "s", ...body } });
const component = (action, props) =>
  data({ kind: "agui", action, componentId: "c", componentType: "line-chart", props });

/** For each kind of file, its line number `n`, from 0. */
const KINDS = {
  recording: (n) =>
    n === 0
      ? { format: "agui-recording", version: 1, stream: "s", seq: 1, mediaOrigins: [] }
      : {
          meta: { streamId: "s", seq: n, prev: n - 1, ts: 1_767_225_600_000 + n },
          ...append(SLOT, word(n), { id: "b", by: "run-1" }),
        },
  frames: (n) => ({ meta: { seq: n }, ...data({ kind: "text", content: word(n) }) }),
  chunks: (n) => ({
    slot: `chat:part:${n % 100}`,
    seq: Math.floor(n / 100) + 1,
    data: { op: "append", format: "text/html", content: `<p>${word(n)}</p>` },
  }),
  turns: (n) =>
    [
      data({ kind: "tool", id: `call-${n}`, name: "search", status: "done", args: { page: n } }),
      data({ kind: "text", id: `answer-${n}`, content: word(n).repeat(20) }),
      end,
    ][n % 3],
  charts: (n) =>
    component(n === 0 ? "mount" : "update", {
      data: Array.from({ length: 20 }, (_, day) => ({ day, visits: n + day })),
    }),
  A2UI: (n) =>
    [
      a2ui("createSurface", { catalogId: CATALOG }),
      a2ui("updateComponents", { components: [{ id: "root", component: "Text", text: "Hi" }] }),
    ][n] ?? a2ui("updateDataModel", { path: `/rows/r${n % 50}`, value: { name: word(n), n } }),
};

/** Gives how many lines it wrote. */
function write(path, kind, megabytes) {
  const file = openSync(path, "w");
  let count = 0;
  for (let bytes = 0; bytes < megabytes * 1e6;) {
    const lines = Array.from({ length: 300 }, () => `${JSON.stringify(KINDS[kind](count++))}\n`);
    bytes += writeSync(file, lines.join(""));
  }
  closeSync(file);
  return count;
}

async function agui(...args) {
  const [start, child, output] = [performance.now(), spawn(aguiBin, args), []];
  let peakMb = 0;
  const look = setInterval(() => {
    const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"));
    peakMb = peak ? peak[1] / 1024 : peakMb;
  }, 5);
  child.on("exit", () => clearInterval(look));
  for (const pipe of [child.stdout, child.stderr]) pipe.on("data", (bytes) => output.push(bytes));
  const [status] = await once(child, "close");
  const printed = Buffer.concat(output).toString();
  assert.equal(status, 0, printed.slice(0, 1_000));
  return { printed, seconds: (performance.now() - start) / 1_000, peakMb };
}

export async function run({ reps, peers = Object.keys(KINDS), sizes = [10, 100] }) {
  const folder = mkdtempSync(join(tmpdir(), "agui-bench-"));
  const path = join(folder, "file.agui");
  const checks = peers.flatMap((kind) => sizes.map((size) => ({ command: "check", kind, size })));
  const texts = sizes.map((it) => ({
    command: "text",
    kind: "recording",
    size: it / TEXT_FRACTION,
  }));
  try {
    return await measure([...checks, ...texts], reps, async ({ command, kind, size }) => {
      const frames = write(path, kind, size) - (kind === "recording" ? 1 : 0);
      const flags = command === "check" ? ["check"] : ["replay", "--text", "--slot", SLOT];
      const { printed, ...figures } = await agui(...flags, path);
      if (command === "check")
        assert.match(printed, new RegExp(` is ok: .*\\b${frames} frames\n$`));
      else {
        const wanted = Array.from({ length: frames }, (_, n) => word(n + 1)).join("");
        assert.ok(printed.trim() === wanted.trim(), "the text is not what was written");
      }
      return figures;
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export function compare(rows) {
  const lines = by(
    rows.filter(({ command }) => command === "check"),
    "kind",
  ).flatMap(([kind, sizes]) => {
    const [small, large] = [sizes[0], sizes.at(-1)];
    const work = `\`agui check\`, ${large.size} MB of ${kind}`;
    const isQuick = large.seconds <= large.size / 20;
    const isFlat = large.peakMb <= small.peakMb * 1.25;
    return [
      { work, unit: "s", ours: large.seconds, goal: "5 s for 100 MB", met: isQuick },
      { work, unit: "peak MB", ours: large.peakMb, goal: `as for ${small.size} MB`, met: isFlat },
    ];
  });
  const { size, seconds } = rows.at(-1);
  return [...lines, { work: `\`agui replay --text\`, ${size} MB`, unit: "s", ours: seconds }];
}
