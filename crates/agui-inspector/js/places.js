// The page's slots: what asks for which, and each of them as it was.

/** @import { Registry } from "@agui/elements" */
/** @import { Connection, Inspector, Tap } from "./types.js" */

const PAST = "agui-past";
const HIDE_PRESENT = `${PAST} { display: block } :has(> ${PAST}) > .agui-blocks { display: none !important }`;

export class Places {
  /** @type {Map<Element, { slot: string, stream?: string } | undefined>} */
  #elements = new Map();
  /** @type {Map<Element, { copy: HTMLElement, shown?: string }>} */
  #copies = new Map();
  /** @type {Set<Document | ShadowRoot>} */
  #styled = new Set();
  #sheet = new CSSStyleSheet();
  #registered = "";
  #registry;
  #tap;
  #watcher;

  /**
   * @param {Registry} registry
   * @param {Tap} tap
   */
  constructor(registry, tap) {
    this.#registry = registry;
    this.#tap = tap;
    this.#sheet.replaceSync(HIDE_PRESENT);
    this.#watcher = tap.watchPlaces(registry, true, (element) => this.#note(element));
  }

  /**
   * The stream that an element reads, if it is a slot's.
   *
   * @param {Element} element
   * @param {Connection[]} connections
   */
  streamOf(element, connections) {
    const known = this.#elements.get(element);
    return (known ?? this.#describe(element, connections))?.stream;
  }

  /** @param {Connection[]} connections */
  list(connections) {
    const slots = [...this.#registry.slots];
    const registered = slots.map(({ element }) => element).join();
    if (registered !== this.#registered) this.#watcher.rescan();
    this.#registered = registered;
    const elements = [...this.#elements.keys()].flatMap(
      (it) => this.#describe(it, connections) ?? [],
    );
    const others = slots.flatMap(({ name, stream, host, render }) => {
      const place = { slot: name, stream: stream ?? connections[0]?.stream, app: host };
      if (render) return { ...place, kind: "function" };
      return host ? { ...place, kind: "route" } : [];
    });
    return [...elements, ...others];
  }

  /**
   * Covers each slot with a copy of how it was, or uncovers it. The slot itself goes on beneath,
   * and keeps what the user has entered.
   *
   * @param {Inspector} inspector
   */
  travel(inspector) {
    const [past, stream] = [inspector.past(), inspector.stream()];
    const seqs = past && JSON.parse(past);
    for (const [element, { copy }] of this.#copies) {
      const stays = seqs && this.#elements.get(element)?.stream === stream;
      if (!stays && this.#copies.delete(element)) copy.remove();
    }
    for (const [element, place] of seqs ? this.#elements : []) {
      const blocks = place?.stream === stream && element.querySelector(":scope > .agui-blocks");
      if (!blocks) continue;
      const cover = this.#copies.get(element) ?? this.#cover(element);
      const wanted = `${place.slot} ${seqs[place.slot]}`;
      if (cover.shown === wanted) continue;
      const html = this.#tap.render(blocks, inspector.snapshot(place.slot) ?? "");
      this.#tap.morph(cover.copy, html ?? "");
      if (html) cover.shown = wanted;
    }
  }

  stop() {
    this.#watcher.stop();
    this.#copies.forEach(({ copy }) => copy.remove());
    for (const root of this.#styled) {
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((sheet) => sheet !== this.#sheet);
    }
  }

  /** @param {Element} element */
  #note(element) {
    if (!element.closest(PAST)) this.#elements.set(element, undefined);
  }

  /**
   * @param {Element} element
   * @param {Connection[]} connections
   */
  #describe(element, connections) {
    const asked = element.isConnected && this.#tap.placeOf(this.#registry, element);
    if (!asked) return void this.#elements.delete(element);
    const served = element.querySelector(":scope > template[data-agui-state]");
    const block = element.querySelector(":scope > .agui-blocks .agui-block");
    const missing = element.querySelectorAll(":scope > .agui-blocks agui-component[data-missing]");
    const place = {
      kind: asked.isRouted ? "bypassed" : "element",
      slot: asked.name,
      stream: asked.stream || served?.getAttribute("data-agui-state") || connections[0]?.stream,
      app: this.#tap.appOf(element),
      isThrottled: element.hasAttribute("data-throttled"),
      isHidden: !this.#copies.has(element) && block?.checkVisibility() === false,
      missing: [...missing].map((component) => component.getAttribute("data-component")),
    };
    this.#elements.set(element, place);
    return place;
  }

  /** @param {Element} element */
  #cover(element) {
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    if (!this.#styled.has(root)) root.adoptedStyleSheets.push(this.#sheet);
    this.#styled.add(root);
    /** @type {{ copy: HTMLElement, shown?: string }} */
    const cover = { copy: Object.assign(document.createElement(PAST), { inert: true }) };
    element.append(cover.copy);
    this.#copies.set(element, cover);
    return cover;
  }
}
