import { createApp, h } from "vue";
import { AGUISlot, useAGUI } from "../../packages/elements/src/vue.js";

export function mount(out, name, options) {
  const setup = () => {
    useAGUI(options);
    return () => h(AGUISlot, { name });
  };
  createApp({ setup }).mount(out);
}
