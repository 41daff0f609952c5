// Where the programs under test are. `cargo xtask test` sets these variables.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const { env } = process;

export const root = join(import.meta.dirname, "../..");
export const aguiBin = env.AGUI_BIN ?? join(root, "target/debug/agui");
export const serverBin = env.AGUI_SERVER_BIN ?? join(root, "target/debug/server");
export const siteRoot = env.LEPTOS_SITE_ROOT ?? join(root, "target/site");
export const chromium = env.CHROMIUM ?? onPath("chromium");
export const firefox = env.FIREFOX ?? onPath("firefox-esr") ?? onPath("firefox");
export const nginx = env.AGUI_NGINX ?? onPath("nginx") ?? "/usr/sbin/nginx";
export const redis = env.AGUI_TEST_REDIS ?? onPath("redis-server") ?? "valkey-server";

function onPath(name) {
  return env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
}
