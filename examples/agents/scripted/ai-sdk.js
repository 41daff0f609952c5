// Stands in for a model, so that the example needs no key. `__init__.py` has the same script.

import { setTimeout as sleep } from "node:timers/promises";
import { MockLanguageModelV4 } from "ai/test";

const PAUSE = 20;
const usage = { inputTokens: { total: 0 }, outputTokens: { total: 0 } };

function* reply(prompts, result) {
  const prompt = prompts.at(-1).toLowerCase();
  if (result) yield* ["The tool said: ", result.value ?? "Denied"];
  else if (prompt.includes("weather")) yield { toolName: "get_weather", input: { city: "杭州" } };
  else if (prompt.includes("book")) yield { toolName: "book_room", input: { hotel: "Lakeside" } };
  else if (prompt.includes("count")) for (let n = 1; n < 5000; n++) yield `${n} `;
  else if (prompt.includes("crash")) yield* ["Looking that up", new Error("private stack trace")];
  else yield* ["Pack **li", "ght**. ", `Your first question was: ${prompts[0]}`];
}

async function* parts({ prompt, abortSignal }) {
  const prompts = prompt.filter(({ role }) => role === "user").map((it) => it.content[0].text);
  const result = prompt.at(-1).content.find(({ type }) => type === "tool-result")?.output;
  let unified = "stop";
  yield { type: "text-start", id: "t" };
  for (const piece of reply(prompts, result)) {
    if (piece instanceof Error) return yield { type: "error", error: piece };
    if (piece.toolName) {
      const [toolCallId, input] = [crypto.randomUUID(), JSON.stringify(piece.input)];
      yield { type: "tool-call", toolCallId, toolName: piece.toolName, input };
      unified = "tool-calls";
    } else yield { type: "text-delta", id: "t", delta: piece };
    await sleep(PAUSE);
    if (abortSignal.aborted) return console.log("the count has ended");
  }
  yield { type: "text-end", id: "t" };
  yield { type: "finish", finishReason: { unified }, usage };
}

export const model = new MockLanguageModelV4({
  doStream: async (call) => ({ stream: ReadableStream.from(parts(call)) }),
});
