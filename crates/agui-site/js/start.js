// Loads the product's bundle, and reloads the page once no node serves that build any more.
// It is inlined in each page, less the lines that start as comments do.

const KEPT = "agui-reload";
const FIELDS = "input:not([type=hidden]), textarea, select";
/** A page whose bundle never loads is left as the server rendered it. */
const MOST_RELOADS = 5;
const QUIET_MS = 3000;
const LONGEST_WAIT_MS = 3_600_000;

/** @typedef {[key: string, value: string, checked: boolean, isFocused: boolean]} Typed */

let [timer, busyUntil, isLoaded] = [0, 0, false];
/** @type {import("@agui/elements").Handle | undefined} */
let connection;

/**
 * @param {string} bundle The path of the script and the wasm, less their extensions.
 * @param {string} entry
 */
export async function start(bundle, entry) {
  const reloads = putBack();
  for (const name of ["input", "pointerdown", "keydown", "compositionend"]) {
    addEventListener(name, rest, true);
  }
  // Old and new nodes may stand side by side for a while, so it asks again, ever more rarely.
  const ask = (/** @type {number} */ wait) => {
    clearTimeout(timer);
    timer = window.setTimeout(async () => {
      ask(Math.min(wait * 2 + 1000, LONGEST_WAIT_MS));
      if (connection?.state === "reconnecting") return;
      const answer = fetch(`${bundle}.wasm`, { method: "HEAD", cache: "no-store" });
      const status = await answer.then((it) => it.status, Number);
      if (status !== 404 && (isLoaded || status !== 200)) return;
      isBusy() ? ask(QUIET_MS) : reload(isLoaded ? 0 : reloads + 1);
    }, wait);
  };

  const files = Promise.all([import(`${bundle}.js`), fetch(`${bundle}.wasm`)]);
  const [app, wasm] = await files.catch((error) => (console.error(error), []));
  if (!wasm?.ok) return reloads < MOST_RELOADS && ask(reloads * 1000);
  await app.default({ module_or_path: wasm });
  app[entry]();
  isLoaded = true;

  // The app connects in a microtask.
  await new Promise((next) => setTimeout(next));
  connection = window.__AGUI_REGISTRY__?.agui.join();
  let wasLost = false;
  connection?.addEventListener("agui-state", () => {
    if (wasLost && connection?.state === "live") ask(0);
    wasLost ||= connection?.state === "reconnecting";
  });
  document.addEventListener("agui-missing", () => ask(0));
  ask(60_000);
}

/** @param {Event} event */
function rest(event) {
  busyUntil = Reflect.get(event, "isComposing") ? Infinity : Date.now() + QUIET_MS;
}

/** Passwords and files are never stored, so a reload would lose them. */
function isBusy() {
  const isHeld = fields().some(([, it]) => ["password", "file"].includes(it.type) && it.value);
  return isHeld || Date.now() < busyUntil || Boolean(document.querySelector("[data-pending]"));
}

/** @param {number} reloads */
function reload(reloads) {
  clearTimeout(timer);
  if (!document.dispatchEvent(new Event("agui-outdated", { cancelable: true }))) return;
  // The runtime keeps the drafts of agents' forms itself.
  const own = fields().filter(
    ([, it]) => isChanged(it) && !(isLoaded && it.closest(".agui-blocks")),
  );
  const typed = own.map(([key, it]) => [key, it.value, it.checked, it.matches(":focus")]);
  sessionStorage[KEPT] = JSON.stringify({ reloads, typed });
  location.reload();
}

/** Restores what was typed before a reload, and gives how many reloads in a row have failed. */
function putBack() {
  /** @type {{ reloads: number, typed: Typed[] }} */
  let kept;
  try {
    kept = JSON.parse(sessionStorage[KEPT]);
  } catch {
    return 0;
  }
  sessionStorage.removeItem(KEPT);
  const byKey = new Map(fields());
  for (const [key, value, checked, isFocused] of kept.typed) {
    const field = byKey.get(key);
    if (field) Object.assign(field, { value, checked });
    if (isFocused) field?.focus();
  }
  return kept.reloads;
}

/** @param {HTMLInputElement} field */
function isChanged(field) {
  return field.value !== field.defaultValue || field.checked !== field.defaultChecked;
}

/** @returns {[string, HTMLInputElement][]} Each field, by a key that another build gives it too. */
function fields() {
  const counts = new Map();
  const all = /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(FIELDS)]);
  return all.map((field) => {
    const choice = ["checkbox", "radio"].includes(field.type) ? field.value : "";
    const name = `${field.type} ${field.name || field.id} ${choice}`;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return [`${name} ${counts.get(name)}`, field];
  });
}
