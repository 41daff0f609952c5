// Fetches the inspector from the gateway when a developer asks for it, and not before.

/** @import { Runtime } from "@agui/elements" */

const ASKED = "agui-inspect";

/**
 * @param {Runtime} runtime
 * @param {{ overlay?(isOpen?: boolean): Promise<void> }} tap
 */
export function offerInspector(runtime, tap) {
  const { connect } = runtime;
  /** @type {string | undefined} */
  let gateway;
  /** @type {(url?: string, isOpen?: boolean) => Promise<void>} */
  const show = async (url = gateway ?? "/agui", isOpen) => {
    const { href } = new URL(`${url.replace(/\/$/, "")}/inspector.js`, document.baseURI);
    await import(/* webpackIgnore: true */ /* @vite-ignore */ href).catch(() => {
      throw new Error(`agui: no inspector at ${href}; start the gateway with --inspect`);
    });
    await tap.overlay?.(isOpen);
  };
  Object.assign(runtime, { tap, inspect: show });
  runtime.connect = (handle, options) => {
    connect(handle, options);
    if (!gateway && isAsked()) show(options.url, true).catch(console.warn);
    gateway ??= options.url;
  };
  /** @param {KeyboardEvent} key */
  const toggle = (key) =>
    key.ctrlKey && key.shiftKey && key.code === "Period" && show().catch(console.warn);
  document.addEventListener("keydown", toggle, true);
}

function isAsked() {
  try {
    return location.search.includes(ASKED) || ASKED in sessionStorage;
  } catch {
    return false;
  }
}
