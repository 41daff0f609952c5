// The risk agent. It uses no model: it scores a few made-up suppliers by a fixed rule.

import { setTimeout as sleep } from "node:timers/promises";

const NOTICE = "risk:notice:main";
const FORM = "risk:form:review";
const DECISION = "risk:decision:main";
const PACE_MS = 25;

/** `late` and `share` are percentages: of its deliveries, and of all that we buy. */
const SUPPLIERS = [
  { name: "Harbor Metals", alias: "海港金属", late: 31, share: 18 },
  { name: "Juniper Textiles", alias: "杜松纺织", late: 14, share: 9 },
  { name: "Lumen Optics", alias: "流明光学", late: 3, share: 6 },
];
const RULE = "The score is twice the share of late deliveries, plus the share of our purchases.";

const data = (payload) => ({ type: "data", payload });
const edit = (slot, op, content, rest) =>
  data({ kind: "slot", slot, op, content, format: "text/markdown", ...rest });
const mount = (componentType, props, onActions) =>
  data({
    kind: "agui",
    action: "mount",
    componentId: componentType,
    componentType,
    props,
    options: { slot: NOTICE, onActions },
  });

/** Answers the users of one stream, until `request.signal` aborts. */
export async function runAgent(stream, request) {
  const push = async (query, ...frames) => {
    const body = frames.map((frame) => JSON.stringify(frame)).join("\n");
    const url = `${stream}/frames?${new URLSearchParams({ agent: "risk", ...query })}`;
    const response = await fetch(url, { ...request, method: "POST", body });
    const answer = await response.json();
    // A newer search ends this run, and its frames are refused from then on.
    if (!response.ok && answer.code !== "run-ended") throw new Error(answer.message);
    return response.ok;
  };
  for await (const event of events(await fetch(`${stream}/events`, request))) {
    if (event.type === "prompt" && event.agent === "risk") {
      for (const frames of assess(event.text)) {
        if (!(await push({ run: event.run }, ...frames))) break;
        await sleep(PACE_MS);
      }
    } else if (event.name === "explain") {
      await push({}, edit(NOTICE, "replace", RULE, { id: "rule" }));
    } else if (event.name === "submit" && event.slot === FORM) {
      const { decision, reason } = event.data;
      await push({}, edit(DECISION, "replace", `${decision}: ${reason}`, { format: "text/plain" }));
    }
  }
}

/** Yields the batches of frames that answer a search. */
function* assess(search) {
  yield [NOTICE, FORM, DECISION].map((slot) => edit(slot, "delete"));
  const wanted = search.trim().toLowerCase();
  const found = SUPPLIERS.find((it) => `${it.name} ${it.alias}`.toLowerCase().includes(wanted));
  if (!found) {
    const names = SUPPLIERS.map(({ name }) => `**${name}**`).join(", ");
    yield [edit(NOTICE, "append", `No supplier has that name. Try ${names}.`), { type: "end" }];
    return;
  }
  const { name, late, share } = found;
  const score = 2 * late + share;
  const [level, priority] =
    score >= 60 ? ["High", "urgent"] : score >= 30 ? ["Medium", "high"] : ["Low", "low"];
  yield [
    mount("notice", { title: `${level} risk: ${name}`, category: "Risk", priority }),
    mount("risk-gauge", { score }, ["explain"]),
  ];
  const text = `**${late}%** of its deliveries were late last quarter, and it supplies **${share}%** of all that we buy.`;
  for (const word of text.split(/(?<= )/)) yield [edit(NOTICE, "append", word)];
  const schema = {
    type: "object",
    title: `Review ${name}`,
    properties: {
      decision: { title: "Decision", enum: ["Keep", "Watch", "Replace"], default: "Watch" },
      reason: { title: "Reason", type: "string", minLength: 3 },
    },
    required: ["decision", "reason"],
  };
  yield [edit(FORM, "replace", schema, { format: "application/json+schema" }), { type: "end" }];
}

async function* events(response) {
  let unread = "";
  for await (const piece of response.body.pipeThrough(new TextDecoderStream())) {
    const lines = (unread + piece).split("\n");
    unread = lines.pop();
    yield* lines.filter((it) => it.startsWith("data:")).map((it) => JSON.parse(it.slice(5)));
  }
}
