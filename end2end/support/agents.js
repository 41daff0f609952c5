// The example agents, which run on their real SDKs. `cargo xtask test` installs those.

import { spawn } from "node:child_process";
import { delimiter, join } from "node:path";
import { root } from "./locations.js";
import { Program } from "./program.js";

const examples = join(root, "examples/agents");
const python = process.env.AGUI_PYTHON ?? join(root, "target/venv/bin/python");
const pythonEnv = {
  PYTHONPATH: [examples, join(root, "packages/python/src")].join(delimiter),
  PYTHONDONTWRITEBYTECODE: "1",
  PYTHONUTF8: "1",
};

/** A Python agent that serves HTTP. */
export const asgiAgent = (module, env) =>
  new Program((address) => ({
    file: python,
    args: [join(root, "end2end/support/serve_asgi.py"), `${module}:app`, address],
    env: { ...pythonEnv, ...env },
  }));

export const nodeAgent = (file) =>
  new Program((address) => ({
    file: process.execPath,
    args: [join(examples, file)],
    env: { PORT: address.split(":")[1] },
  }));

/** Starts a Python agent that pushes to one stream, and gives its `log` and its `stop`. */
export function pushingAgent(file, stream) {
  const env = { ...process.env, ...pythonEnv, AGUI_TOKEN: stream.gateway.secret };
  const child = spawn(python, [join(examples, file), stream.gateway.url, stream.id], { env });
  const agent = { log: "", stop: () => child.kill("SIGKILL") };
  for (const output of [child.stdout, child.stderr]) {
    output.setEncoding("utf8").on("data", (text) => (agent.log += text));
  }
  return agent;
}
