// What tests do inside a page.

/** Resolves once the page has been laid out and painted again. */
export const nextFrame = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

/** Pushes frames, and waits until the page shows the last edit among them. */
export async function pushAndPaint(page, stream, ...frames) {
  await page.evaluate(() => {
    const note = ({ detail }) => (window.painted = detail.seq);
    addEventListener("agui-update", (window.notePaint ??= note));
  });
  const { seq } = await stream.push(...frames);
  await page.waitForFunction((seq) => window.painted >= seq, seq);
}

/** Selects the first stretch of one text node that reads `text`. */
export const select = (locator, text) =>
  locator.evaluate((element, text) => {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (texts.nextNode() && !texts.currentNode.data.includes(text));
    const [node, at] = [texts.currentNode, texts.currentNode.data.indexOf(text)];
    getSelection().setBaseAndExtent(node, at, node, at + text.length);
    return new Promise((done) => document.addEventListener("selectionchange", () => done()));
  }, text);

export const selected = (page) => page.evaluate(() => getSelection().toString());

/** Gives a function that tells what the live region holds. Call it before the page is opened. */
export async function listenToAnnouncements(page) {
  await page.addInitScript(() => {
    const { attachShadow } = Element.prototype;
    Element.prototype.attachShadow = function (options) {
      const root = attachShadow.call(this, options);
      if (this.ariaLive === "polite") window.liveRegion = root;
      return root;
    };
  });
  return () => page.evaluate(() => [...window.liveRegion.children].map((it) => it.textContent));
}

/** Keeps each instance of wasm in `window.instances`. Call it before the page is opened. */
export const countInstances = (page) =>
  page.addInitScript(() => {
    window.instances = [];
    for (const name of ["instantiate", "instantiateStreaming"]) {
      const make = WebAssembly[name];
      WebAssembly[name] = async (...parts) => {
        const made = await make(...parts);
        // The built-in components are a part of another instance, and export nothing.
        const instance = made.instance ?? made;
        if (instance.exports.memory) window.instances.push(instance);
        return made;
      };
    }
  });

/** Keeps the wasm from arriving until the function that this gives is called. */
export async function holdWasm(page) {
  const { promise: released, resolve: release } = Promise.withResolvers();
  await page.route("**/*.wasm", (route) => released.then(() => route.continue()));
  return release;
}
