// What tests of A2UI surfaces share.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { data } from "./fixtures.js";
import { root } from "./locations.js";

export const SLOT = "chat:card:main";

export const a2ui = (message, slot = SLOT) => data({ kind: "a2ui", message, slot });

/** A frame with a v1.0 message about the surface `s`. */
export const say = (kind, body) => a2ui({ version: "1.0", [kind]: { surfaceId: "s", ...body } });

export const define = (...components) => say("updateComponents", { components });
export const write = (path, value) => say("updateDataModel", { path, value });
export const bound = (path) => ({ "@path": path });
export const text = (id, text) => ({ id, component: "Text", text });

/** Creates a surface whose root is a column of `shown`. `others` are the parts of those. */
export function surface(shown, { others = [], ...rest } = {}) {
  const root = { id: "root", component: "Column", children: shown.map(({ id }) => id) };
  return say("createSurface", { components: [root, ...shown, ...others], ...rest });
}

/** The examples of the basic catalog that come with A2UI's own implementation. */
export function basicExamples(version) {
  const source = join(root, "node_modules/@a2ui/web_core/src", version);
  const folder = join(source, "schemas/catalogs/basic/examples");
  return readdirSync(folder).map((file) => ({
    slot: `chat:example:${file}`,
    ...JSON.parse(readFileSync(join(folder, file))),
  }));
}
