/** Runs in each page before its own scripts, and keeps hold of its links to a gateway. */
export function tapLinks() {
  const page = /** @type {typeof window & { agui?: any }} */ (window);
  const { fetch, WebSocket } = page;
  /** @type {Set<() => void>} */
  const links = new Set();
  /** @type {{ url: string, stream: string, token?: string, proof?: string } | undefined} */
  let source;
  /** @type {any} */
  let handle;

  /** @type {(url: string, handshake: string, token?: string) => void} */
  const remember = (url, handshake, token) => {
    const next = { token, ...JSON.parse(handshake), url: url.replace(/^ws|\/\w+$/g, toHttp) };
    if (next.stream && (!source || source.stream === next.stream)) source = { ...source, ...next };
  };
  const toHttp = (/** @type {string} */ part) => (part === "ws" ? "http" : "");

  const tap = (page.__AGUI_TEST__ = /** @type {typeof page.__AGUI_TEST__} */ ({
    isOffline: false,
    cut() {
      links.forEach((cut) => cut());
      links.clear();
    },
    handle: () => (handle ??= page.agui?.join()),
    async request(path, body) {
      if (!source) throw new Error("the page has not connected to a stream");
      const { url, stream, token, proof } = source;
      const response = await fetch(url + path.replace("{id}", stream), {
        method: body ? "POST" : "GET",
        body: body && JSON.stringify({ stream, proof, ...body }),
        headers: token ? { authorization: `Bearer ${token}` } : {},
        credentials: token ? "omit" : "include",
      });
      if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
      return response.text();
    },
  }));

  page.WebSocket = class extends WebSocket {
    /** @param {ConstructorParameters<typeof WebSocket>} parts */
    constructor(...parts) {
      const isLink = String(parts[0]).endsWith("/agui/ws");
      // Playwright can lead a request to a replay but not a socket, so the page is left with SSE.
      if (isLink && (tap.isOffline || page.__AGUI_REPLAY__)) throw new TypeError("no network");
      super(...parts);
      if (isLink) links.add(() => this.close());
    }

    /** @param {any} message */
    send(message) {
      if (this.url.endsWith("/agui/ws")) remember(this.url, message);
      super.send(message);
    }
  };

  page.fetch = (resource, init) => {
    const route = /\/agui\/(watch|input|data)$/.exec(String(resource))?.[1];
    if (route && tap.isOffline) return Promise.reject(new TypeError("no network"));
    if (route !== "watch" || typeof init?.body !== "string") return fetch(resource, init);
    const bearer = new Headers(init.headers).get("authorization")?.replace(/^Bearer /, "");
    remember(String(resource), init.body, bearer);
    const link = new AbortController();
    links.add(() => link.abort());
    const signal = AbortSignal.any([link.signal, init.signal ?? link.signal]);
    return fetch(resource, { ...init, signal });
  };
}
