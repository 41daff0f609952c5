// `inspector.js`: the module that the runtime imports when a developer asks for the inspector.

import { openOverlay } from "./overlay.js";

/** @import { Registry } from "@agui/elements" */
/** @import { Tap } from "./types.js" */

/** The runtime looks for it when the page connects, so the overlay is back after a reload. */
const REMEMBERED = "agui-inspect";

const registry = /** @type {Registry} */ (window.__AGUI_REGISTRY__);
const tap = /** @type {Tap} */ (registry.runtime?.tap);
const beside = (/** @type {string} */ name) => new URL(name, import.meta.url).href;
const loaded = import(beside("__AGUI_GLUE__")).then(async (glue) => {
  await glue.default({ module_or_path: beside("__AGUI_WASM__") });
  return glue.Inspector;
});
/** @type {(() => void) | undefined} */
let closeOverlay;

/** @param {boolean} [isWanted] By default, the opposite of what is. */
async function show(isWanted) {
  const Inspector = await loaded;
  if ((isWanted ?? !closeOverlay) === Boolean(closeOverlay)) return;
  closeOverlay = closeOverlay
    ? void closeOverlay()
    : openOverlay(registry, tap, Inspector.open(), Inspector.style(), () => show(false));
  try {
    if (closeOverlay) sessionStorage.setItem(REMEMBERED, "on");
    else sessionStorage.removeItem(REMEMBERED);
  } catch {
    // Where storage is forbidden, it lasts as long as the page.
  }
}

tap.overlay ??= show;
