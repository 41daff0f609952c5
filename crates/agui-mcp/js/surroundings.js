// The theme, language and width at an app's place in the page.

import { COLORS, variables } from "./variables.js";

export class Surroundings {
  #root;
  #probes;
  #observers;

  /**
   * @param {ShadowRoot} root
   * @param {() => void} changed
   */
  constructor(root, changed) {
    this.#root = root;
    // A transition reports a new colour whatever has caused it: a class, a media query or a sheet.
    this.#probes = COLORS.map((name) => {
      const probe = root.appendChild(document.createElement("i"));
      probe.style.cssText = `display: block; color: var(--agui-${name}, currentcolor); transition: color 1ms`;
      return { name, style: getComputedStyle(probe) };
    });
    root.addEventListener("transitionend", changed);
    const [size, language] = (this.#observers = /** @type {const} */ ([
      new ResizeObserver(changed),
      new MutationObserver(changed),
    ]));
    size.observe(root.host);
    language.observe(document, { subtree: true, attributeFilter: ["lang"] });
  }

  get locale() {
    /** @type {Element | undefined} */
    let element = this.#root.host;
    while (element && !element.closest("[lang]")) {
      element = /** @type {ShadowRoot} */ (element.getRootNode()).host;
    }
    return element?.closest("[lang]")?.getAttribute("lang") || navigator.language;
  }

  read() {
    const style = getComputedStyle(this.#root.host);
    const colors = Object.fromEntries(this.#probes.map(({ name, style }) => [name, style.color]));
    return {
      // Not every page with a dark theme sets `color-scheme`, but each has light text.
      theme: isLight(style.color) ? "dark" : "light",
      styles: { variables: variables(colors, style) },
      locale: this.locale,
      timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      deviceCapabilities: {
        touch: matchMedia("(any-pointer: coarse)").matches,
        hover: matchMedia("(hover: hover)").matches,
      },
      width: this.#root.querySelector("figure")?.clientWidth,
    };
  }

  stop() {
    this.#observers.forEach((observer) => observer.disconnect());
  }
}

const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/**
 * A canvas reads a colour in any notation.
 *
 * @param {string} color
 */
function isLight(color) {
  if (!canvas) return false;
  Object.assign(canvas, { globalCompositeOperation: "copy", fillStyle: color }).fillRect(
    0,
    0,
    1,
    1,
  );
  const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140;
}
