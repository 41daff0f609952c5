// Loads the runtime, unless the page has one or another bundle is loading it.

import { preview } from "./preview.js";

/** @import { Registry } from "@agui/elements" */

/**
 * @param {Registry} registry
 * @param {() => URL[]} locate Where this bundle's own files are, in the order of `beside`.
 */
export function load(registry, locate) {
  if (registry.runtime || registry.prepare) return;
  const page = /** @type {Window} */ (document.defaultView);

  // A microtask later, the module that has imported this one has made its settings.
  const loaded = Promise.resolve().then(async () => {
    if (typeof window.__AGUI_RUNTIME__ === "string") return importUrl(window.__AGUI_RUNTIME__);
    const [script, wasm, components] = locate();
    const [glue, response] = await Promise.all([importUrl(script), page.fetch(wasm)]);
    await glue.default({ module_or_path: response });
    glue.install(components);
  });
  loaded.catch((cause) => console.warn(`agui: ${missing(cause)}, or the gateway's is used`));

  registry.prepare = (options) => {
    // Some bundlers leave the files behind, but each gateway serves a runtime too.
    loaded.catch((cause) =>
      importUrl(`${options?.url}/runtime.js`).catch(() =>
        registry.fail(new Error(`agui: ${missing(cause)}`, { cause })),
      ),
    );
    return preview(registry, options);
  };
}

/** @param {string} base */
export const beside = (base) => () =>
  ["__AGUI_GLUE__", "__AGUI_WASM__", "__AGUI_COMPONENTS__"].map((name) => new URL(name, base));

/** @param {string | URL} url */
function importUrl(url) {
  const { href } = new URL(url, document.baseURI);
  return import(/* webpackIgnore: true */ /* @vite-ignore */ href);
}

/** @param {Error} cause */
function missing(cause) {
  return `cannot load the runtime (${cause.message}); set __AGUI_RUNTIME__ to its runtime.js`;
}
