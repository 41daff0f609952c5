// Gives each test a server of its own, with an empty store.

import { Program, test as base } from "./kit/index.js";

export { expect } from "./kit/index.js";

export const test = base.extend({
  baseURL: async ({}, use, testInfo) => {
    const server = new Program((address, data) => ({
      file: process.env.AGUI_SERVER_BIN,
      env: { LEPTOS_SITE_ADDR: address, AGUI_DATA: data },
    }));
    await server.serve(() => use(server.origin), testInfo);
  },
});
