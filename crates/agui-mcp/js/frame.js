// What the user sees of an app: a caption that says whose it is, its frame, and any failure.

export const MAX_HEIGHT = 1200;

/** @typedef {"starting" | "running" | "unavailable" | "silent" | "left" | "closed"} State */

const ENGLISH = {
  app: "App",
  foreign: "Third-party app",
  unavailable: "This app cannot be loaded.",
  silent: "This app did not start.",
  left: "This app tried to open another page, and was stopped.",
  closed: "This app has closed.",
  restart: "Restart",
};
const CHINESE = {
  app: "应用",
  foreign: "第三方应用",
  unavailable: "无法加载此应用。",
  silent: "此应用未能启动。",
  left: "此应用试图打开其他页面，已被停止。",
  closed: "此应用已关闭。",
  restart: "重新启动",
};

const sheet = new CSSStyleSheet();
sheet.replaceSync(`
  figure { margin: 0; overflow: hidden; border: 1px solid var(--agui-border); border-radius: var(--agui-radius) }
  figcaption { display: flex; gap: 1em; justify-content: space-between; padding: .5em 1em; font-size: .8125em; background: var(--agui-subtle) }
  figcaption > * { min-width: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
  figcaption b { font-weight: 600 }
  figcaption span { flex: none; max-width: 70%; color: var(--agui-muted) }
  [data-plain][data-state=running] { border: 0; border-radius: 0 }
  [data-plain][data-state=running] figcaption { padding: 0 0 .5em; background: none }
  iframe { display: block; width: 100%; height: 100%; border: 0 }
  .stage { height: 200px }
  [role=status] { display: flex; gap: 1em; align-items: center; justify-content: space-between; font-size: .875em }
  [role=status]:not(:empty) { padding: .9em .93em }
  figure:has(button) .stage { height: 0 !important; visibility: hidden }
  figure:not([data-state=closed]) [role=status] b { color: var(--agui-danger) }
  [role=status] b { font-weight: 500 }
  small { display: block; font-size: .93em; color: var(--agui-muted); overflow-wrap: anywhere }
  button { flex: none; padding: .4em .9em; border: 1px solid var(--agui-border); border-radius: calc(var(--agui-radius) * .75); background: none; color: inherit; font: inherit; cursor: pointer }
  button:hover { background: var(--agui-subtle) }
  button:focus-visible { outline: 2px solid var(--agui-accent); outline-offset: 2px }
`);

export class Frame {
  title = "";
  #words = ENGLISH;
  #name = create("b");
  #source = create("span");
  #stage = Object.assign(create("div"), { className: "stage" });
  #status = Object.assign(create("div"), { role: "status" });
  #figure = create("figure", create("figcaption", this.#name, this.#source));
  #iframe = create("iframe");
  #host = create("div");
  /** A frame in a shadow tree is not among `top.frames`, so no app can find another. */
  root = this.#host.attachShadow({ mode: "open" });
  #listening = new AbortController();
  #restart;

  /**
   * @param {HTMLElement} element
   * @param {{ receive: (message: any) => void, restart: () => void }} handlers
   */
  constructor(element, { receive, restart }) {
    this.#restart = restart;
    this.#iframe.setAttribute("sandbox", "allow-scripts allow-forms");
    this.#iframe.referrerPolicy = "no-referrer";
    this.#figure.append(this.#stage, this.#status);
    this.root.adoptedStyleSheets = [sheet];
    this.root.append(this.#figure);
    element.replaceChildren(this.#host);
    const hear = (/** @type {MessageEvent} */ { source, data }) =>
      source && source === this.#iframe.contentWindow && receive(data);
    addEventListener("message", hear, { signal: this.#listening.signal });
  }

  /**
   * @param {string | undefined} title
   * @param {string | undefined} server
   * @param {string} locale
   */
  label(title, server, locale) {
    this.#words = /^zh\b/i.test(locale) ? CHINESE : ENGLISH;
    this.#iframe.title = this.#name.textContent = this.title = title || this.#words.app;
    this.#source.textContent = [this.#words.foreign, server].filter(Boolean).join(" · ");
  }

  /**
   * @param {URL} url
   * @param {boolean} hasBorder
   */
  load(url, hasBorder) {
    this.#figure.toggleAttribute("data-plain", !hasBorder);
    this.#iframe.src = url.href;
    this.#stage.append(this.#iframe);
  }

  /**
   * @param {State} state
   * @param {string} [cause]
   */
  unload(state, cause) {
    this.#iframe.remove();
    this.show(state, cause);
  }

  /**
   * @param {State} state
   * @param {string} [cause]
   */
  show(state, cause) {
    this.#figure.dataset.state = state;
    this.#figure.ariaBusy = String(state === "starting");
    if (state === "starting" || state === "running") return this.#status.replaceChildren();
    const button = create("button", this.#words.restart);
    Object.assign(button, { type: "button", onclick: this.#restart });
    const text = create(
      "span",
      create("b", this.#words[state]),
      cause ? create("small", cause) : "",
    );
    this.#status.replaceChildren(text, button);
  }

  /** @param {number} height */
  resize(height) {
    this.#stage.style.height = `${Math.min(Math.max(Math.ceil(height), 0), MAX_HEIGHT)}px`;
  }

  /** @param {string} theme */
  setTheme(theme) {
    this.#iframe.style.colorScheme = theme;
  }

  /** @param {object} message */
  send(message) {
    // An opaque origin has no name to give.
    this.#iframe.contentWindow?.postMessage({ jsonrpc: "2.0", ...message }, "*");
  }

  /** Takes it out of sight and out of its block alive, and gives whether the browser can. */
  setAside() {
    const page = /** @type {any} */ (document.documentElement);
    if (!page.moveBefore || !this.#host.isConnected) return false;
    this.#host.style.setProperty("display", "none", "important");
    page.moveBefore(this.#host, null);
    return true;
  }

  remove() {
    this.#listening.abort();
    this.#host.remove();
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {(Node | string)[]} children
 */
function create(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}
