import AxeBuilder from "@axe-core/playwright";
import { a2ui, basicExamples } from "../support/a2ui.js";
import { NONCE, connector, end, expect, loader, test } from "../support/fixtures.js";

const SHEET = `body { font: 15px system-ui; columns: 22em }
  agui-slot { break-inside: avoid; margin-bottom: 2em }`;

/** One example shows components of an application's own. */
const REGISTER = `<script nonce="${NONCE}">
  agui.registerComponent("custom-grid", { mount() {} });
  agui.registerComponent("custom-slider", { mount: (it, { label }) => it.append(label) });
</script>`;

const parts = (page) =>
  page.$$eval("form > [class^=a2-]", (roots) =>
    roots.map((root) => {
      const copy = root.cloneNode(true);
      copy.querySelectorAll("agui-component").forEach((own) => own.remove());
      return copy.textContent;
    }),
  );

for (const [version, count] of Object.entries({ v0_9: 44, v1_0: 43 })) {
  test(`each ${version} example renders on the server and hydrates in place`, async ({
    page,
    host,
    gateway,
    stream,
  }) => {
    const examples = basicExamples(version);
    expect(examples).toHaveLength(count);
    let slots = "";
    for (const { slot, messages, customComponents = [] } of examples) {
      const { errors = [] } = await stream.push(...messages.map((it) => a2ui(it, slot)), end);
      expect(errors, slot).toHaveLength(Math.sign(customComponents.length));
      slots += `<agui-slot name="${slot}">${await stream.html(slot)}</agui-slot>`;
    }
    const { promise: scripts, resolve: hydrate } = Promise.withResolvers();
    const styles = `<link rel="stylesheet" nonce="${NONCE}" href="${gateway.url}/elements.css">`;
    const url = host.page([`${styles}<main>${slots}</main><hr>`, scripts], { css: SHEET });
    await page.goto(url, { waitUntil: "commit" });
    await page.locator("body > hr").waitFor({ state: "attached" });
    const rendered = await parts(page);
    expect(rendered.filter(Boolean)).toHaveLength(count);
    await expect(page.locator(".agui-unavailable, .agui-skeleton")).toHaveCount(0);
    await page.evaluate(() => (window.served = [...document.querySelectorAll("[class^=a2-]")]));

    hydrate(loader(gateway.url) + connector(stream.options) + REGISTER);
    await expect(page.locator("agui-slot[data-state=live]")).toHaveCount(count);
    expect(await parts(page)).toEqual(rendered);
    const replaced = () => window.served.filter((it) => !it.isConnected).map((it) => it.outerHTML);
    expect(await page.evaluate(replaced)).toEqual([]);
    const overflows = (forms) =>
      forms.filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.innerText);
    expect(await page.$$eval("form", overflows)).toEqual([]);

    // The examples choose their own levels of headings.
    const axe = new AxeBuilder({ page }).include("main").options({ preload: false });
    const { violations } = await axe.disableRules("heading-order").analyze();
    expect(violations).toEqual([]);
  });
}
