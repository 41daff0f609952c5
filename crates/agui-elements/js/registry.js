// The page's one registry, and `window.agui` on top of it. Both work before the runtime has loaded.
// They may be made in a micro-frontend's sandbox, so they keep no timer and no listener on `window`.

/** @import { Agui, FederatedSlot, Handle, Options, Registry } from "@agui/elements" */

/** Bundles can share a page if their versions agree up to here. */
const VERSION = "0.1";
const TARGETS = "an element, a selector or a render function";

/** Gives the page's registry, and makes it if this bundle is the first. */
export function openRegistry() {
  // In a sandbox, `window` is a stand-in that other apps cannot see.
  const page = /** @type {Window} */ (document.defaultView);
  if (!page.__AGUI_REGISTRY__) {
    page.__AGUI_REGISTRY__ = createRegistry();
    page.agui = page.__AGUI_REGISTRY__.agui;
  }
  const { version } = page.__AGUI_REGISTRY__;
  if (version !== VERSION) {
    throw new Error(
      `agui ${VERSION} cannot share a page with agui ${version}; give all its apps one version`,
    );
  }
  return page.__AGUI_REGISTRY__;
}

export function createRegistry() {
  const registry = /** @type {Registry} */ ({ version: VERSION, slots: new Set() });
  registry.agui = {
    ready: new Promise((resolve, reject) => {
      registry.provide = (runtime) => ((registry.runtime = runtime), resolve());
      registry.fail = reject;
    }),
    connect: (options) => createHandle(registry, "connect", options),
    join: (stream) => createHandle(registry, "join", { stream }),
    inspect: (url) => registry.agui.ready.then(() => registry.runtime?.inspect(url, true)),
    registerSlot(name, target, options) {
      const part = typeof target === "function" ? { render: target } : { element: target };
      ensure(target, `registerSlot: give "${name}" ${TARGETS}`);
      return addSlot(registry, { name, stream: options?.stream, ...part });
    },
    registerFederatedSlot(slot) {
      ensure(slot?.host, "registerFederatedSlot: `host` must be the name of an app");
      const rival = [...registry.slots].find(
        ({ name, stream, host }) =>
          name === slot.name && stream === slot.stream && host && host !== slot.host,
      );
      ensure(
        !rival,
        `registerFederatedSlot: "${slot.name}" is routed to the app "${rival?.host}"; ` +
          `undo that before you route it to "${slot.host}"`,
      );
      return addSlot(registry, { ...slot });
    },
    registerComponent(name, component) {
      let undo = registry.runtime?.registerComponent(name, component);
      const register = () => (undo ??= registry.runtime?.registerComponent(name, component));
      registry.agui.ready.then(register, Boolean);
      // Undone before the runtime has loaded, it is never registered.
      return () => (undo ??= () => {})();
    },
  };
  return registry;
}

/**
 * @param {Registry} registry
 * @param {"connect" | "join"} way
 * @param {Partial<Options>} options
 */
function createHandle(registry, way, options) {
  /** @type {Handle & Record<string, any>} */
  const handle = /** @type {any} */ (new EventTarget());
  Object.assign(handle, { state: "connecting", runs: {} });
  const abandon = way === "connect" && !registry.runtime ? registry.prepare?.(options) : undefined;
  // The runtime puts its own methods in the place of these.
  const attached = (registry.runtime ? Promise.resolve() : registry.agui.ready).then(() =>
    registry.runtime?.[way](handle, options),
  );
  for (const name of ["prompt", "stop", "send"]) {
    handle[name] = (/** @type {unknown[]} */ ...args) => attached.then(() => handle[name](...args));
  }
  handle.close = () => {
    abandon?.();
    attached.then(() => handle.close(), Boolean);
  };
  attached.catch((error) => {
    handle.state = "failed";
    handle.dispatchEvent(new CustomEvent("agui-state", { detail: { state: "failed" } }));
    // If the runtime is missing, `ready` has said so.
    if (registry.runtime) reportError(error);
  });
  return handle;
}

/**
 * @param {Registry} registry
 * @param {Omit<FederatedSlot, "host">} slot
 */
function addSlot(registry, slot) {
  const { name, stream, element } = slot;
  ensure(typeof name === "string", "registerSlot: a slot's name is a string, as `a:b:c`");
  /** @type {Element | undefined} */
  let marked;
  if (typeof element === "string") {
    // A selector that is not valid throws here, and not at each change to the page.
    document.documentElement.matches(element);
  } else if (element) {
    ensure(element.setAttribute, `registerSlot: give "${name}" ${TARGETS}`);
    const shown = element.getAttribute("agui-slot") ?? name;
    ensure(shown === name, `registerSlot: the element for "${name}" shows "${shown}" already`);
    if (!element.hasAttribute("agui-slot")) marked = element;
    marked?.setAttribute("agui-slot", name);
    if (stream) marked?.setAttribute("stream", stream);
  }
  registry.slots.add(slot);
  registry.runtime?.refresh();
  return () => {
    if (!registry.slots.delete(slot)) return;
    marked?.removeAttribute("agui-slot");
    if (stream) marked?.removeAttribute("stream");
    registry.runtime?.refresh();
  };
}

/**
 * @param {unknown} condition
 * @param {string} problem
 */
function ensure(condition, problem) {
  if (!condition) throw new Error(`agui.${problem}`);
}
