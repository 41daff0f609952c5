// No plugins (so no syntax highlighting) and no animation: Streamdown's cheapest streaming set-up.
import { createElement } from "react";
import { createRoot } from "react-dom/client";

export const mountWith = (Streamdown) => (out) => {
  const root = createRoot(out);
  let text = "";
  const render = (isAnimating) => root.render(createElement(Streamdown, { isAnimating }, text));
  return {
    write(chunk) {
      text += chunk;
      render(true);
    },
    end: () => render(false),
  };
};
