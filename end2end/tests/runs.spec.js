// Runs, Stop and resume, with the test in the part of an agent that pushes over HTTP.

import {
  SLOT,
  TRANSCRIPT,
  blocks,
  button,
  heard,
  inState,
  onEachTransport,
  recordLinks,
  test,
} from "../support/delivery.js";
import { append, connector, data, edit, end, expect, loader } from "../support/fixtures.js";
import { ask, status } from "../support/plain.js";

const say = (content) => data({ kind: "text", content });
const tool = (status) => data({ kind: "tool", id: "t1", name: "search", status });
const question = data({ kind: "permission", id: "q1", title: "Save the report?" });
const inRun = (run, frame) => ({ meta: { run }, ...frame });

/** All that the agent has heard. A last prompt shows that there was nothing more. */
async function expectEvents(stream, types) {
  await ask(stream, "Last");
  const events = await stream.events(types.length + 1);
  expect(events.map(({ type }) => type)).toEqual([...types, "prompt"]);
  expect(events.at(-1).text).toBe("Last");
}

onEachTransport((transport) => {
  test("a run outlasts a reload, a lost network and a closed tab", async ({
    page,
    agui,
    context,
    chat,

    stream,
  }) => {
    await chat();
    await page.getByLabel("Question").fill("Weather?");
    await button(page, "Send").click();
    await stream.events(1);
    await stream.push(tool("running"), say("Rain "));
    await page.reload();
    await expect(blocks(page)).toHaveText(["Weather?", /search Running/, "Rain"]);

    await agui.offline(() => stream.push(say("by ")));
    await expect(blocks(page).last()).toHaveText("Rain by");
    await page.close();
    await expect.poll(async () => (await status(stream)).viewers).toBe(0);
    await stream.push(say("noon."), tool("done"), end);

    const tab = await chat(await context.newPage());
    await expect(blocks(tab)).toHaveText(["Weather?", /search Done/, "Rain by noon."]);
    await expectEvents(stream, ["prompt"]);
  });

  test("Stop in a reloaded second tab ends the run in every tab", async ({
    page,
    context,
    chat,
    stream,
  }) => {
    await chat();
    const run = await ask(stream, "Weather?");
    await stream.push(tool("running"), say("Rain"));
    const second = await chat(await context.newPage());
    await second.reload();
    await inState(second, "live");
    await button(second, "Stop").click();

    for (const tab of [page, second]) {
      await expect(blocks(tab)).toHaveText(["Weather?", /search Stopped/, "Rain", /Stopped/]);
      await expect(blocks(tab).nth(2)).toHaveAttribute("data-state", "stopped");
    }
    expect((await stream.events(2))[1]).toMatchObject({ type: "stop", run });
    await expect(stream.push(say(" and more"))).rejects.toThrow(/409.*run-ended/);
  });

  test("a link that is cut after each frame, and repeats them, ends as an unbroken one", async ({
    page,
    agui,
    context,
    chat,
    show,
    relay,
    stream,
  }) => {
    const unbroken = await context.newPage();
    await show(TRANSCRIPT, { tab: unbroken });
    await recordLinks(page);
    await chat();
    relay.repeats = true;
    await ask(stream, "Weather?");
    for (const [seen, missed] of [
      ["**Rain", "** by "],
      ["中午", "。\n\n- one"],
      [" item", "\n- two"],
    ]) {
      await stream.push(say(seen));
      await heard(page, seen);
      await agui.offline(() => stream.push(say(missed)));
    }
    await stream.push(end);

    const answer = (tab) => tab.locator('[data-format="text/markdown"][data-state="done"]');
    await expect(answer(page)).toHaveText(/^Rain by 中午。\s*one item\s*two$/);
    expect(await answer(page).innerHTML()).toBe(await answer(unbroken).innerHTML());
    await expect(blocks(page)).toHaveCount(2);
  });

  test("after a resume, new text goes to its own turn", async ({ page, agui, chat, stream }) => {
    await chat();
    await ask(stream, "First?");
    await stream.push(append(SLOT, "One", { id: "a1" }));
    await expect(blocks(page)).toHaveText(["First?", "One"]);
    await agui.offline(async () => {
      await stream.push(end);
      await ask(stream, "Second?");
      await stream.push(say("Two"));
    });
    await stream.push(say(" more"), append(SLOT, " amended", { id: "a1" }));
    await expect(blocks(page)).toHaveText(["First?", "One amended", "Second?", "Two more"]);
  });

  test("a position that is too old gets a snapshot, which keeps nodes and drafts", async ({
    page,
    agui,
    chat,

    gateway,
    stream,
  }) => {
    await recordLinks(page);
    await chat();
    const schema = { type: "object", properties: { city: { type: "string", title: "City" } } };
    await stream.push(append(SLOT, schema, { format: "application/json+schema" }), say("Rain"));
    const paragraph = await page.getByText("Rain").elementHandle();
    await page.getByLabel("City").fill("杭州");

    await agui.offline(async () => {
      await stream.push(say(" by noon."));
      // The gateway keeps the last 4 MiB of edits.
      for (const size of [5 << 20, 1])
        await stream.push(
          edit("filler:a:b", "replace", "x".repeat(size), { format: "text/plain" }),
        );
      await gateway.restart();
    });
    await heard(page, '"type":"reset"');
    await expect.poll(() => paragraph.textContent()).toBe("Rain by noon.");
    expect(await paragraph.evaluate((it) => it.isConnected)).toBe(true);
    await expect(page.getByLabel("City")).toHaveValue("杭州");
  });

  test("an agent that crashes leaves failed tools, a retry and no error text", async ({
    page,
    chat,
    stream,
  }) => {
    await recordLinks(page);
    await chat();
    await ask(stream, "Weather?");
    const crash = { type: "error", payload: { message: "password=hunter2" } };
    await stream.push(tool("running"), say("Rain"), crash);
    await expect(blocks(page)).toHaveText(["Weather?", /search Failed/, "Rain", /Retry/]);
    await expect(page.locator("agui-slot")).not.toHaveAttribute("aria-busy");
    expect(await page.evaluate(() => window.wire)).not.toContain("hunter2");

    await button(page, "Retry").click();
    expect((await stream.events(2))[1]).toMatchObject({ type: "prompt", text: "Weather?" });
  });

  test.describe("with a short lease", () => {
    test.use({ gatewayOptions: { args: ["--limits", "lease=2000"] } });

    test("an agent that falls silent is interrupted", async ({ page, chat, stream }) => {
      await ask(stream, "Weather?");
      await stream.push(tool("running"));
      await chat();
      await expect(blocks(page)).toHaveText(["Weather?", /search Failed/, /interrupted.*Retry/]);
      await expect(page.locator("agui-slot")).not.toHaveAttribute("aria-busy");
    });
  });

  test("late frames of a replaced run never reach the new answer", async ({
    page,
    chat,
    stream,
  }) => {
    await chat();
    const old = await ask(stream, "First?");
    await stream.push(inRun(old, say("Old")));
    const { run } = await page.evaluate(() => window.connection.prompt("Second?"));
    await expect(stream.push(inRun(old, say(" late")))).rejects.toThrow(/409.*run-ended/);
    await stream.push(inRun(old, end), inRun(run, say("New")));
    await expect(blocks(page)).toHaveText(["First?", "Old", "Stopped.", "Second?", "New"]);
    expect(await page.evaluate(() => window.connection.runs.chat.status)).toBe("running");
  });

  test("a double click whose answer is lost twice reaches the agent once", async ({
    page,
    chat,
    relay,
    stream,
  }) => {
    await chat();
    await stream.push(question);
    relay.answersToLose = 2;
    const stored = page.waitForResponse(
      (it) =>
        it.url().endsWith("/input") && it.status() === 200 && it.request().method() === "POST",
    );
    await button(page, "Approve").evaluate((it) => [1, 2].forEach(() => it.click()));
    await stored;
    await expect(page.locator(".agui-answer")).toHaveText("Approved");
    await expectEvents(stream, ["event"]);
  });

  test("a question is back after a reload, in its own conversation only", async ({
    page,
    context,
    chat,
    show,
    gateway,
    stream,
  }) => {
    await chat();
    await ask(stream, "Report?");
    await stream.push(question);
    const [other, tab] = [await gateway.createStream(), await context.newPage()];
    await other.push(say("Other"));
    await show(TRANSCRIPT, { tab, connect: { ...other.options, transport } });
    await expect(blocks(tab)).toHaveText(["Other"]);

    await page.reload();
    await button(page, "Deny").click();
    expect((await stream.events(2))[1]).toMatchObject({ blockId: "q1", data: { approved: false } });
  });

  test("an id grants nothing, and an action must be on offer", async ({
    page,
    chat,
    host,
    gateway,
    stream,
  }) => {
    const refusal = (input) =>
      page.evaluate((input) => window.connection.send(input).catch(({ code }) => code), input);
    await stream.push(say("Private"), question);
    await chat();
    expect(await refusal({ type: "event", name: "pay", slot: SLOT, blockId: "q1" })).toBe(
      "forbidden",
    );

    const { token } = await gateway.createStream();
    const scripts = loader(gateway.url) + connector({ ...stream.options, token, transport });
    await page.goto(host.page(TRANSCRIPT + scripts));
    await expect(page.locator(".agui-connection")).toHaveText(/Cannot connect/);
    await expect(page.locator("agui-slot")).toHaveAttribute("data-state", "failed");
    await expect(blocks(page)).toHaveCount(0);
    expect(await refusal({ type: "prompt", text: "Hi" })).toBe("forbidden");
    await expectEvents(stream, []);
  });
});
