/** Collects page errors, console errors and warnings, and CSP violations. */
export class Problems {
  /** @type {string[]} */
  seen = [];
  /** @type {RegExp[]} */
  #expected = [];

  /** @param {RegExp[]} patterns The problems that match these pass. */
  expect(...patterns) {
    this.#expected.push(...patterns);
  }

  /**
   * Watches every page of a context. The test's own context is watched already.
   *
   * @param {import("@playwright/test").BrowserContext} context
   */
  async watch(context) {
    context.on("weberror", (event) => this.seen.push(`page error: ${event.error().stack}`));
    context.on("console", (message) => {
      if (!["error", "warning"].includes(message.type())) return;
      this.seen.push(`${message.type()}: ${message.text()} (${message.location().url})`);
    });
    await context.addInitScript(() => {
      addEventListener("securitypolicyviolation", ({ violatedDirective, blockedURI }) => {
        console.error(`CSP violation: ${violatedDirective} ${blockedURI}`);
      });
    });
  }

  get unexpected() {
    return this.seen.filter((problem) => !this.#expected.some((pattern) => pattern.test(problem)));
  }
}
