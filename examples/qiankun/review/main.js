// The Vue sub-app.

import { AGUIForm, useAGUI } from "@agui/elements/vue";
import { createApp } from "vue";
import "../card.css";

const App = {
  components: { AGUIForm },
  props: ["connection"],
  setup: (props) => useAGUI(() => props.connection),
  template: `
    <section class="card" aria-label="Review">
      <h2 class="card-title">Review <small>Vue · {{ state }}</small></h2>
      <AGUIForm slot-name="risk:form:review">
        <p class="card-hint">The agent asks for your review here.</p>
      </AGUIForm>
    </section>`,
};

let app;

export async function bootstrap() {}

export async function mount({ container, connection }) {
  app = createApp(App, { connection });
  app.mount(container.querySelector(".review-root"));
}

export async function unmount() {
  app.unmount();
}
