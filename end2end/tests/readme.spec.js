import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { examples } from "../support/docs.js";
import { expect, test } from "../support/fixtures.js";
import { aguiBin } from "../support/locations.js";
import { freePorts } from "../support/ports.js";

test("the README's lines stream a chunk into a plain page on another origin", async ({
  page,
  problems,
}, testInfo) => {
  const [gateway, site] = await freePorts(2);
  const script = examples("README.md", "bash")[0].replace(/8787|8000/g, (port) =>
    port === "8787" ? gateway : site,
  );
  const cwd = testInfo.outputPath("demo");
  mkdirSync(cwd);
  const env = { ...process.env, PATH: dirname(aguiBin) + delimiter + process.env.PATH };
  const shell = spawn("bash", ["-ec", script], { cwd, env, detached: true, stdio: "ignore" });
  try {
    expect(await once(shell, "exit")).toEqual([0, null]);
    const url = `http://127.0.0.1:${site}/`;
    await expect.poll(() => fetch(url).then(({ ok }) => ok, String)).toBe(true);
    problems.expect(/favicon/);
    await page.goto(url);
    await expect(page.locator("agui-slot")).toHaveText("Hello, 世界");
    await expect(page.locator("agui-slot strong")).toHaveText("Hello");
  } finally {
    await page.close();
    process.kill(-shell.pid, "SIGKILL");
  }
});
