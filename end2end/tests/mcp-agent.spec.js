// The model agent with the tools of an MCP server.

import { expect } from "../support/fixtures.js";
import { test as base, inside, started } from "../support/mcp.js";
import { ScriptedModel, call } from "../support/model.js";

const TRANSCRIPT = '<agui-slot name="chat:transcript:main"></agui-slot>';

const test = base.extend({
  model: ({}, use) => new ScriptedModel().serve(use),
  gatewayOptions: ({ mcpArguments, model }, use) =>
    use({ args: [...mcpArguments, "--agent", `chat=openai:${model.url}#scripted`] }),

  /** Has the model call a tool and answer, and gives what it was told of the call. */
  useTool: async ({ page, show, model }, use) => {
    await show(TRANSCRIPT);
    await use(async (name, args = {}) => {
      const answer = `Answer ${model.requests.length}.`;
      model.reply(call(name, args));
      model.reply(answer);
      await page.evaluate(() => window.connection.prompt("Go on"));
      await expect(page.getByText(answer)).toBeVisible();
      return model.requests.at(-1).messages.at(-1).content;
    });
  },
});

test("a tool's app shows, and talks back to the model", async ({ page, useTool, model }) => {
  expect(await useTool("shop__show_counter", { label: "Guests" })).toContain(
    "The counter is at 0.",
  );
  const offered = model.requests[0].tools.map((tool) => tool.function);
  expect(offered.map(({ name }) => name)).not.toContain("shop__add");
  expect(offered.find(({ name }) => name === "shop__show_counter").parameters.required).toEqual([
    "label",
  ]);

  const counter = await started(page, "show_counter");
  await expect(counter.locator("p").first()).toHaveText("Guests 0");
  expect(await counter.evaluate(() => window.app.getHostContext().toolInfo.tool.name)).toBe(
    "show_counter",
  );
  await counter.evaluate(() =>
    window.app.updateModelContext({ structuredContent: { picked: "北区" } }),
  );
  model.reply("Because it is new.");
  await counter.getByLabel("Message").fill("Why zero?");
  await counter.getByLabel("Message").press("Enter");
  await expect(page.getByText("Because it is new.")).toBeVisible();
  expect(model.requests).toHaveLength(3);
  const { role, content } = model.requests[2].messages.at(-1);
  expect(role).toBe("user");
  expect(content).toContain("Why zero?");
  expect(content).toContain("北区");
});

test("a tool's A2UI shows as a surface, and stays out of the prompt", async ({ page, useTool }) => {
  const told = await useTool("shop__show_order");
  expect(told).toContain("Order 7.");
  expect(told).not.toContain("createSurface");
  await expect(page.locator(".agui-surface")).toHaveText("Order 7 has shipped");
  await useTool("shop__show_stock");
  await expect(page.locator(".agui-surface").last()).toHaveText("12 left");
  await expect(page.locator("iframe")).toHaveCount(0);

  // Only the tool's own app can draw this one.
  await useTool("shop__show_foreign");
  await expect(inside(page, "show_foreign").locator("output")).toHaveText("5");
});

test("the model hears of failures, and cannot call an app's own tool", async ({
  page,
  useTool,
  shop,
}) => {
  expect(await useTool("shop__fail")).toContain("Out of stock.");
  expect(await useTool("shop__add", { step: 1 })).toContain("no such tool");
  expect(shop.calls.map(({ name }) => name)).toEqual(["fail"]);
  shop.stop();
  expect(await useTool("shop__refund")).toMatch(/cannot be reached|no such tool/);
  await expect(page.locator(".agui-tool[data-status=failed]")).toHaveCount(3);
  await expect(page.locator("iframe")).toHaveCount(0);
});
