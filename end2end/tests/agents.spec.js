// Agents on their real SDKs, behind `agui serve --agent`, as a user meets them in a page.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { asgiAgent, nodeAgent, pushingAgent } from "../support/agents.js";
import { test as base, expect } from "../support/fixtures.js";
import { root } from "../support/locations.js";
import { ScriptedModel, call, more } from "../support/model.js";

const slot = (agent) => `<agui-slot id="${agent}" name="${agent}:transcript:main"></agui-slot>`;
const ask = (page, text, agent) =>
  page.evaluate(([text, agent]) => window.connection.prompt(text, agent), [text, agent]);
const stop = (page, agent) => page.evaluate((agent) => window.connection.stop(agent), agent);
const hasEnded = (page, status, agent = "chat") =>
  expect.poll(() => page.evaluate((it) => window.connection.runs[it]?.status, agent)).toBe(status);
const lastText = (page) => page.locator('[data-format="text/markdown"]').last();
const button = (page, name) => page.getByRole("button", { name, exact: true });
const LOST = [/ERR_CONNECTION_REFUSED|ERR_CONNECTION_RESET|WebSocket connection/];

const submit = (page) => page.locator("form.agui-form").last().locator(".agui-primary").click();
const pressApprove = (page) => button(page, "Approve").click();
async function tickApproved(page) {
  await page
    .getByRole("checkbox", { name: /approved/i })
    .last()
    .check();
  await submit(page);
}
async function typeYes(page) {
  await page.getByLabel("Your answer").last().fill("yes");
  await submit(page);
}

const a2a = (version) => ({
  name: `the A2A SDK, speaking ${version}`,
  kind: "a2a",
  start: () => asgiAgent("a2a_agent", { A2A_VERSION: version }),
  approve: typeYes,
});
const AGENTS = [
  {
    name: "pydantic-ai",
    kind: "ag-ui",
    start: () => asgiAgent("ag_ui_agent"),
    approve: tickApproved,
  },
  {
    name: "the AI SDK",
    kind: "ai-sdk",
    start: () => nodeAgent("ai-sdk-agent.js"),
    approve: pressApprove,
  },
  a2a("1.0"),
  a2a("0.3"),
  { name: "LangChain", approve: pressApprove },
];

for (const { name, kind, start, approve } of AGENTS) {
  const test = kind
    ? base.extend({
        agent: ({}, use, testInfo) => start().serve(use, testInfo),
        gatewayOptions: ({ agent }, use) =>
          use({ args: ["--agent", `chat=${kind}:${agent.origin}`] }),
      })
    : base.extend({
        agent: async ({ stream }, use, testInfo) => {
          const agent = pushingAgent("langchain_agent.py", stream);
          await use(agent);
          agent.stop();
          await testInfo.attach("agent log", { body: agent.log });
        },
      });

  test(`a whole conversation with ${name}`, async ({
    page,
    show,
    gateway,
    stream,
    agent,
    problems,
  }) => {
    test.slow();
    problems.expect(...LOST);
    await show(slot("chat"));

    await test.step("text", async () => {
      await ask(page, "What shall I take?");
      // The agent may still be importing its SDK.
      await expect(page.locator("strong")).toHaveText("light", { timeout: 90_000 });
      await hasEnded(page, "completed");
    });

    await test.step("a tool", async () => {
      await ask(page, "And the weather?");
      await expect(lastText(page)).toHaveText("The tool said: Sunny in 杭州");
      await hasEnded(page, "completed");
      if (kind === "a2a") await expect(page.getByText("Completed", { exact: true })).toHaveCount(2);
      else
        await expect(page.locator('.agui-tool[data-status="done"]')).toContainText("get_weather");
    });

    await test.step("an approval, answered after a restart and a reload", async () => {
      await ask(page, "Book a room");
      await expect(page.locator('[data-format="form"], [data-format="question"]')).toBeVisible();
      await gateway.restart();
      await page.reload();
      await page.waitForFunction(() => window.connection.state === "live");
      const { violations } = await new AxeBuilder({ page }).include("agui-slot").analyze();
      expect(violations).toEqual([]);
      await approve(page);
      await expect(lastText(page)).toHaveText("The tool said: Booked Lakeside");
      await page.waitForFunction(() =>
        Object.values(window.connection.runs).every((run) => run.status !== "running"),
      );
      await expect(page.locator('.agui-tool[data-status="failed"]')).toHaveCount(0);
    });

    await test.step("a question that the user walks away from", async () => {
      await ask(page, "Book another");
      const question = page.locator('[data-format="form"], [data-format="question"]').nth(1);
      await expect(question).toHaveAttribute("data-state", "open");
      await ask(page, "No, never mind");
      await expect(question).toHaveAttribute("data-state", "stopped");
      await hasEnded(page, "completed");
      await expect(lastText(page)).not.toContainText("Book");
    });

    await test.step("Stop", async () => {
      await ask(page, "Count for me");
      await expect(lastText(page)).toContainText("1 2 3");
      await stop(page);
      await expect(lastText(page)).toHaveAttribute("data-state", "stopped");
      await expect.poll(() => agent.log).toContain("the count has ended");
      if (kind === "a2a") await expect(page.getByText("Cancelled")).toBeVisible();
    });

    await test.step("a crash", async () => {
      await ask(page, "Now crash");
      await expect(page.getByText("The answer failed.")).toBeVisible();
      await expect(lastText(page)).toHaveText("Looking that up");
      await expect(button(page, "Retry")).toBeVisible();
      expect(await stream.html("chat:transcript:main")).not.toContain("private stack trace");
    });

    await test.step("a later turn knows the first", async () => {
      await ask(page, "Do you remember?");
      await expect(lastText(page)).toContainText("Your first question was: What shall I take?");
      await hasEnded(page, "completed");
    });

    if (kind === "a2a") {
      await test.step("A2UI, with the action and the data model going back", async () => {
        await ask(page, "A survey, please");
        await page.getByLabel("City").fill("杭州");
        await button(page, "Vote").click();
        await expect(lastText(page)).toHaveText("The tool said: vote for 杭州");
      });
    }

    if (kind) {
      await test.step("the agent's process dies, and Retry works once it is back", async () => {
        await ask(page, "Count again");
        await expect(lastText(page)).toContainText("1 2 3");
        await agent.stop();
        await hasEnded(page, "failed");
        await agent.start();
        await button(page, "Retry").click();
        await expect(lastText(page)).toHaveAttribute("data-state", "open");
        await expect(lastText(page)).toContainText("1 2 3");
      });
    }
  });
}

const test = base.extend({
  model: ({}, use) => new ScriptedModel().serve(use),
  gatewayOptions: async ({ model }, use) => {
    const before = process.env;
    process.env = { ...before, OPENAI_API_KEY: "for-openai-only", AGUI_KEY_NOTES: "for-notes" };
    await use({
      args: ["chat", "notes"].flatMap((it) => ["--agent", `${it}=openai:${model.url}#tiny`]),
    });
    process.env = before;
  },
});

test("two agents on one page each have their own run and Stop", async ({ page, show, model }) => {
  model.reply("Planning", new Promise(() => {}));
  const { promise: rest, resolve: goOn } = Promise.withResolvers();
  model.reply("Noting", rest);
  await show(slot("chat") + slot("notes"));
  await ask(page, "Plan", "chat");
  await expect(page.locator("#chat")).toContainText("Planning");
  await ask(page, "Note", "notes");
  await expect(page.locator("#notes")).toContainText("Noting");
  await stop(page, "chat");
  await hasEnded(page, "stopped", "chat");
  goOn(" it down");
  await hasEnded(page, "completed", "notes");
  await expect(page.locator("#notes .agui-markdown")).toHaveText("Noting it down");
  expect(model.requests[1].messages.slice(1)).toEqual([{ role: "user", content: "Note" }]);
  expect(model.requests[1].model).toBe("tiny");
  expect(model.requests.map((it) => it.authorization)).toEqual(["Bearer none", "Bearer for-notes"]);
});

test("a model's surface grows while it is generated, and its button answers", async ({
  page,
  show,
  model,
}) => {
  const catalogId = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";
  const components = [
    { id: "root", component: "Column", children: ["title", "go"] },
    { id: "title", component: "Text", text: "Lakeside, 2 nights" },
    { id: "label", component: "Text", text: "Book" },
    { id: "go", component: "Button", child: "label", action: { event: { name: "book" } } },
  ];
  const args = JSON.stringify({
    messages: [
      { version: "v0.9", createSurface: { surfaceId: "offer", catalogId } },
      { version: "v0.9", updateComponents: { surfaceId: "offer", components } },
    ],
  });
  const cut = args.indexOf('"Book"');
  const { promise: rest, resolve: goOn } = Promise.withResolvers();
  model.reply(
    { reasoning_content: "An offer fits best." },
    call("render_a2ui", args.slice(0, cut)),
    rest,
  );
  model.reply("Here is an offer.");
  model.reply("It is booked.");

  await show(slot("chat"));
  await ask(page, "Find a room");
  await expect(page.getByText("Lakeside, 2 nights")).toBeVisible();
  await expect(button(page, "Book")).toHaveCount(0);
  goOn(more(args.slice(cut)));
  await hasEnded(page, "completed");
  await expect(page.getByText("An offer fits best.")).toBeHidden();
  await page.getByText("Reasoning").click();
  await expect(page.getByText("An offer fits best.")).toBeVisible();
  await button(page, "Book").click();
  await expect(lastText(page)).toHaveText("It is booked.");
  expect(model.requests[2].messages.at(-1).content).toContain("`book` on `offer`");
});

for (const [doc, file] of [
  ["ag-ui", "ag_ui_agent.py"],
  ["ai-sdk", "ai-sdk-agent.js"],
  ["a2a", "a2a_agent.py"],
  ["python", "langchain_agent.py"],
]) {
  base(`docs/${doc}.md shows ${file} as it is run here`, () => {
    const read = (path) => readFileSync(join(root, path), "utf8").replaceAll("\r\n", "\n");
    expect(read(`docs/${doc}.md`)).toContain(read(`examples/agents/${file}`));
  });
}
