// The `test` for what happens between a gateway and a page, on either transport.

import { closePages, test as base } from "./fixtures.js";
import { Nginx } from "./nginx.js";
import { Relay } from "./relay.js";

export const SLOT = "chat:transcript:main";
export const TRANSCRIPT = `<agui-slot name="${SLOT}"></agui-slot>`;
export const CONTROLS = `
  <form data-agui-input><input type="hidden" name="type" value="prompt">
    <textarea name="text" aria-label="Question"></textarea><button>Send</button></form>
  <form data-agui-input><button name="type" value="stop">Stop</button></form>`;

/** What the browser logs by itself when a request fails. */
export const FAILED_REQUESTS = [/WebSocket connection/, /Failed to load resource/];

export const test = base.extend({
  transport: [undefined, { option: true }],

  relay: async ({ gateway, context }, use) => {
    const relay = new Relay();
    await relay.start(gateway.origin);
    await use(relay);
    await closePages(context);
    relay.stop();
  },

  nginx: async ({ context }, use) => {
    const nginx = new Nginx();
    await use(nginx);
    await closePages(context);
    await nginx.stop();
  },

  /** `chat(tab)` opens a transcript with a prompt box and Stop, connected through `relay`. */
  chat: async ({ page, show, relay, transport, problems }, use) => {
    problems.expect(...FAILED_REQUESTS);
    await use(async (tab = page, html = TRANSCRIPT + CONTROLS) => {
      await show(html, { tab, connect: { ...relay.options, transport } });
      return tab;
    });
  },
});

/** Declares the tests once for each transport. */
export function onEachTransport(declare) {
  for (const transport of ["websocket", "sse"]) {
    test.describe(`over ${transport}`, () => {
      test.use({ transport });
      declare(transport);
    });
  }
}

export const blocks = (page) => page.locator("[data-block-id]");

export const button = (page, name) => page.getByRole("button", { name, exact: true });

export const inState = (page, state) =>
  page.waitForFunction((state) => window.connection.state === state, state, { polling: 20 });

/** Ends the delay before a reconnect, as the return of the network does. */
export const wake = (page) => page.evaluate(() => dispatchEvent(new Event("online")));

/**
 * Notes in `window.wire` all the text that a page's links bring, and in `window.states` each state
 * that its elements take. Call it before the page is opened.
 */
export const recordLinks = (page) =>
  page.addInitScript(() => {
    Object.assign(window, { wire: "", states: [] });
    addEventListener("agui-state", ({ detail }) => window.states.push(detail.state));
    window.WebSocket = class extends WebSocket {
      constructor(url) {
        super(url);
        this.addEventListener("message", ({ data }) => (window.wire += data));
      }
    };
    const { read } = ReadableStreamDefaultReader.prototype;
    ReadableStreamDefaultReader.prototype.read = async function () {
      const piece = await read.call(this);
      window.wire += new TextDecoder().decode(piece.value);
      return piece;
    };
  });

/** Waits until a page that has `recordLinks` has been sent this text. */
export const heard = (page, text) =>
  page.waitForFunction((text) => window.wire.includes(text), text, { polling: 20 });
