// The tutorial's portal. `cargo xtask template` runs this inside the tutorial's project.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { build } from "esbuild";
import { Program, expect, test } from "./kit/index.js";

test("the desk works in the portal, and its own tab follows", async ({
  page,
  context,
  agui,
  problems,
}, testInfo) => {
  // single-spa warns of a start that takes seconds, as that of a debug build may.
  problems.expect(/single-spa minified message #31:/);
  const files = { "/": readFileSync("portal/index.html") };
  const portal = createServer((request, response) => response.end(files[request.url]));
  await once(portal.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `http://127.0.0.1:${portal.address().port}`;
  const desk = new Program((address, data) => ({
    file: process.env.AGUI_SERVER_BIN,
    args: ["--allow-origin", origin, "--data", data],
    env: { LEPTOS_SITE_ADDR: address },
  }));

  await desk.serve(async () => {
    const built = await build({ entryPoints: ["portal/main.js"], bundle: true, write: false });
    files["/dist/main.js"] = built.outputFiles[0].text.replace(
      "http://127.0.0.1:3000",
      desk.origin,
    );
    await page.goto(origin);
    await page.getByLabel("Message").fill("打印机坏了");
    await agui.live();
    await page.getByRole("button", { name: "Send" }).click();
    await page.getByLabel("Email").fill("me@shop.example");
    await page.getByRole("button", { name: "Submit" }).click();

    const tab = await context.newPage();
    await tab.goto(`${desk.origin}/?c=second`);
    await expect(tab.locator(".card")).toContainText("打印机坏了");
    await page.getByRole("button", { name: "Close" }).click();
    await expect(tab.locator(".card.done")).toBeVisible();
    await Promise.all([page.close(), tab.close()]);
  }, testInfo);
});
