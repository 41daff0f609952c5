// Ten minutes of conversations that come and go, on both stores at once, watching the memory.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { post } from "../../end2end/support/reader.js";
import { STORES, createStream, many, push, watchMarks, withNodes } from "../lib/nodes.mjs";
import { residentKB } from "../lib/process.mjs";
import { markdownTable, number } from "../lib/report.mjs";

const [USERS, LASTING, TOKENS, SAMPLES] = [100, 10, 20, 10];

/** `--sizes` gives the minutes. */
export const run = ({ sizes: [minutes] = [10] }) =>
  Promise.all(STORES.map((store) => withNodes(store, (nodes) => soak(store, nodes, minutes))));

export function tabulate(results) {
  const rows = results.flatMap(({ store, conversations, samples }) =>
    Object.keys(samples[0]).map((name) => [
      `${store}, ${number(conversations)} conversations: ${name}`,
      ...samples.map((sample) => number(sample[name])),
    ]),
  );
  const tenths = Array.from({ length: SAMPLES }, (_, index) => `${index + 1}/${SAMPLES}:`);
  return markdownTable(["Resident MB", ...tenths], rows);
}

async function soak(store, { writer, reader, redis }, minutes) {
  const programs = Object.entries(redis ? { writer, reader, redis } : { node: writer });
  const outcome = { store, conversations: 0, samples: [] };
  const isOn = () => outcome.samples.length < SAMPLES;

  /** Every other one is deleted, and the rest must leave memory by themselves. */
  async function converse() {
    const stream = await createStream(writer);
    let heard = 0;
    const socket = await watchMarks(reader, stream, (mark) => (heard += mark === heard));
    const prompt = { stream: stream.id, type: "prompt", text: "销售?", key: "first" };
    await post(`${reader.url}/input`, stream.viewerToken, prompt);
    for (let count = 0; count < TOKENS; count++) {
      await push(count % 2 ? writer : reader, stream, `<${count}>`);
      await sleep(200);
    }
    await post(`${reader.url}/streams/${stream.id}/frames`, reader.secret, { type: "end" });
    for (let tries = 0; heard < TOKENS && tries < 100; tries++) await sleep(100);
    assert.equal(heard, TOKENS);
    socket.resetAndDestroy();
    if (outcome.conversations++ % 2) {
      await reader.request(`/streams/${stream.id}`, { method: "DELETE" });
    }
  }
  /** A dashboard: its history grows, and its state does not. */
  async function last() {
    const stream = await createStream(writer);
    const socket = await watchMarks(reader, stream, () => {});
    for (let round = 0; isOn(); round++) {
      await push(writer, stream, `<${round}>${"销".repeat(1_000)}`, "replace");
      await sleep(100);
    }
    socket.resetAndDestroy();
  }
  async function sample() {
    while (isOn()) {
      await sleep((minutes * 60_000) / SAMPLES);
      const megabytes = ([name, { pid }]) => [name, residentKB(pid) / 1000];
      outcome.samples.push(Object.fromEntries(programs.map(megabytes)));
      console.error(store, JSON.stringify(outcome.samples.at(-1)));
    }
  }
  const user = async () => {
    while (isOn()) await converse();
  };
  await Promise.all([sample(), many(LASTING, last), many(USERS, user)]);
  return outcome;
}
