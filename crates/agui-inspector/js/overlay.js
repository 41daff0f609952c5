// Shows what the inspector renders, and tells it what happens.

import { download, now, readLog } from "./gateway.js";
import { Places } from "./places.js";

/** @import { Registry } from "@agui/elements" */
/** @import { Inspector, Tap } from "./types.js" */

const TICK_MS = 250;
/** How long a gateway that has not answered is left alone. */
const REST_MS = 3_000;

/**
 * Gives the function that closes it, and leaves nothing behind.
 *
 * @param {Registry} registry
 * @param {Tap} tap
 * @param {Inspector} inspector
 * @param {string} style
 * @param {() => void} onClose
 */
export function openOverlay(registry, tap, inspector, style, onClose) {
  const [ending, places] = [new AbortController(), new Places(registry, tap)];
  const { signal } = ending;
  const opener = /** @type {HTMLElement | null} */ (document.activeElement);
  const { host, frame } = createHost(style);
  const list = () => /** @type {HTMLElement} */ (frame.querySelector(".list"));
  /** @type {Map<string, number>} When each stream's log may be read again. */
  const due = new Map();
  let [connections, html, isQueued] = [tap.connections(), "", false];

  function look() {
    connections = tap.connections((stream, json) => inspector.received(stream, json, now()));
    const zone = new Date().getTimezoneOffset();
    const open = connections.map(({ stream, state, fault }) => ({ stream, state, fault }));
    inspector.look(
      JSON.stringify({ connections: open, places: places.list(connections), zone }),
      now(),
    );
    for (const connection of connections.filter(({ stream }) => now() > (due.get(stream) ?? 0))) {
      due.set(connection.stream, Infinity);
      readLog(inspector, connection, signal).then((hasWorked) => {
        due.set(connection.stream, hasWorked ? 0 : now() + REST_MS);
        redraw();
      });
    }
    redraw();
  }

  function redraw() {
    if (!isQueued) requestAnimationFrame(() => signal.aborted || draw());
    isQueued = true;
  }

  function draw() {
    isQueued = false;
    const next = inspector.render(now());
    if (next !== html) tap.morph(frame, (html = next));
    const top = inspector.take_scroll();
    if (top !== undefined) list().scrollTop = top;
    places.travel(inspector);
    if (inspector.is_busy()) redraw();
  }

  function measure() {
    const { scrollTop, clientHeight, scrollHeight } = list();
    if (clientHeight) inspector.scrolled(scrollTop, clientHeight, scrollHeight);
    redraw();
  }

  /** @param {Event} event */
  function act({ type, target }) {
    const control = /** @type {HTMLElement} */ (target).closest("[data-act]");
    if (!control || control.matches("input, select") !== (type === "input")) return;
    const { dataset, value } = /** @type {HTMLInputElement} */ (control);
    const stream = inspector.stream();
    if (dataset.act === "close") return onClose();
    for (const it of connections.filter((it) => dataset.act === "export" && it.stream === stream)) {
      download(it, signal).catch((error) => fail(stream, `the export failed: ${error.message}`));
    }
    inspector.act(dataset.act ?? "", value ?? dataset.value, now());
    if (type === "input") return redraw();
    draw();
    // The button that had the focus may have gone.
    if (!control.checkVisibility()) list().focus();
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    const isTyped = /** @type {HTMLInputElement} */ (event.target).type === "search";
    if (event.target === list() && inspector.key(event.key)) event.preventDefault();
    else if (event.key === "Escape" && !isTyped) onClose();
    // The page's own shortcuts must not hear what is typed here.
    event.stopPropagation();
    redraw();
  }

  /**
   * @param {string | undefined} stream
   * @param {string} message
   */
  function fail(stream, message) {
    if (!signal.aborted) inspector.failed(stream ?? inspector.stream(), message, now());
  }

  /** @param {Event} event */
  const streamOf = (event) =>
    places.streamOf(/** @type {Element} */ (event.composedPath()[0]), connections);
  const early = { signal, capture: true };
  addEventListener(
    "agui-update",
    (event) => inspector.painted(streamOf(event) ?? "", event.detail.seq, now()),
    early,
  );
  addEventListener("agui-error", (event) => fail(streamOf(event), event.detail.message), early);

  look();
  draw();
  const [timer, resizes] = [setInterval(look, TICK_MS), new ResizeObserver(measure)];
  resizes.observe(list());
  list().addEventListener("scroll", measure);
  frame.addEventListener("click", act);
  frame.addEventListener("input", act);
  frame.addEventListener("keydown", press);
  /** @type {HTMLElement} */ (frame.querySelector(":checked")).focus();

  return () => {
    const hadFocus = document.activeElement === host;
    ending.abort();
    clearInterval(timer);
    resizes.disconnect();
    list().removeEventListener("scroll", measure);
    tap.connections();
    places.stop();
    host.remove();
    inspector.free();
    if (hadFocus) opener?.focus();
  };
}

/**
 * A shadow root keeps the page's styles out, and the top layer keeps it above all the page has.
 *
 * @param {string} style
 */
function createHost(style) {
  const [host, frame] = [document.createElement("agui-inspector"), document.createElement("div")];
  const [root, sheet] = [host.attachShadow({ mode: "open" }), new CSSStyleSheet()];
  sheet.replaceSync(style);
  root.adoptedStyleSheets = [sheet];
  root.append(Object.assign(frame, { popover: "manual" }));
  document.body.append(host);
  frame.showPopover();
  return { host, frame };
}
