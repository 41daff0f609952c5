// The package's entry. In a browser, importing it loads the runtime. On a server it does nothing.

import { beside, load } from "../../../crates/agui-elements/js/loader/load.js";
import { createRegistry, openRegistry } from "../../../crates/agui-elements/js/registry.js";

const isBrowser = typeof document !== "undefined";
const registry = isBrowser ? openRegistry() : createRegistry();

export const { agui } = registry;

if (isBrowser) {
  const script = /** @type {HTMLScriptElement | null} */ (document.currentScript);
  const publicPath = window.__INJECTED_PUBLIC_PATH_BY_QIANKUN__ || script?.src || document.baseURI;
  // Bundlers know a `new URL` of this very form, and take the file along.
  load(registry, () =>
    import.meta.url
      ? [
          new URL("./__AGUI_GLUE__", import.meta.url),
          new URL("./__AGUI_WASM__", import.meta.url),
          new URL("./__AGUI_COMPONENTS__", import.meta.url),
        ]
      : beside(publicPath)(),
  );
}
