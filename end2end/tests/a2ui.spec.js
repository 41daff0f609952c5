import { SLOT, a2ui, bound, define, say, surface, text, write } from "../support/a2ui.js";
import { examples } from "../support/docs.js";
import { append, data, end, expect, test } from "../support/fixtures.js";
import { pushAndPaint } from "../support/page.js";
import { openRendered } from "../support/rendered.js";

const UNAVAILABLE = "This part cannot be shown.";
const slot = (name = SLOT) => `<agui-slot name="${name}"></agui-slot>`;
const input = (component, id, rest) => ({ id, component, label: id, value: bound(id), ...rest });
const options = (...values) => values.map((value) => ({ label: value, value }));
const label = (id) => text(`${id}-label`, id);
const button = (id, context, rest) => ({
  id,
  component: "Button",
  child: `${id}-label`,
  action: { event: { name: id, context } },
  ...rest,
});
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const lastAction = async (stream, count = 1) => (await stream.events(count)).at(-1).data.action;

test("the manual's surface shows, and its button sends what was typed", async ({
  page,
  show,
  stream,
}) => {
  await show(slot("chat:transcript:main"));
  const frames = examples("docs/a2ui.md", "jsonl")[0].trim().split("\n").map(JSON.parse);
  expect((await stream.push(...frames, end)).errors).toBeUndefined();
  await page.getByLabel("Name").fill("Li");
  await press(page, "Join");
  const expected = JSON.parse(examples("docs/a2ui.md", "json")[0]);
  expected.data.action.timestamp = expect.stringMatching(/^\d{4}-.*Z$/);
  expect(await stream.events(1)).toEqual([expected]);
});

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "hydrated" : "with JavaScript off", () => {
    test.use({ javaScriptEnabled });
    let open;
    test.beforeEach(({ page, host, gateway, stream }) => {
      open = async () => {
        await openRendered({ page, host, gateway, stream }, SLOT);
        if (javaScriptEnabled) await page.locator("agui-slot[data-state=live]").waitFor();
      };
    });

    test("every input sends its latest value, with its type", async ({ page, stream }) => {
      const inputs = [
        input("TextField", "name"),
        input("TextField", "note", { variant: "longText" }),
        input("TextField", "count", { variant: "number" }),
        input("TextField", "secret", { variant: "obscured" }),
        input("CheckBox", "gift"),
        input("CheckBox", "news"),
        input("ChoicePicker", "size", { options: options("small", "large") }),
        input("ChoicePicker", "extras", {
          options: options("milk", "ice", "honey"),
          variant: "multipleSelection",
          displayStyle: "chips",
        }),
        input("Slider", "sugar", { max: 10 }),
        input("DateTimeInput", "day", { enableDate: true }),
        input("DateTimeInput", "untouched", { enableDate: true, enableTime: true }),
      ];
      const context = Object.fromEntries(inputs.map(({ id }) => [id, bound(id)]));
      const untouched = "2026-03-09T14:30:15+08:00";
      await stream.push(
        surface([...inputs, text("echo", bound("name")), button("Order", context)], {
          others: [label("Order")],
          dataModel: { news: true, size: ["small"], extras: ["ice"], sugar: 2, untouched },
        }),
        end,
      );
      await open();
      const name = "小明 </textarea>&";
      await page.getByLabel("name").fill(name);
      await page.getByLabel("note").fill("one\ntwo");
      await page.getByLabel("count").fill("2.50");
      await page.getByLabel("secret").fill("hunter2");
      for (const choice of ["gift", "large", "honey"]) await page.getByLabel(choice).check();
      for (const choice of ["news", "ice"]) await page.getByLabel(choice).uncheck();
      await page.getByLabel("sugar").fill("7");
      await page.getByLabel("day").fill("2026-12-31");
      if (javaScriptEnabled) await expect(page.getByText(name)).toBeVisible();
      await press(page, "Order");

      expect((await lastAction(stream)).context).toEqual({
        ...{ name, note: "one\ntwo", count: 2.5, secret: "hunter2", gift: true, news: false },
        ...{ size: ["large"], extras: ["honey"], sugar: 7, day: "2026-12-31", untouched },
      });
      await page.reload({ waitUntil: "domcontentloaded" });
      await expect(page.getByText(name)).toBeVisible();
      await expect(page.getByLabel("count")).toHaveValue("2.50");
      await expect(page.getByLabel("secret")).toHaveValue("");
      expect(await page.content()).not.toContain("hunter2");
    });

    test("a failed check blocks its button, and Enter is the primary one", async ({
      page,
      stream,
    }) => {
      const condition = { "@call": "email", args: { value: bound("email") } };
      const checks = { "@checks": [{ condition, message: "Check the address" }] };
      const save = button("Save", { email: bound("email") }, { ...checks, variant: "primary" });
      await stream.push(
        surface([button("Delete"), input("TextField", "email", checks), save], {
          others: [label("Delete"), label("Save")],
        }),
        end,
      );
      await open();
      const email = page.getByLabel("email");
      await expect(page.getByText("Check the address")).toHaveCount(0);
      await email.fill("li@");
      await email.press("Enter");
      await expect(email).toHaveAccessibleDescription("Check the address");
      await expect(email).toBeFocused();
      await expect(page.getByRole("button", { name: "Save" })).toBeEnabled({
        enabled: !javaScriptEnabled,
      });
      await email.fill("li@example.com");
      await email.press("Enter");
      const sent = { name: "Save", context: { email: "li@example.com" } };
      expect(await lastAction(stream)).toMatchObject(sent);
      await expect(page.getByText("Check the address")).toHaveCount(0);
    });

    test("tabs switch and a modal opens, and neither loses what was typed", async ({
      page,
      stream,
    }) => {
      const tabs = ["first", "second"].map((child) => ({ title: `The ${child} tab`, child }));
      const modal = { id: "second", component: "Modal", trigger: "More-label", content: "inside" };
      await stream.push(
        surface([{ id: "tabs", component: "Tabs", tabs }], {
          others: [
            input("TextField", "first"),
            modal,
            label("More"),
            text("inside", bound("first")),
          ],
        }),
        end,
      );
      await open();
      await page.getByRole("textbox").fill("Typed");
      await page.getByRole("tab", { name: "second" }).click();
      await press(page, "More");
      await expect(page.getByRole("dialog")).toHaveText("Typed");
      await press(page, "Close");
      await expect(page.getByRole("dialog")).toHaveCount(0);
      if (javaScriptEnabled) {
        await press(page, "More");
        await page.keyboard.press("Escape");
        await expect(page.getByRole("button", { name: "More" })).toBeFocused();
        await page.getByRole("tab", { name: "second" }).press("ArrowLeft");
        await expect(page.getByRole("tab", { name: "first" })).toBeFocused();
      } else {
        await page.getByRole("tab", { name: "first" }).click();
      }
      await expect(page.getByRole("textbox")).toHaveValue("Typed");
    });

    test("a button opens its address", async ({ page, context, host, stream }) => {
      const url = host.page("The other page");
      const action = { functionCall: { "@call": "openUrl", args: { url } } };
      await stream.push(surface([button("Read", {}, { action })], { others: [label("Read")] }));
      await open();
      const [tab] = await Promise.all([
        context.waitForEvent("page"),
        page.getByText("Read").click(),
      ]);
      await expect(tab.locator("body")).toHaveText("The other page");
    });

    test("media from a host that is not allowed makes no request", async ({ page, stream }) => {
      const requests = [];
      page.on("request", (request) => requests.push(request.url()));
      const url = "http://127.0.0.1:9/secret";
      const media = [
        { id: "image", component: "Image", url: bound("url"), description: "A cat" },
        { id: "video", component: "Video", url, posterUrl: url },
        { id: "audio", component: "AudioPlayer", url },
        text("markdown", `![A dog](${url})`),
      ];
      await stream.push(surface(media, { dataModel: { url }, theme: { iconUrl: url } }), end);
      await open();
      await expect(page.getByRole("img", { name: "A cat" })).toBeVisible();
      await expect(page.getByText("Video not shown")).toBeVisible();
      // The page's own policy would block a request, but would also fail the test for it.
      await expect(page.locator("img, video, audio")).toHaveCount(0);
      expect(requests.filter((it) => it.includes("secret"))).toEqual([]);
    });
  });
}

test.describe("a host that is allowed", () => {
  test.use({ gatewayOptions: { args: ["--allow-media", "https://cdn.example.com"] } });

  test("has its media shown", async ({ stream }) => {
    const url = "https://cdn.example.com/a";
    const media = ["Image", "Video", "AudioPlayer"].map((id) => ({ id, component: id, url }));
    await stream.push(surface(media, { theme: { iconUrl: url } }));
    const sources = (await stream.html(SLOT)).matchAll(/<(\w+) [^>]*src="https:/g);
    expect([...sources].map(([, tag]) => tag)).toEqual(["img", "img", "video", "audio"]);
  });
});

test("text and parallel tools keep their order around a surface", async ({
  page,
  show,
  stream,
}) => {
  await show(slot());
  const tool = (id, status) => data({ kind: "tool", slot: SLOT, id, name: id, status });
  await stream.push(append(SLOT, "Before"), tool("one", "running"), tool("two", "running"));
  await stream.push(surface([text("card", "Card")]), append(SLOT, "After"));
  await stream.push(tool("two", "done"), define(text("card", "New card")), tool("one", "failed"));
  const expected = ["Before", /one\s+Failed/, /two\s+Done/, "New card", "After"];
  await expect(page.locator(".agui-block")).toHaveText(expected);
});

test("after a failed patch or a malformed frame, later frames and the end apply", async ({
  page,
  show,
  stream,
}) => {
  await show(slot());
  await stream.push(surface([text("a", bound("a"))], { dataModel: { a: "Whole" } }));
  const { errors } = await stream.push(write("/a/b", "Broken"));
  expect(errors[0].field).toBe("/updateDataModel/path");
  const old = a2ui({ beginRendering: { surfaceId: "s", root: "root" } });
  await expect(stream.push(old)).rejects.toThrow("A2UI v0.8 is not supported");
  await expect(stream.push(data({ kind: "hologram" }))).rejects.toThrow("`hologram` is unknown");
  await expect(page.locator(".agui-surface")).toHaveText("Whole");
  await stream.push(write("/a", "Later"), end);
  await expect(page.locator(".agui-block[data-state=done]")).toHaveText("Later");
});

test("a late child fills its place, and one that never comes is reported", async ({
  page,
  show,
  stream,
}) => {
  await show(slot());
  const root = { id: "root", component: "Column", children: ["late", "field", "never"] };
  await stream.push(say("createSurface", { components: [root, input("TextField", "field")] }));
  await expect(page.locator(".agui-skeleton")).toHaveCount(2);
  await page.getByLabel("field").fill("Mine");
  await stream.push(define(text("late", "Arrived")), end);
  await expect(page.locator(".a2-column > *")).toHaveText(["Arrived", "field", UNAVAILABLE]);
  await expect(page.getByLabel("field")).toBeFocused();

  await stream.push(define({ id: "never", component: "Card", child: "root" }));
  const [missing, cycle] = await stream.events(2);
  expect(missing.message).toContain("`/components/never`: it never arrived");
  expect(cycle.message).toContain("`never` > `root` > `never`");
  await expect(page.locator(".a2-column > *")).toHaveText(["Arrived", "field", UNAVAILABLE]);
});

test("a later turn changes a surface in place, under the user's hands", async ({
  page,
  show,
  stream,
}) => {
  await show(slot() + slot("chat:transcript:main"));
  const shown = [text("title", "First"), input("TextField", "note")];
  await stream.push(surface(shown), end);
  await page.evaluate(() => window.connection.prompt("Again"));
  const note = page.getByLabel("note");
  await note.pressSequentially("ac");
  await note.press("ArrowLeft");
  const later = define(text("title", "Second"));
  delete later.payload.slot;
  await pushAndPaint(page, stream, later, write("/note", "Theirs"));
  await page.keyboard.type("b");
  await expect(note).toHaveValue("abc");
  await expect(page.locator(".agui-surface .a2-text")).toHaveText(["Second"]);

  await note.blur();
  await stream.push(write("/note", "Theirs"));
  await expect(note).toHaveValue("Theirs");
  await stream.push(say("deleteSurface"));
  await expect(page.locator(".agui-surface")).toHaveCount(0);
});

test("surfaces and rows with the same ids stay apart", async ({ page, show, stream }) => {
  await show(slot());
  const list = { id: "list", component: "List", children: { componentId: "row", path: "/rows" } };
  const others = [
    { id: "row", component: "Row", children: ["size", "gift", "Send"] },
    input("ChoicePicker", "size", { options: options("small", "large") }),
    input("CheckBox", "gift"),
    button("Send", { rows: bound("/rows"), row: { "@call": "@index" } }),
    label("Send"),
  ];
  const dataModel = { rows: [{ size: ["small"] }, { size: ["small"] }] };
  await stream.push(
    ...["a", "b"].map((surfaceId) => surface([list], { others, dataModel, surfaceId })),
  );
  await page.getByText("large").nth(3).click();
  await page.getByText("gift").nth(2).click();
  const checked = (inputs) => inputs.map((input) => Number(input.checked)).join("");
  expect(await page.$$eval(".a2-field input:not([type=hidden])", checked)).toBe("100100101010");
  await page.getByRole("button").nth(3).dblclick();
  await page.getByRole("button").nth(0).click();
  const [second, first] = (await stream.events(2)).map((event) => event.data.action);
  const rows = [{ size: ["small"], gift: true }, { size: ["large"] }];
  expect(second).toMatchObject({ surfaceId: "b", context: { rows, row: 1 } });
  expect([first.surfaceId, first.context]).toEqual(["a", { ...dataModel, row: 0 }]);
});

test("a theme, weights and the page's language apply", async ({ page, show, stream }) => {
  await show(slot(), { lang: "zh-CN" });
  const date = { "@call": "formatDate", args: { value: "2026-03-09", format: "MMMMd日 EEEE" } };
  const others = [
    { ...text("date", date), weight: 0.25 },
    button("Go", {}, { variant: "primary", weight: 12.5 }),
    label("Go"),
  ];
  const theme = { primaryColor: "#ffcc00", agentDisplayName: "小助手" };
  await stream.push(
    surface([{ id: "row", component: "Row", children: ["date", "Go"] }], { others, theme }),
  );
  await expect(page.getByText("小助手")).toBeVisible();
  await expect(page.getByText("三月9日 星期一")).toHaveCSS("flex-grow", "0.25");
  await expect(page.getByRole("button")).toHaveCSS("flex-grow", "12.5");
  await expect(page.getByRole("button")).toHaveCSS("background-color", "rgb(255, 204, 0)");
});

test("a table and a component of the page's own take bound props and raise actions", async ({
  page,
  show,
  stream,
}) => {
  await show(slot());
  await page.evaluate(() =>
    window.agui.registerComponent("risk-card", {
      mount(element, { level }, { emit }) {
        element.replaceChildren(Object.assign(document.createElement("b"), { textContent: level }));
        element.onclick = () => emit("open", { level });
      },
    }),
  );
  const table = { id: "table", component: "DataTable", rows: bound("/rows") };
  const risk = { id: "risk", component: "RiskCard", level: bound("level"), onActions: ["open"] };
  const dataModel = { rows: [{ city: "Oslo" }, { city: "Lima" }] };
  await stream.push(surface([table, input("TextField", "level"), risk], { dataModel }));
  await page.getByRole("button", { name: /city/i }).click();
  await stream.push(write("/rows/2", { city: "Baku" }));
  await expect(page.locator("tbody tr")).toHaveText(["Baku", "Lima", "Oslo"]);
  await page.getByLabel("level").fill("high");
  await page.getByText("high").click();
  // The first event says that the gateway does not know the component.
  const sent = { name: "open", sourceComponentId: "risk", context: { level: "high" } };
  expect(await lastAction(stream, 2)).toMatchObject(sent);
});

test("the example in a model's prompt is a sound surface", async ({ gateway, stream }) => {
  const { prompt, toolSchema } = (await (await gateway.request("/catalog")).json()).a2ui;
  const messages = JSON.parse(prompt.match(/```json(.*?)```/s)[1]);
  expect((await stream.push(...messages.map((it) => a2ui(it)), end)).errors).toBeUndefined();
  expect(await stream.html(SLOT)).toContain("Join");
  expect(prompt).toContain("- Slider(value: Number, max: number, min?: number");
  expect(JSON.stringify(toolSchema)).toContain('"LineChart"');
});
