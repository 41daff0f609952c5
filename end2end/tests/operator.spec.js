// The `agui` command as an operator meets it: settings, logs, metrics, SIGTERM and `streams`.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { append, expect, test } from "../support/fixtures.js";
import { Gateway } from "../support/gateway.js";
import { aguiBin, root } from "../support/locations.js";
import { Redis } from "../support/redis.js";

const SLOT = "demo:answer:main";

function run(args, env, options) {
  env = { ...process.env, AGUI_TOKEN: "secret", ...env };
  return spawnSync(aguiBin, args, { env, encoding: "utf8", timeout: 30_000, ...options });
}

for (const [args, env, named] of [
  [["--grace", "soon"], {}, "--grace"],
  [[], { AGUI_RETENTION: "30 parsecs" }, "AGUI_RETENTION"],
  [[], { AGUI_LOG: "loud" }, "AGUI_LOG"],
  [[], { AGUI_NODE_LEASE: "0s" }, "AGUI_NODE_LEASE"],
  [[], { AGUI_LIMITS: "slot=5" }, "AGUI_LIMITS"],
  [[], { AGUI_REDIS: "http://agui:hunter2@127.0.0.1" }, "AGUI_REDIS"],
  [[], { AGUI_REDSI: "redis://127.0.0.1" }, "AGUI_REDSI is not a setting; did you mean AGUI_REDIS"],
  [[], { AGUI_REDIS_URL: "redis://127.0.0.1" }, "did you mean AGUI_REDIS"],
  [["--redis", "rediss://127.0.0.1", "--redis-ca", "none.pem"], {}, "--redis-ca none.pem"],
]) {
  test(`${[...args, ...Object.keys(env)].join(" ")} stops the start by name`, ({}, testInfo) => {
    const place = ["--listen", "127.0.0.1:0", "--data", testInfo.outputPath("data")];
    const { status, stderr } = run(["serve", ...place, ...args], env);
    expect(status).toBeGreaterThan(0);
    expect(stderr).toContain(named);
    expect(stderr).not.toContain("hunter2");
  });
}

test.describe(() => {
  const args = ["--metrics", "127.0.0.1:0", "--log", "debug", "--log-json"];
  test.use({ gatewayOptions: { args } });

  test("metrics and JSON logs hold no content, and SIGTERM ends it well", async ({
    gateway,
    stream,
  }) => {
    await stream.push(append(SLOT, "confidential"));
    await expect(stream.push({ type: "confidential" })).rejects.toThrow("400");
    const metrics = await (await fetch(/metrics at (\S+)/.exec(gateway.log)[1])).text();
    expect(metrics).toContain('agui_writes_total{kind="push",outcome="stored"} 1\n');
    const manual = readFileSync(join(root, "docs/deployment.md"), "utf8");
    for (const [, name] of metrics.matchAll(/^# TYPE (\S+)/gm)) expect(manual).toContain(name);
    expect((await fetch(`${gateway.origin}/metrics`)).status).toBe(404);

    await gateway.stop("SIGTERM");
    await expect.poll(() => gateway.log).toContain("drained");
    const lines = gateway.log.split("\n").filter((line) => line.startsWith("{"));
    expect(JSON.parse(lines.at(-1))).toMatchObject({ level: "INFO", interrupted: 0 });
    for (const hidden of ["confidential", gateway.secret, stream.token]) {
      expect(gateway.log + metrics).not.toContain(hidden);
    }
  });
});

test("the manual's command moves a store to Redis, where its tokens still hold", async ({
  gateway,
  stream,
}) => {
  const [doomed, data] = [await gateway.createStream(), ["--data", gateway.data]];
  await stream.push(append(SLOT, "销售 moved"));
  await doomed.push(append(SLOT, "confidential"));
  expect(run(["streams", "list", ...data]).stderr).toContain("another process is using it");
  await gateway.stop();
  expect(run(["streams", "delete", doomed.id, ...data]).status).toBe(0);
  expect(readFileSync(join(gateway.data, "streams.redb")).includes("confidential")).toBe(false);
  expect(run(["streams", "export", "--data", "misspelt"]).stderr).toContain("no store in misspelt");

  const redis = new Redis();
  try {
    await redis.start();
    const manual = readFileSync(join(root, "docs/deployment.md"), "utf8");
    const command = /^agui streams export.*/m.exec(manual)[0].replace(" data ", ' "$DATA" ');
    const PATH = `${dirname(aguiBin)}:${process.env.PATH}`;
    const env = { PATH, AGUI_REDIS: redis.url, DATA: gateway.data };
    const moved = spawnSync("sh", ["-c", command], { env, encoding: "utf8" });
    expect(moved.stdout + moved.stderr).toBe("imported 1 streams; 0 were there already\n");
    expect(run(["streams", "list"], env).stdout).toMatch(new RegExp(`^${stream.id}\t\\S+Z\n$`));

    await new Gateway(["--redis", redis.url]).serve(async (node) => {
      stream.gateway = node;
      await stream.push(append(SLOT, " on"));
      expect(await stream.html(SLOT)).toContain("销售 moved on");
      expect(run(["streams", "delete", stream.id], env).status).toBe(0);
      await expect.poll(() => stream.html(SLOT).catch(String)).toContain("404");
    });
    expect(run(["streams", "delete", stream.id], env).stderr).toContain("has no stream");
  } finally {
    await redis.remove();
  }
});
