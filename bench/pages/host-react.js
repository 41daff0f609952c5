import { createElement } from "react";
import { createRoot } from "react-dom/client";
import { AGUISlot, useAGUI } from "../../packages/elements/src/react.js";

export function mount(out, name, options) {
  function App() {
    useAGUI(options);
    return createElement(AGUISlot, { name });
  }
  createRoot(out).render(createElement(App));
}
