// Runs each `console` block of the manual against a fresh stream of `agui serve`.

import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect } from "@playwright/test";
import { aguiBin, root } from "../support/locations.js";
import { test } from "../support/plain.js";

/** A command goes on in indented lines. What it prints follows, and `…` stands for any text. */
const STEP = /^\$ (.*\n(?: .*\n)*)((?:(?!\$ ).*\n)*)/gm;

const tidy = (output) => output.replace(/\s+/g, " ").trim();
const pattern = (output) =>
  new RegExp(`^${tidy(output).split("…").map(RegExp.escape).join(".*")}$`);

for (const page of readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"))) {
  const text = readFileSync(join(root, "docs", page), "utf8");
  for (const [index, [, block]] of [...text.matchAll(/^```console\n([^]*?)^```/gm)].entries()) {
    test(`example ${index + 1} of docs/${page} prints what it says`, async ({ gateway }) => {
      const stream = await gateway.createStream();
      const env = {
        ...process.env,
        PATH: dirname(aguiBin) + delimiter + process.env.PATH,
        AGUI: gateway.url,
        AGUI_TOKEN: gateway.secret,
        STREAM: stream.id,
        VIEWER_TOKEN: stream.token,
      };
      const steps = [...block.matchAll(STEP)];
      expect(steps.length).toBeGreaterThan(0);
      for (const [, command, output] of steps) {
        const options = { env, cwd: test.info().outputPath(), encoding: "utf8", timeout: 30_000 };
        const printed = execFileSync("bash", ["-c", command], options);
        expect(tidy(printed), command).toMatch(pattern(output));
      }
    });
  }
}
