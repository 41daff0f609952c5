import { basicCatalog } from "@a2ui/lit/v0_9";
import { renderMarkdown } from "@a2ui/markdown-it";
import { MessageProcessor } from "lit-web-core/v0_9";
import { setMarkdownRenderer } from "lit-web-core/v0_9/basic_catalog";

export function mount(out) {
  setMarkdownRenderer(renderMarkdown);
  const element = document.createElement("a2ui-surface");
  const processor = new MessageProcessor([basicCatalog]);
  processor.onSurfaceCreated((surface) => {
    element.surface = surface;
    out.append(element);
  });
  return {
    send: (messages) => processor.processMessages(messages),
    root: () => element.shadowRoot ?? element,
  };
}
