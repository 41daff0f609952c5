// Runs the example. `cargo xtask example` builds the product first, and says where it is.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Example } from "./example.js";

const first = Number(process.env.PORT ?? 7100);
const example = await Example.listen({ portal: first, risk: first + 1, review: first + 2 });
const address = `127.0.0.1:${first + 3}`;
const data = mkdtempSync(join(tmpdir(), "agui-example-"));
const secret = randomUUID();

const product = spawn(process.env.AGUI_SERVER_BIN, example.gatewayArguments, {
  env: { ...process.env, LEPTOS_SITE_ADDR: address, AGUI_DATA: data, AGUI_TOKEN: secret },
  stdio: ["ignore", "pipe", "inherit"],
});
product.on("exit", (code) => {
  rmSync(data, { recursive: true });
  process.exit(code ?? 0);
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => product.kill());

await once(product.stdout, "data");
example.useProduct(`http://${address}`, secret);
console.log(`listening on ${example.origins.portal} (the portal); Ctrl-C stops`);
