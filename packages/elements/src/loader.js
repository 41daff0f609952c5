// Defines `window.agui` at once, and loads the runtime that stands beside this script.

/**
 * @typedef {object} Options
 * @property {string} url The gateway's URL or path, which ends in `/agui`.
 * @property {string} stream The stream's id.
 * @property {string | (() => string | Promise<string>)} [token] Without one, the cookie is used.
 * @property {string} [proof] Goes with the cookie, where a proxy hides the public host.
 * @property {"websocket" | "sse"} [transport] By default WebSocket, and SSE if that fails.
 * @property {number} [maxChunkRate] The most deliveries a second; 60 by default.
 */

(() => {
  // In a micro-frontend's sandbox, `window` is a stand-in that other apps cannot see.
  const page = /** @type {Window & { agui?: object }} */ (document.defaultView);
  if (page.agui) return;

  const script = /** @type {HTMLScriptElement | null} */ (document.currentScript);
  const beside = (/** @type {string} */ name) =>
    new URL(name, script?.src || document.baseURI).href;
  const wasm = fetch(beside("__AGUI_WASM__"));

  const runtime = import(beside("__AGUI_GLUE__")).then(async (glue) => {
    await glue.default({ module_or_path: wasm });
    glue.install();
    return glue;
  });

  page.agui = {
    /**
     * @param {string} name
     * @param {object} renderer
     */
    registerComponent(name, renderer) {
      const undo = runtime.then((glue) => glue.registerComponent(name, renderer));
      return () => void undo.then((undo) => undo());
    },
    /** @param {Options} options */
    connect(options) {
      /** @type {EventTarget & Record<string, any>} */
      const handle = Object.assign(new EventTarget(), { state: "connecting", runs: {} });
      // The runtime puts its own methods in the place of these.
      const ready = runtime.then((glue) => glue.connect(options, handle));
      for (const name of ["prompt", "stop", "send", "close"]) {
        handle[name] = (/** @type {unknown[]} */ ...args) =>
          ready.then(() => handle[name](...args));
      }
      ready.catch((error) => {
        handle.state = "failed";
        handle.dispatchEvent(new CustomEvent("agui-state", { detail: { state: "failed" } }));
        reportError(error);
      });
      return handle;
    },
  };
})();
