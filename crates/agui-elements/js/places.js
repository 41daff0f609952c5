// Finds the elements that ask for a slot, and reads which one they ask for.

/** @import { Registry } from "@agui/elements" */

/** @type {Record<string, string[]>} Each tag, and the attributes that may name its slot. */
const TAGS = {
  "agui-element": ["slot-name", "slot"],
  "agui-form": ["slot-name", "slot"],
  "agui-slot": ["name"],
};
/** The roots of apps: those marked by hand, and qiankun's. */
const APPS = "[data-agui-app], [id^=__qiankun_microapp_wrapper_for_]";

/**
 * The slot that an element asks for. It `isRouted` if that slot belongs to another app.
 *
 * @param {Registry} registry
 * @param {Element} element
 */
export function placeOf(registry, element) {
  const slots = [...registry.slots];
  const app = slots.length ? appOf(element) : undefined;
  // qiankun numbers each further instance of an app.
  const isIn = (/** @type {string} */ host) => app === host || app?.replace(/_\d+$/, "") === host;
  const attribute = (TAGS[element.localName] ?? ["agui-slot"]).find(
    // Under an element with a shadow root, `slot` has HTML's own meaning.
    (it) => element.hasAttribute(it) && !(it === "slot" && element.parentElement?.shadowRoot),
  );
  if (!attribute) {
    const slot = slots.find(
      ({ element: selector, host }) =>
        typeof selector === "string" && element.matches(selector) && (!host || isIn(host)),
    );
    return slot && { name: slot.name, stream: slot.stream, isRouted: false, source: slot.element };
  }
  const name = /** @type {string} */ (element.getAttribute(attribute));
  const stream = element.getAttribute("stream") ?? undefined;
  const routes = slots.filter((it) => it.host && it.name === name && it.stream === stream);
  const isRouted =
    Boolean(app && routes.length) &&
    !routes.some((it) => it.element === element || isIn(/** @type {string} */ (it.host)));
  return { name, stream, isRouted, source: `<${element.localName} ${attribute}>` };
}

/**
 * Reports each element that becomes a slot, moves or ceases to be one, also in the open shadow roots
 * that come with their hosts. `rescan` looks again after a change to the registry.
 *
 * @param {Registry} registry
 * @param {boolean} withTags Whether to report the custom elements, which cannot yet do so themselves.
 * @param {(element: Element) => void} changed
 */
export function watchPlaces(registry, withTags, changed) {
  /** @type {Set<Element>} */
  const known = new Set();
  let selector = "";

  const observer = new MutationObserver((records) => {
    let hasRemoved = false;
    for (const { target, attributeName, addedNodes, removedNodes } of records) {
      const element = /** @type {Element} */ (target);
      if (attributeName) {
        note(element);
      } else if (!element.closest?.(".agui-blocks, agui-component")?.matches(".agui-blocks")) {
        // What the runtime renders holds no slot, so a token costs no search.
        addedNodes.forEach(scan);
        hasRemoved ||= removedNodes.length > 0;
      }
    }
    if (hasRemoved) known.forEach((element) => element.isConnected || note(element));
  });

  /** @param {Element} element */
  function note(element) {
    const wasKnown = known.delete(element);
    if (element.isConnected && element.matches(selector)) known.add(element);
    if (wasKnown || known.has(element)) changed(element);
  }

  /** @param {Node} node */
  function scan(node) {
    const root = /** @type {Element} */ (node);
    if (!root.querySelectorAll) return;
    if (root.matches?.(selector)) note(root);
    root.querySelectorAll(selector).forEach(note);
    if (root.shadowRoot) enter(root.shadowRoot);
    for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) enter(shadowRoot);
  }

  /** @param {Node} root */
  function enter(root) {
    const attributeFilter = ["agui-slot", "stream"];
    observer.observe(root, { subtree: true, childList: true, attributeFilter });
    scan(root);
  }

  function rescan() {
    const selectors = ["[agui-slot]", ...(withTags ? Object.keys(TAGS) : [])];
    const roots = new Set([/** @type {Node} */ (document.defaultView?.document)]);
    for (const { element } of registry.slots) {
      if (typeof element === "string") selectors.push(element);
      else if (element?.isConnected) roots.add(element.getRootNode());
    }
    selector = selectors.join();
    [...known].forEach(note);
    roots.forEach(enter);
  }

  rescan();
  return { rescan, stop: () => observer.disconnect() };
}

/** For the inspector. */
export const placeTools = () => ({ placeOf, watchPlaces, appOf });

/**
 * @param {Element | undefined} element
 * @returns {string | undefined}
 */
function appOf(element) {
  const root = /** @type {HTMLElement | null | undefined} */ (element?.closest(APPS));
  if (root) return root.dataset.aguiApp ?? root.dataset.name;
  return element && appOf(/** @type {ShadowRoot} */ (element.getRootNode()).host);
}
