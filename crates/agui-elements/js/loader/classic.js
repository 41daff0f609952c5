// `elements.js`: defines `window.agui` at once, and loads the runtime that stands beside it.

import { openRegistry } from "../registry.js";
import { beside, load } from "./load.js";

const script = /** @type {HTMLScriptElement | null} */ (document.currentScript);
// qiankun runs a script as text, with no element, but names its address for stack traces.
const address =
  script?.src ||
  /https?:\/\/[^\s()]+\/elements\.js/.exec(String(new Error().stack))?.[0] ||
  window.__INJECTED_PUBLIC_PATH_BY_QIANKUN__ ||
  document.baseURI;

const registry = openRegistry();
load(registry, beside(address));
if (script?.dataset?.connect) registry.agui.connect(JSON.parse(script.dataset.connect));
