// The qiankun host.

import { addErrorHandler, registerMicroApps, start } from "qiankun";
import "./style.css";

const SANDBOXES = {
  none: true,
  strict: { strictStyleIsolation: true },
  experimental: { experimentalStyleIsolation: true },
};
const TYPING_PAUSE_MS = 300;

async function main() {
  const { isolation, library, runtime } = readSettings();
  const { connection, origins } = await (await fetch("/session.json")).json();

  // The product's wasm holds a whole runtime, so with this the page needs no other.
  if (runtime === "product") window.__AGUI_RUNTIME__ = `${origins.analyst}/agui/runtime.js`;
  if (library !== "apps") await addScript("/elements.js");

  const build = library === "portal" ? "/external/" : "/";
  const app = (name, entry, activeRule) => {
    return { name, entry, activeRule, container: `#${name}-app`, props: { connection } };
  };
  const isAnalyst = ({ hash }) => hash === "#analyst";
  const isDesk = ({ hash }) => ["", "#desk"].includes(hash);
  registerMicroApps([
    app("risk", origins.risk + build, isDesk),
    app("review", origins.review + build, isDesk),
    app("analyst", `${origins.analyst}/qiankun`, isAnalyst),
  ]);
  addErrorHandler(console.error);
  start({ sandbox: SANDBOXES[isolation], singular: false, prefetch: false });

  const navigated = () => (document.body.dataset.view = isAnalyst(location) ? "analyst" : "desk");
  addEventListener("hashchange", navigated);
  navigated();

  // With no library of its own, the portal uses what its first sub-app has brought.
  await new Promise((done) => addEventListener("single-spa:app-change", done, { once: true }));
  agui.registerFederatedSlot({ name: "risk:notice:main", host: "risk" });
  agui.registerFederatedSlot({ name: "risk:form:review", host: "review" });
  searchWith(library === "apps" ? agui.join() : agui.connect(connection));
}

function searchWith(handle) {
  const input = document.querySelector("[type=search]");
  let timer;
  const search = () => {
    clearTimeout(timer);
    if (input.value.trim()) handle.prompt(input.value, "risk");
  };
  const typed = ({ isComposing }) => {
    clearTimeout(timer);
    if (!isComposing) timer = setTimeout(search, TYPING_PAUSE_MS);
  };
  input.addEventListener("input", typed);
  input.addEventListener("compositionend", typed);
  input.form.addEventListener("submit", (event) => (event.preventDefault(), search()));
  input.disabled = false;
}

/** The footer's choices, which stand in the address. */
function readSettings() {
  const form = document.querySelector("#settings form");
  for (const [name, value] of new URLSearchParams(location.search)) {
    if (form.elements[name]) form.elements[name].value = value;
  }
  form.addEventListener("change", () => form.submit());
  return Object.fromEntries(new FormData(form));
}

function addScript(src) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}

main();
