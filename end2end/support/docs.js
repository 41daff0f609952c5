import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./locations.js";

/** The fenced blocks of one language in a page of the manual. */
export function examples(page, language) {
  const blocks = readFileSync(join(root, page), "utf8").matchAll(/^```(\w+)\n(.*?)^```$/gms);
  return [...blocks].filter(([, tag]) => tag === language).map(([, , code]) => code);
}
