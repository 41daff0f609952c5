// An app as a third party would write it, on the official SDK.

import { App, applyDocumentTheme, applyHostStyleVariables } from "@modelcontextprotocol/ext-apps";

const app = new App({ name: "Counter", version: "1.0.0" });
const part = (id) => document.getElementById(id);

function follow({ theme, styles, locale }) {
  if (theme) applyDocumentTheme(theme);
  if (styles?.variables) applyHostStyleVariables(styles.variables);
  if (locale) document.documentElement.lang = locale;
}

async function showCount({ structuredContent: { count } }) {
  part("count").textContent = count;
  return count;
}

app.onhostcontextchanged = follow;
app.ontoolinput = ({ arguments: { label } }) => (part("label").textContent = label ?? "");
app.ontoolresult = showCount;
app.ontoolcancelled = ({ reason }) => (part("count").textContent = reason);
app.onteardown = async () => {
  console.info("counter torn down");
  return {};
};

part("add").onclick = async () => {
  const count = await showCount(await app.callServerTool({ name: "add", arguments: { step: 1 } }));
  await app.updateModelContext({ content: [{ type: "text", text: `The count is ${count}.` }] });
};
part("say").onsubmit = (event) => {
  event.preventDefault();
  app.sendMessage({ role: "user", content: [{ type: "text", text: part("text").value }] });
};
part("more").onclick = () => {
  part("details").hidden = !part("details").hidden;
  app.setViewState({ isOpen: !part("details").hidden });
};
part("close").onclick = () => app.requestTeardown();

await app.connect();
follow(app.getHostContext());
part("details").hidden = !app.getHostContext().viewState?.isOpen;
window.app = app;
