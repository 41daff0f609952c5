// The page's side of MCP Apps. It answers what concerns only the page, and passes the rest to the
// gateway, which decides what an app may do.

import { Frame, MAX_HEIGHT } from "./frame.js";
import { Surroundings } from "./surroundings.js";

/**
 * Where an app stands, and the way to its gateway with the viewer's credentials.
 *
 * @typedef {object} Place
 * @property {string} url
 * @property {string} stream
 * @property {string} [proof]
 * @property {string} slot
 * @property {string} blockId
 * @property {(body: string) => Promise<string>} post
 */

/** How long an app may take to start before its block says so, in milliseconds. */
const START_TIME = 10_000;
const TEARDOWN_TIME = 2000;
/** Over HTTP/1.1 a page has six connections, and slow tools must leave it some. */
const MOST_IN_FLIGHT = 3;
const MOST_WAITING = 100;

/** @type {Map<HTMLElement, App>} */
const apps = new Map();

/**
 * Shows the app that an `<agui-component>` describes, or gives it new props.
 *
 * @param {HTMLElement} element
 * @param {Place} place
 */
export function show(element, place) {
  const props = JSON.parse(element.dataset.props ?? "{}");
  const { server, resourceUri, htmlContent, csp } = props;
  const key = ["agui-app", place.stream, place.slot, place.blockId, element.dataset.onAction].join(
    " ",
  );
  const identity = JSON.stringify([
    key,
    element.dataset.part,
    server,
    resourceUri,
    htmlContent,
    csp,
  ]);
  if (apps.get(element)?.identity !== identity) leaving(element);
  const app = apps.get(element) ?? new App(element, key, identity);
  apps.set(element, app);
  app.update(props, place);
}

/**
 * Ends the apps in a node that is about to leave the page, or has left it.
 *
 * @param {Node} node
 */
export function leaving(node) {
  for (const [element, app] of apps) {
    if (node.contains(element) && apps.delete(element)) app.remove();
  }
}

class App {
  /** @type {Record<string, any>} */
  #props = {};
  /** @type {Place | undefined} */
  #place;
  /** @type {any} The gateway's answer to opening the app. */
  #opened;
  /** @type {Record<string, string> | undefined} What it was last told, once it has started. */
  #told;
  /** Aborts when the document in the frame goes, so that its answers reach no other. */
  #life = new AbortController();
  /** @type {Promise<unknown>[]} */
  #lanes = Array(MOST_IN_FLIGHT).fill(Promise.resolve());
  /** @type {number[]} */
  #loads = Array(MOST_IN_FLIGHT).fill(0);
  /** @type {(value?: unknown) => void} */
  #tornDown = () => {};
  #part;
  #key;
  #frame;
  #surroundings;

  /**
   * @param {HTMLElement} element
   * @param {string} key
   * @param {string} identity
   */
  constructor(element, key, identity) {
    this.#part = element.dataset.part;
    this.#key = key;
    this.identity = identity;
    this.#frame = new Frame(element, {
      receive: (message) => this.#receive(message),
      restart: () => this.#open(),
    });
    this.#surroundings = new Surroundings(this.#frame.root, () => this.#tell());
  }

  /**
   * @param {Record<string, any>} props
   * @param {Place} place
   */
  update(props, place) {
    const isNew = !this.#place;
    [this.#props, this.#place] = [props, place];
    this.#frame.label(props.title, props.server, this.#surroundings.locale);
    if (isNew) this.#open();
    else this.#tell();
  }

  async remove() {
    this.#surroundings.stop();
    if (this.#told && this.#frame.setAside()) await this.#teardown();
    this.#endLife();
    this.#frame.remove();
  }

  async #open() {
    const life = this.#begin();
    this.#frame.unload("starting");
    const { result, error } = await this.#ask();
    if (life.aborted) return;
    if (error) return this.#stop("unavailable", error.message);
    this.#opened = result;
    const folder = new URL(`${this.#place?.url}/mcp/`, document.baseURI);
    this.#frame.load(new URL(result.frame, folder), result.hasBorder);
  }

  /** An app that starts late is shown after all. */
  #begin() {
    const life = this.#endLife();
    setTimeout(() => life.aborted || this.#told || this.#frame.show("silent"), START_TIME);
    return life;
  }

  #endLife() {
    this.#life.abort();
    [this.#life, this.#told] = [new AbortController(), undefined];
    return this.#life.signal;
  }

  /**
   * @param {import("./frame.js").State} state
   * @param {string} [cause]
   */
  #stop(state, cause) {
    this.#endLife();
    this.#frame.unload(state, cause);
  }

  #teardown() {
    this.#frame.send({ id: "teardown", method: "ui/resource-teardown", params: {} });
    return new Promise((done) => setTimeout((this.#tornDown = done), TEARDOWN_TIME));
  }

  /** @param {{ id?: string | number, method?: string, params?: any }} message */
  async #receive({ id, method, params = {} }) {
    if (method === undefined) return id === "teardown" && this.#tornDown();
    if (id === undefined) return this.#notice(method, params);
    const life = this.#life.signal;
    const answer = await this.#answer(method, params);
    if (!life.aborted) this.#frame.send({ id, ...answer });
  }

  /**
   * @param {string} method
   * @param {any} params
   */
  async #notice(method, params) {
    switch (method.replace("ui/notifications/", "")) {
      // This comes again if the frame is moved, since that reloads it.
      case "sandbox-proxy-ready": {
        this.#begin();
        const { html, limits } = this.#opened;
        const { theme } = this.#surroundings.read();
        const resource = { html, limits, theme, title: this.#frame.title };
        return this.#notify("sandbox-resource-ready", resource);
      }
      case "sandbox-resource-left":
        return this.#stop("left");
      case "initialized":
        this.#told ??= {};
        this.#frame.show("running");
        return this.#tell();
      case "size-changed":
        return this.#frame.resize(params.height);
      case "request-teardown": {
        const life = this.#life.signal;
        await this.#teardown();
        return life.aborted || this.#stop("closed");
      }
      case "notifications/message":
        return console.debug("%s", `MCP App "${this.#frame.title}":`, params.data);
    }
  }

  /**
   * @param {string} method
   * @param {any} params
   */
  async #answer(method, params) {
    switch (method) {
      case "ui/initialize": {
        const { greeting } = this.#opened;
        const viewState = this.#viewState();
        const hostContext = { ...greeting.hostContext, ...this.#context(), viewState };
        return { result: { ...greeting, hostContext } };
      }
      case "ping":
        return { result: {} };
      case "ui/request-display-mode":
        return { result: { mode: "inline" } };
      case "ui/set-view-state":
        return this.#keepViewState(params.state);
      case "ui/open-link": {
        const { result, error } = await this.#ask({ method, params });
        if (error) return { error };
        // Opening uses the gesture up, so one click opens one link.
        if (!navigator.userActivation.isActive) return refusal("the user's gesture is used up");
        window.open(result.url, "_blank", "noopener,noreferrer");
        return { result: {} };
      }
      default:
        return this.#queue({ method, params });
    }
  }

  /** Sends the app what it has not heard yet. */
  #tell() {
    const { title, server, toolInput, toolResult, toolCancelled } = this.#props;
    this.#frame.label(title, server, this.#surroundings.locale);
    const news = {
      "host-context-changed": this.#context(),
      "tool-input": (toolInput ?? toolResult) && { arguments: toolInput ?? {} },
      "tool-result": toolResult && { content: [], ...toolResult },
      "tool-cancelled": toolCancelled && { reason: toolCancelled },
    };
    for (const [name, params] of Object.entries(news)) {
      const json = JSON.stringify(params);
      if (!this.#told || !params || this.#told[name] === json) continue;
      this.#told[name] = json;
      this.#notify(name, params);
    }
  }

  #context() {
    const { width, ...context } = this.#surroundings.read();
    this.#frame.setTheme(context.theme);
    return { ...context, containerDimensions: { width, maxHeight: MAX_HEIGHT } };
  }

  /**
   * @param {string} name
   * @param {object} params
   */
  #notify(name, params) {
    this.#frame.send({ method: `ui/notifications/${name}`, params });
  }

  /** @param {{ method: string, params: object }} call */
  async #queue(call) {
    if (this.#loads.reduce((sum, load) => sum + load) >= MOST_WAITING) {
      return refusal(`over the limit of ${MOST_WAITING} open requests; wait for their answers`);
    }
    // Each context replaces the one before, and a message may count on it, so these keep order.
    const lane = call.method.startsWith("ui/")
      ? 0
      : this.#loads.lastIndexOf(Math.min(...this.#loads));
    const life = this.#life.signal;
    this.#loads[lane]++;
    const answer = this.#lanes[lane].then(() => (life.aborted ? {} : this.#ask(call)));
    return (this.#lanes[lane] = answer.finally(() => this.#loads[lane]--));
  }

  /**
   * Passes a call to the gateway, or with none, opens the app.
   *
   * @param {object} [call]
   * @returns {Promise<{ result?: any, error?: { code: number, message: string } }>}
   */
  async #ask(call) {
    const { stream, proof, slot, blockId, post } = /** @type {Place} */ (this.#place);
    const message = call && { ...call, app: this.#opened.app };
    try {
      const body = JSON.stringify({ stream, proof, slot, blockId, part: this.#part, message });
      return JSON.parse(await post(body));
    } catch (fault) {
      return refusal(/** @type {Error} */ (fault).message);
    }
  }

  /** Like a draft, it stays in its tab. Another app in the same block does not get it. */
  #viewState() {
    try {
      const { app, state } = JSON.parse(sessionStorage.getItem(this.#key) ?? "{}");
      return app === this.#opened.app ? state : null;
    } catch {
      return null;
    }
  }

  /** @param {unknown} state */
  #keepViewState(state) {
    const { maxBytes } = this.#opened.greeting.hostCapabilities.viewState;
    if (typeof state !== "object" || new Blob([JSON.stringify(state)]).size > maxBytes) {
      return refusal(`\`state\` must be null, or an object of at most ${maxBytes} bytes`, -32602);
    }
    try {
      sessionStorage.setItem(this.#key, JSON.stringify({ app: this.#opened.app, state }));
      return { result: {} };
    } catch {
      return refusal("the browser's storage is full or turned off");
    }
  }
}

/** @param {string} message */
const refusal = (message, code = -32000) => ({ error: { code, message } });
