import { renderMarkdown } from "@a2ui/markdown-it";
import { A2uiSurface, MarkdownContext } from "@a2ui/react";
import { MessageProcessor } from "@a2ui/web_core/v0_9";
import { basicCatalog } from "@a2ui/web_core/v0_9/basic_catalog";
import { createElement } from "react";
import { createRoot } from "react-dom/client";

export function mount(out) {
  const root = createRoot(out);
  const processor = new MessageProcessor([basicCatalog]);
  processor.onSurfaceCreated((surface) =>
    root.render(
      createElement(
        MarkdownContext.Provider,
        { value: renderMarkdown },
        createElement(A2uiSurface, { surface }),
      ),
    ),
  );
  return { send: (messages) => processor.processMessages(messages), root: () => out };
}
