// `runtime.js`: the module that `__AGUI_RUNTIME__` names. Importing it installs the runtime.

const beside = (/** @type {string} */ name) => new URL(name, import.meta.url).href;
const wasm = fetch(beside("__AGUI_WASM__"));
const glue = await import(beside("__AGUI_GLUE__"));
await glue.default({ module_or_path: wasm });
glue.install(beside("__AGUI_COMPONENTS__"));
