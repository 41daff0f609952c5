// Takes an element's children off the page while it shows a slot, and brings them back.

/** The loader and the runtime each have a copy of this file, and must find the same children. */
const ASIDE = Symbol.for("agui.placeholder");

/** @typedef {Element & { [ASIDE]?: DocumentFragment }} Holder */

/**
 * React or Vue may go on changing those children through the element, and would throw on missing
 * them. So the element's own methods pass such changes on to where the children now are.
 *
 * @param {Holder} element
 */
export function setAside(element) {
  const aside = (element[ASIDE] ??= element.ownerDocument.createDocumentFragment());
  // A child with a `slot` is part of a web component's frame, such as a card's header.
  const stays = (/** @type {any} */ node) => node.localName === "template" || node.slot;
  aside.append(...[...element.childNodes].filter((child) => !stays(child)));

  const insertBefore = (/** @type {Node} */ node, /** @type {Node | null} */ next = null) => {
    const parent = stays(node) ? element : aside;
    const position = next?.parentNode === parent ? next : null;
    return Node.prototype.insertBefore.call(parent, node, position);
  };
  const removeChild = (/** @type {ChildNode} */ node) => (node.remove(), node);
  Object.defineProperties(element, {
    appendChild: { configurable: true, value: insertBefore },
    insertBefore: { configurable: true, value: insertBefore },
    removeChild: { configurable: true, value: removeChild },
    textContent: {
      configurable: true,
      get: () => Reflect.get(Node.prototype, "textContent", element),
      set(text) {
        aside.textContent = text;
      },
    },
  });
}

/** @param {Holder} element */
export function bringBack(element) {
  const aside = element[ASIDE];
  for (const name of [ASIDE, "appendChild", "insertBefore", "removeChild", "textContent"]) {
    Reflect.deleteProperty(element, name);
  }
  if (aside) element.append(aside);
}
