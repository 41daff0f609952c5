// A product's lifecycle as a qiankun sub-app. qiankun runs this as a classic script.

{
  // A portal that names this module in `__AGUI_RUNTIME__` shares its one instance.
  const app = import(`${window.__INJECTED_PUBLIC_PATH_BY_QIANKUN__}agui/runtime.js`);
  /** @type {CSSStyleSheet | undefined} */
  let sheet;
  /** @type {() => void} */
  let unmount;

  const lifecycle = {
    bootstrap: () => app,
    /** @param {{ container: ParentNode, connection?: import("@agui/elements").Options }} props */
    async mount({ container, connection }) {
      // In a shadow root, the page's styles work under any isolation and touch nothing else.
      const frame = /** @type {HTMLElement} */ (container.querySelector("#product"));
      const shadow = frame.shadowRoot ?? frame.attachShadow({ mode: "open" });
      sheet ??= await new CSSStyleSheet().replace(frame.textContent);
      if (!shadow.adoptedStyleSheets.includes(sheet)) shadow.adoptedStyleSheets.push(sheet);
      const body = document.createElement("body");
      body.dataset.app = frame.dataset.app;
      shadow.replaceChildren(body);
      unmount = (await app).mountSubApp(body, connection);
    },
    unmount: async () => unmount(),
  };
  Object.assign(window, { product: lifecycle });
}
