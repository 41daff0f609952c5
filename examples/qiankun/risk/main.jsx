// The React sub-app.

import { AGUISlot, registerComponent, useAGUI } from "@agui/elements/react";
import { createRoot } from "react-dom/client";
import "./style.css";

function RiskGauge({ score, emit }) {
  return (
    <div className="gauge">
      <strong>{score}</strong>
      <meter aria-label="Risk score" value={score} max={100} low={30} high={60} optimum={0} />
      <button type="button" onClick={() => emit("explain")}>
        Explain
      </button>
    </div>
  );
}

/** Stands for a component library's card, which passes on the attributes that it does not know. */
function Card(props) {
  return <section className="card" {...props} />;
}

function App({ connection }) {
  const { state, runs } = useAGUI(connection);
  return (
    <>
      <Card aria-label="Supplier risk">
        <h2 className="card-title">
          Supplier risk <small>React · {runs.risk?.status ?? state}</small>
        </h2>
        <AGUISlot name="risk:notice:main">
          <p className="card-hint">Search for a supplier to see its risk.</p>
        </AGUISlot>
      </Card>
      <Card aria-label="Decision" agui-slot="risk:decision:main">
        <p className="card-hint">The review’s decision appears here.</p>
      </Card>
    </>
  );
}

let root;
let unregister;

export async function bootstrap() {}

export async function mount({ container, connection }) {
  unregister = registerComponent("risk-gauge", RiskGauge);
  root = createRoot(container.querySelector(".risk-root"));
  root.render(<App connection={connection} />);
}

export async function unmount() {
  root.unmount();
  unregister();
}
