/**
 * Defines a custom element, which takes a class.
 *
 * @param {string} tag
 * @param {string} attribute The one that names its slot.
 * @param {(element: HTMLElement) => void} changed
 */
export function defineElement(tag, attribute, changed) {
  if (customElements.get(tag)) return;
  customElements.define(
    tag,
    class extends HTMLElement {
      static observedAttributes = [attribute, "stream"];
      connectedCallback() {
        changed(this);
      }
      disconnectedCallback() {
        changed(this);
      }
      attributeChangedCallback() {
        changed(this);
      }
    },
  );
}

/**
 * @param {EventTarget} target
 * @param {string} name
 * @param {unknown} detail
 */
export function emit(target, name, detail) {
  target.dispatchEvent(new CustomEvent(name, { bubbles: true, composed: true, detail }));
}

/**
 * Fetches a part of the runtime, which writes itself into the memory and the table of the `core`.
 *
 * @param {URL} url
 * @param {WebAssembly.ModuleImports} core
 */
export async function instantiate(url, core) {
  await WebAssembly.instantiate(await download(url), { core });
}

/** @param {URL} url */
export async function download(url) {
  return (await fetch(url, { signal: AbortSignal.timeout(30_000) })).arrayBuffer();
}

/** @type {{ show(element: Element, place: object): void, leaving(node: Node): void } | undefined} */
let appHost;

/** @param {Node} node */
export const leaving = (node) => appHost?.leaving(node);

/**
 * Stands in for the host of MCP Apps, and fetches that when the page first shows an app.
 *
 * @param {(element: Element) => { url: string } | undefined} locate
 */
export function appRenderer(locate) {
  /** @param {HTMLElement} element */
  async function show(element) {
    if (!element.isConnected || element.dataset.component !== "mcp-app") return;
    const place = locate(element);
    if (!place) {
      // The server has rendered it, and its slot has no connection yet.
      const slot = element.closest(".agui-blocks")?.parentElement;
      return slot?.addEventListener("agui-state", () => show(element), { once: true });
    }
    if (appHost) return appHost.show(element, place);
    const { href } = new URL(`${place.url}/mcp/host.js`, document.baseURI);
    appHost = await import(/* webpackIgnore: true */ /* @vite-ignore */ href).catch((error) => {
      element.replaceChildren();
      element.toggleAttribute("data-missing", true);
      throw error;
    });
    await show(element);
  }
  return { mount: show, update: show, unmount: leaving };
}
