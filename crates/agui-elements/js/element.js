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
