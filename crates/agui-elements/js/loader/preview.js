// Shows the gateway's HTML in each slot while the runtime loads. The runtime then adopts those nodes.

import { bringBack, setAside } from "../placeholder.js";
import { placeOf, watchPlaces } from "../places.js";

/** @import { Options, Registry } from "@agui/elements" */

/** A runtime that comes from the cache is there sooner, and then nothing is asked for. */
const PATIENCE_MS = 150;
/** More requests than this would only hold up the runtime. */
const MOST_PREVIEWS = 32;
const FROM_SERVER = ":scope > .agui-blocks, :scope > template[data-agui-state]";

/** @type {Partial<Options>[]} The connections to come. The first is for elements that name no stream. */
const expected = [];
/** @type {Map<Element, Partial<Options>>} Each element that has a preview, and whose that is. */
const previewed = new Map();

/**
 * Gives the function that takes this connection's previews away again.
 *
 * @param {Registry} registry
 * @param {Partial<Options>} given
 */
export function preview(registry, given) {
  const options = { ...given };
  const { url, stream, token } = options;
  const page = /** @type {Window} */ (document.defaultView);
  const ending = new AbortController();
  const { signal } = ending;
  const sheet = new CSSStyleSheet();
  /** @type {Promise<[Record<string, string>, unknown]> | undefined} */
  let prepared;

  const get = async (/** @type {string} */ path, headers = {}) => {
    const credentials = token ? "same-origin" : "include";
    const response = await page.fetch(url + path, { headers, credentials, signal });
    if (!response.ok) throw response;
    return response.text();
  };
  const authorize = async () => {
    const bearer = typeof token === "function" ? await token() : token;
    return Object.fromEntries(bearer ? [["authorization", `Bearer ${bearer}`]] : []);
  };
  /** Runs `step` once the runtime has taken the elements over. */
  const later = (/** @type {() => unknown} */ step) =>
    registry.agui.ready.then(() => page.setTimeout(step), Boolean);

  /** With no runtime to send it, a form would leave the page. */
  const hold = (/** @type {any} */ event) => {
    const { target, submitter, defaultPrevented } = event;
    if (defaultPrevented || !target.matches("[data-agui-input], .agui-blocks *")) return;
    event.preventDefault();
    later(() => (submitter ? submitter.click() : target.requestSubmit()));
  };

  const wants = (/** @type {Element} */ element) => {
    const place = placeOf(registry, element);
    const isOurs = place && !place.isRouted && (place.stream ?? expected[0]?.stream) === stream;
    // Only the runtime can hold content to a schema that the page has declared.
    const isChecked = Reflect.get(element, "schema") || element.hasAttribute("schema");
    const isEmpty = element.isConnected && !element.querySelector(FROM_SERVER);
    return isOurs && isEmpty && !isChecked ? place.name : "";
  };

  const show = async (/** @type {Element} */ element) => {
    const slot = wants(element);
    if (slot.split(":").length < 3 || previewed.has(element) || previewed.size >= MOST_PREVIEWS)
      return;
    previewed.set(element, options);
    prepared ??= Promise.all([authorize(), get("/elements.css").then((it) => sheet.replace(it))]);
    const [headers] = await prepared;
    const { lang } = /** @type {HTMLElement} */ (
      element.closest("[lang]") ?? document.documentElement
    );
    const html = await get(
      `/streams/${stream}/html?${new URLSearchParams({ slot, lang })}`,
      headers,
    );
    // An empty slot has only its state, and keeps its placeholder.
    if (signal.aborted || html.startsWith("<template") || wants(element) !== slot) return;

    const root = /** @type {ShadowRoot} */ (element.getRootNode());
    const sheets = root.adoptedStyleSheets;
    if (!sheets.includes(sheet)) {
      sheets.unshift(sheet);
      later(async () => {
        await registry.runtime?.loading();
        root.adoptedStyleSheets = sheets.filter((it) => it !== sheet);
      });
      root.addEventListener("submit", hold, { signal });
    }
    // Parsed in place, it would lose its forms inside a form of the page.
    const parsed = Object.assign(document.createElement("template"), { innerHTML: html });
    setAside(element);
    element.append(parsed.content);
  };

  /** @type {{ stop(): void } | undefined} */
  let watcher;
  // Whatever is wrong, the runtime will meet it too, and report it.
  const begin = () => (watcher = watchPlaces(registry, true, (it) => show(it).catch(Boolean)));
  const timer = page.setTimeout(begin, PATIENCE_MS);
  const end = () => {
    page.clearTimeout(timer);
    watcher?.stop();
    ending.abort();
    expected.splice(expected.indexOf(options), 1);
    const own = [...previewed.keys()].filter((element) => previewed.get(element) === options);
    own.forEach((element) => previewed.delete(element));
    return own;
  };
  expected.push(options);
  page.document.addEventListener("submit", hold, { signal });
  registry.agui.ready.then(() => signal.aborted || end(), Boolean);

  return () => {
    for (const element of signal.aborted ? [] : end()) {
      element.querySelectorAll(FROM_SERVER).forEach((part) => part.remove());
      bringBack(element);
    }
  };
}
