// Content that is large in one way or another. Each shape takes a multiple of its usual size, and
// gives the frames that make it, a batch for each of `paints`, and the text that must then show.

import { a2ui, append, component, edit, end, surface } from "./lib/agui.mjs";
import {
  SLOT,
  form,
  listSurface,
  listText,
  points,
  surfaceMessage,
  valueUpdate,
} from "./workloads.mjs";

/** What 2,000 tokens a second bring in one frame. */
const CHARACTERS_A_FRAME = 130;

const times = (count, make) => Array.from({ length: Math.ceil(count) }, (_, index) => make(index));
const sentence = (n) => `Step ${n} reads the **cache** first, and then asks the server again. `;

/** Text of `count` parts after `head`, which then grows by more parts. */
function text(part, count, paints, { head = "", ...rest } = {}) {
  const first = times(count, part).join("");
  let more = "";
  for (let n = Math.ceil(count); more.length < paints * CHARACTERS_A_FRAME; n++) more += part(n);
  const cut = (at) => Math.round((at * more.length) / paints);
  return {
    frames: [append(SLOT, head + first, rest)],
    batches: times(paints, (at) => [append(SLOT, more.slice(cut(at), cut(at + 1)), rest)]),
    text: first + more,
    follows: true,
  };
}

function transcript(turns, paints) {
  const turn = (n) => [
    append(SLOT, `Question ${n}?`, { id: `q${n}`, format: "text/plain" }),
    append(SLOT, `${sentence(n)}\n\n- One reason\n- Another`, { id: `a${n}` }),
  ];
  const history = times(turns, turn).flat();
  const question = edit(SLOT, "append", form(3).schema, { format: "application/json+schema" });
  const answer = text((n) => sentence(n) + (n % 4 ? "" : "\n\n"), 1, paints, { id: "last" });
  return {
    ...answer,
    frames: [question, ...history, end, ...answer.frames],
    text: history.map((frame) => frame.payload.content).join("") + answer.text,
  };
}

function slots(count, paints) {
  const others = times(count - 1, (n) => `chat:other:${n}`);
  const answer = text((n) => `${sentence(n)}\n\n`, 1, paints);
  return {
    ...answer,
    slots: [...others, SLOT],
    frames: [...others.map((slot, n) => append(slot, sentence(n))), ...answer.frames],
    text: others.map((_, n) => sentence(n)).join("") + answer.text,
  };
}

const longSurface = (rows, paints) => ({
  frames: surface(listSurface(rows)),
  batches: times(paints, (n) => [a2ui(valueUpdate(n))]),
  text: listText(rows, paints),
});

function deepSurface(depth, paints) {
  const level = (n) => [
    { id: n ? `level${n}` : "root", component: "Column", children: [`name${n}`, `level${n + 1}`] },
    { id: `name${n}`, component: "Text", text: `Level ${n}` },
  ];
  const leaf = { id: `level${Math.ceil(depth)}`, component: "Text", text: { path: "/value" } };
  const components = [...times(depth, level).flat(), leaf];
  const set = (n) => a2ui(surfaceMessage("updateDataModel", { path: "/value", value: `Is ${n}` }));
  return {
    frames: [a2ui(listSurface(0)[0]), a2ui(surfaceMessage("updateComponents", { components }))],
    batches: times(paints, (n) => [set(n)]),
    text: `${times(depth, (n) => `Level ${n}`).join("")} Is ${paints - 1}`,
  };
}

function retitled(type, prop, rows, paints) {
  return {
    frames: [component("mount", type, { [prop]: points(Math.ceil(rows)), title: "Orders" })],
    batches: times(paints, (n) => [component("update", type, { title: `Orders at ${n}` })]),
    text: `Orders at ${paints - 1}`,
  };
}

const chinese = (n) =>
  `第${n}季度华东地区的**销售额**增长了，库存充足，退货率低于去年同期。${n % 3 ? "" : "\n\n"}`;
const code = (n) => `const total${n} = await orders.sum("amount", ${n});\n`;
const row = (n) => `| Order ${n} | **${(n * 37) % 1000}** | in stock |\n`;
const formula = (n) => `Step ${n} takes x | y from [0, 1), and then asks the server again. `;
const TABLE = "| Order | Count | State |\n|---|--:|---|\n";

/** By name, `(multiple, paints) => { frames, batches, text, slots?, follows? }`. */
export const SHAPES = {
  "Chinese Markdown of 100 KB": (by, paints) => text(chinese, 1_000 * by, paints),
  "A code block of 5,000 lines": (by, paints) =>
    text(code, 5_000 * by, paints, { head: "```js\n" }),
  "A Markdown table of 2,000 rows": (by, paints) => text(row, 2_000 * by, paints, { head: TABLE }),
  "A paragraph of 100 KB": (by, paints) => text(sentence, 1_500 * by, paints),
  "A paragraph of 100 KB, full of pipes and open brackets": (by, paints) =>
    text(formula, 1_500 * by, paints),
  "A line of plain text of 100 KB": (by, paints) =>
    text(sentence, 1_500 * by, paints, { format: "text/plain" }),
  "A transcript of 1,000 turns": (by, paints) => transcript(1_000 * by, paints),
  "One of 200 slots": (by, paints) => slots(200 * by, paints),
  "One value in a surface of 1,000 rows": (by, paints) => longSurface(1_000 * by, paints),
  "One value in a surface 4 levels deep": (by, paints) => deepSurface(4 * by, paints),
  "The title of a table of 10,000 rows": (by, paints) =>
    retitled("data-table", "rows", 10_000 * by, paints),
  "The title of a chart of 10,000 points": (by, paints) =>
    retitled("line-chart", "data", 10_000 * by, paints),
};
