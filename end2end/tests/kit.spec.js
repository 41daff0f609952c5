// The Playwright kit, as its users get it from the npm package.

import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { examples } from "../support/docs.js";
import { append, data, end, expect, test } from "../support/fixtures.js";
import { root } from "../support/locations.js";

test.use({ productEnv: { ANALYST_PACE: "20" } });

test("the manual's test passes against the template", async ({ product, launchOptions }, info) => {
  test.slow();
  const config = { use: { baseURL: product.origin, launchOptions }, expect: { timeout: 30_000 } };
  const options = JSON.stringify({ ...config, timeout: 120_000, outputDir: "output" });
  writeFileSync(info.outputPath("playwright.config.js"), `export default ${options}`);
  writeFileSync(info.outputPath("manual.spec.js"), examples("docs/testing.md", "js")[0]);

  const args = [join(root, "node_modules/@playwright/test/cli.js"), "test"];
  const run = promisify(execFile)(process.execPath, args, { cwd: info.outputPath() });
  expect((await run.catch((failure) => failure)).stdout).toContain("1 passed");
});

test("a slot is found in each kind of element", async ({ agui, show, stream }) => {
  await show(`<agui-slot name="a:b:c"></agui-slot><agui-element slot-name="a:b:c"></agui-element>
    <agui-form slot="a:b:c"></agui-form><div agui-slot="a:b:c"></div>
    <agui-slot name='a:b:"$&amp;'></agui-slot>`);
  await stream.push(append("a:b:c", "Hi"), append('a:b:"$&', "Odd"));
  await expect(agui.slot("a:b:c")).toHaveText(["Hi", "Hi", "Hi", "Hi"]);
  await expect(agui.slot('a:b:"$&')).toHaveText("Odd");
});

for (const transport of ["websocket", "sse"]) {
  test(`it waits for the new run, and records with the page's token, over ${transport}`, async ({
    agui,
    show,
    stream,
  }) => {
    await show('<agui-slot name="chat:transcript:main"></agui-slot>', { connect: { transport } });
    const answer = async (prompts, ...frames) => {
      await stream.events(prompts);
      await stream.push(...frames);
    };
    const say = data({ kind: "text", content: "Rain" });
    expect((await Promise.all([agui.ask("One"), answer(1, say, end)]))[0]).toBe("completed");
    expect((await Promise.all([agui.ask("Two"), answer(2, { type: "error" })]))[0]).toBe("failed");
    expect(await agui.run()).toBe("failed");

    await agui.play(await agui.record());
    await expect(agui.slot("chat:transcript:main")).toHaveText(
      /One\s*Rain\s*Two\s*The answer failed/,
    );
  });
}
