// Runs in the outer frame. It holds the app in the inner frame, and lets through to the page only
// well-formed messages of bounded size and rate.

const RESERVED = "ui/notifications/sandbox-";
const SIZE_CHANGED = "ui/notifications/size-changed";
/** How far ahead of its rate an app may get, in milliseconds. */
const BURST = 5000;

const frame = document.createElement("iframe");
/** @type {{ origin: string, messageBytes: number, messageRate: number } | undefined} */
let page;
let paidUntil = 0;
/** @type {number | undefined} The latest height, while one is about to be sent. */
let dueHeight;

// With an origin of its own, as when a proxy has dropped its headers, it must not run an app.
if (parent !== window && origin === "null") {
  addEventListener("message", ({ source, origin, data }) => {
    if (source === parent) fromPage(data, origin);
    else if (page && source === frame.contentWindow) fromApp(data, page);
  });
  parent.postMessage({ jsonrpc: "2.0", method: `${RESERVED}proxy-ready`, params: {} }, "*");
}

/**
 * @param {any} message
 * @param {string} origin
 */
function fromPage(message, origin) {
  // A frame whose colour scheme differs from its parent's gets an opaque background.
  const { theme } = message.result?.hostContext ?? message.params ?? {};
  if (theme) document.documentElement.style.colorScheme = theme;
  if (message.method !== `${RESERVED}resource-ready`) return toApp(message);
  if (page) return;

  const { html, title, limits } = message.params;
  page = { origin, ...limits };
  // Forms raise `submit`, and the policy's `form-action` lets them go nowhere.
  frame.setAttribute("sandbox", "allow-scripts allow-forms");
  Object.assign(frame, { title, srcdoc: html });
  frame.onload = () => (frame.onload = stopApp);
  document.body.append(frame);
}

/** What has loaded in the app's place is not the app. */
function stopApp() {
  frame.remove();
  notifyPage(`${RESERVED}resource-left`, {});
}

/**
 * @param {any} data
 * @param {NonNullable<typeof page>} page
 */
function fromApp(data, { origin, messageBytes, messageRate }) {
  if (data?.method === SIZE_CHANGED) return resize(data.params?.height);
  const isAnswer = data?.method === undefined && (data?.result ?? data?.error) !== undefined;
  const id = typeof data?.id === "string" || Number.isFinite(data?.id) ? data.id : null;
  const refuse = (/** @type {number} */ code, /** @type {string} */ message) =>
    isAnswer || toApp({ jsonrpc: "2.0", id, error: { code, message } });

  if (!admit(messageRate)) {
    return refuse(-32000, `over the limit of ${messageRate} messages a second; slow down`);
  }
  const isCall =
    typeof data?.method === "string" &&
    (id !== null || data.id === undefined) &&
    (data.params === undefined || data.params?.constructor === Object);
  if (data?.jsonrpc !== "2.0" || !(isCall || isAnswer)) {
    return refuse(-32600, 'send {jsonrpc: "2.0", id?, method, params?}, with an object as params');
  }
  if (data.method?.startsWith(RESERVED)) return refuse(-32601, "this method is the sandbox's own");
  // Only what the user does inside this frame activates it. A click on the page does not.
  if (data.method === "ui/open-link" && !navigator.userActivation?.isActive) {
    return refuse(-32000, "a link opens only just after a click or a key press in the app");
  }
  try {
    const json = JSON.stringify(data);
    if (json.length > messageBytes || new Blob([json]).size > messageBytes) {
      return refuse(-32600, `over the limit of ${messageBytes} bytes; send less at once`);
    }
    parent.postMessage(JSON.parse(json), origin);
  } catch {
    refuse(-32700, "the message cannot be written as JSON");
  }
}

/** @param {number} perSecond */
function admit(perSecond) {
  const now = performance.now();
  const next = Math.max(paidUntil, now) + 1000 / perSecond;
  if (next <= now + BURST) paidUntil = next;
  return next === paidUntil;
}

/**
 * An animation reports a size for each frame. None is refused, and the last one counts.
 *
 * @param {unknown} height
 */
function resize(height) {
  if (typeof height !== "number" || !Number.isFinite(height)) return;
  if (dueHeight === undefined) {
    setTimeout(() => {
      notifyPage(SIZE_CHANGED, { height: dueHeight });
      dueHeight = undefined;
    }, 16);
  }
  dueHeight = height;
}

/**
 * @param {string} method
 * @param {object} params
 */
function notifyPage(method, params) {
  if (page) parent.postMessage({ jsonrpc: "2.0", method, params }, page.origin);
}

/** @param {object} message */
function toApp(message) {
  frame.contentWindow?.postMessage(message, "*");
}
