// The template's analyst, with a model in the place of its rules.

import { test as base, expect } from "../support/fixtures.js";
import { ScriptedModel, call } from "../support/model.js";

const KEY = "sk-very-secret";
const QUERY = { metric: "revenue", group_by: "region", from: "2026-01", to: "2026-12" };

const test = base.extend({
  model: ({}, use) => new ScriptedModel().serve(use),
  productEnv: ({ model }, use) =>
    use({ ANALYST_MODEL: `openai:${model.url}#tiny`, AGUI_KEY_CHAT: KEY }),
});

test("a model answers over the analyst's data, and the page says so", async ({
  page,
  product,
  model,
}) => {
  const leader = ({ messages }) => `**${JSON.parse(messages.at(-1).content).rows[0].name}** leads.`;
  model.reply(call("query_orders", { ...QUERY, metric: "sales" }));
  model.reply(call("query_orders", QUERY));
  model.reply(leader);

  await page.goto(product.origin);
  await expect(page.locator("header")).toHaveAttribute("data-live");
  await expect(page.locator(".badge")).toHaveText("Language model · generated data");
  await expect(page.locator("body")).not.toContainText(/rule/i, { useInnerText: true });
  await page.getByRole("button", { name: "Revenue by region in 2026" }).click();

  const named = page.locator(".transcript strong");
  await expect(named).toHaveText(/^(North|South|East|West|Central)$/);
  const firstRow = page.locator('[slot-name="sales:details:main"] tbody tr').first();
  await expect(firstRow).toContainText(await named.textContent());
  await expect(page.locator('[slot-name="sales:explorer:main"] tbody tr').first()).toBeAttached();
  expect(model.requests[1].messages.at(-1).content).toContain("unknown variant `sales`");
  expect(model.requests[0].authorization).toBe(`Bearer ${KEY}`);
  expect((await page.content()) + product.log).not.toContain(KEY);
});
