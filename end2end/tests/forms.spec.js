// A form in use: what survives, and `<agui-form>` as an element.

import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { examples } from "../support/docs.js";
import { NONCE, append, end, expect, loader, test } from "../support/fixtures.js";
import { FORM, SLOT, answer, expectError, field, form, hydrated } from "../support/forms.js";
import { object, openRendered, submit } from "../support/forms.js";
import { listenToAnnouncements, pushAndPaint } from "../support/page.js";

const TEXT = { type: "string" };
const PERSON = object(
  { name: TEXT, city: TEXT, password: { type: "string", format: "password" } },
  { required: ["name"] },
);
const button = (page, name) => page.getByRole("button", { name, exact: true });
const setProperties = (page, properties) =>
  page.locator("agui-form").evaluate((it, all) => void Object.assign(it, all), properties);

test.describe("what was typed", () => {
  test("survives hydration", async ({ page, host, gateway, stream }) => {
    const branch = (key) => object({ [key]: TEXT }, { title: `by ${key}`, required: [key] });
    const pay = { oneOf: [branch("card"), branch("wallet")] };
    await stream.push(form(object({ name: TEXT, ok: { type: "boolean" }, pay })));
    const { promise: released, resolve: release } = Promise.withResolvers();
    await page.route("**/*.wasm", (route) => released.then(() => route.continue()));
    await openRendered({ page, host, gateway, stream });
    await field(page, "name").fill("Lin");
    await field(page, "ok").check();
    await field(page, "pay").selectOption("by wallet");
    await field(page, "wallet").fill("W-");
    release();
    await hydrated(page);
    await page.keyboard.type("7");
    await submit(page);
    expect(await answer(stream)).toEqual({ name: "Lin", ok: true, pay: { wallet: "W-7" } });
  });

  test("survives the agent's update, with caret and composition", async ({
    page,
    show,
    stream,
  }) => {
    await stream.push(form(PERSON));
    await show(FORM);
    await field(page, "city").fill("Mine");
    await field(page, "name").fill("ab");
    await page.keyboard.press("ArrowLeft");
    const ime = await page.context().newCDPSession(page);
    await ime.send("Input.imeSetComposition", { text: "ni", selectionStart: 2, selectionEnd: 2 });

    const grown = object({ first: TEXT, ...PERSON.properties }, { description: "Now longer." });
    const initial = { name: "Agent's", city: "Agent's" };
    await pushAndPaint(page, stream, form(grown, { initial }), end);
    await expect(field(page, "city")).toHaveValue("Agent's");
    await ime.send("Input.insertText", { text: "你" });
    await page.keyboard.type("!");
    await expect(field(page, "name")).toHaveValue("a你!b");
    await submit(page);
    expect(await answer(stream)).toEqual({ name: "a你!b", city: "Agent's" });
  });

  test("survives a remount and a reload, but for secrets", async ({ page, show, stream }) => {
    await stream.push(form(PERSON));
    await show(FORM);
    await field(page, "name").fill("Lin");
    await field(page, "password").fill("open sesame");
    expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain(
      "sesame",
    );
    await page.locator("agui-form").evaluate((it) => it.replaceWith(it.cloneNode()));
    await expect(field(page, "name")).toHaveValue("Lin");
    await page.reload();
    await expect(field(page, "name")).toHaveValue("Lin");
    await expect(field(page, "password")).toHaveValue("");
  });

  test("survives a rejection, secrets too, which no viewer gets", async ({
    page,
    show,
    stream,
  }) => {
    await stream.push(form(PERSON));
    await show(FORM);
    await field(page, "name").fill("admin");
    await field(page, "password").fill("open sesame");
    await submit(page);
    const initial = await answer(stream);
    await expect(page.getByText("Submitted")).toBeFocused();
    await stream.push(form(PERSON, { errors: { "/name": "Taken." } }));
    await expectError(page, "name", "Taken.");
    expect(await stream.html(SLOT)).not.toContain("sesame");
    await field(page, "name").fill("Lin");
    await expect(page.getByText("Taken.")).toBeHidden();
    await submit(page);
    expect(await answer(stream, 2)).toEqual({ name: "Lin", password: "open sesame" });
    await stream.push(form(PERSON, { initial }));
    expect(await stream.html(SLOT)).not.toContain("sesame");
  });

  test("survives a restart, and reaches the agent", async ({
    page,
    show,
    gateway,
    stream,
    problems,
  }) => {
    problems.expect(/WebSocket connection|Failed to load resource/);
    await stream.push(form(PERSON));
    await show(FORM);
    await field(page, "name").fill("Lin");
    await gateway.restart();
    await submit(page);
    expect(await answer(stream)).toEqual({ name: "Lin" });
  });
});

test.describe("submitting", () => {
  test("happens once, and shows in another tab", async ({ page, context, show, stream }) => {
    await stream.push(form(PERSON));
    const tab = await context.newPage();
    await show(FORM, { tab });
    await show(FORM);
    await field(page, "name").fill("Lin");
    await button(page, "Submit").dblclick();
    await expect(field(tab, "name")).toHaveValue("Lin");
    await expect(field(tab, "name")).toBeDisabled();
    await expect(tab.getByText("Submitted")).toBeVisible();
    await page.evaluate(() => window.connection.prompt("Next"));
    expect((await stream.events(2)).map(({ type }) => type)).toEqual(["event", "prompt"]);
  });

  test("does not follow the Enter that confirms a candidate", async ({ page, show, stream }) => {
    await stream.push(form(PERSON));
    await show(FORM);
    await field(page, "name").focus();
    const ime = await page.context().newCDPSession(page);
    await ime.send("Input.imeSetComposition", { text: "ni", selectionStart: 2, selectionEnd: 2 });
    // As in Safari: the composition ends, and then comes an Enter with the input method's code.
    await ime.send("Input.insertText", { text: "你" });
    const enter = { type: "keyDown", key: "Enter", text: "\r", windowsVirtualKeyCode: 229 };
    await ime.send("Input.dispatchKeyEvent", enter);
    await page.keyboard.type("2");
    await page.keyboard.press("Enter");
    expect(await answer(stream)).toEqual({ name: "你2" });
  });

  test.describe("in Berlin", () => {
    test.use({ timezoneId: "Europe/Berlin" });

    test("reads a decimal comma and local times", async ({ page, show, stream }) => {
      const [at, opens] = ["date-time", "time"].map((format) => ({ type: "string", format }));
      const schema = object({ price: { type: "number" }, id: { type: "integer" }, at, opens });
      await stream.push(form(schema, { initial: { at: "2027-01-15T23:30:00Z" } }));
      await show(FORM, { lang: "de" });
      await expect(field(page, "at")).toHaveValue("2027-01-16T00:30");
      await field(page, "at").fill("2027-07-01T09:00");
      await field(page, "opens").fill("08:15");
      await field(page, "price").pressSequentially("-2,50");
      await expect(field(page, "price")).toHaveValue("-2,50");
      await submit(page);
      expect(await answer(stream)).toEqual({
        price: -2.5,
        at: "2027-07-01T09:00:00+02:00",
        opens: expect.stringMatching(/^08:15:00\+0[12]:00$/),
      });
    });
  });

  test("is stopped by a date that is half typed", async ({ page, show, stream }) => {
    await stream.push(form(object({ day: { type: "string", format: "date" } })));
    await show(FORM);
    await field(page, "day").pressSequentially("03");
    await submit(page);
    await expectError(page, "day", "Complete or clear this field.");
  });
});

test("a keystroke in a long form changes its own control only", async ({ page, show, stream }) => {
  const fields = Array.from({ length: 500 }, (_, at) => [`f${at}`, { ...TEXT, minLength: 2 }]);
  await stream.push(form(object(Object.fromEntries(fields)), { initial: { f400: "ab" } }));
  await show(FORM);
  await field(page, "f400").focus();
  await page.locator("agui-form").evaluate((element) => {
    window.changed = new Set();
    const note = (records) => records.forEach(({ target }) => window.changed.add(target.name));
    const all = { subtree: true, childList: true, attributes: true, characterData: true };
    new MutationObserver(note).observe(element, all);
  });
  await page.keyboard.type("cd");
  expect(await page.evaluate(() => [...window.changed])).toEqual(["#/f400"]);
  await field(page, "f400").fill("x");
  await expectError(page, "f400", "Enter at least 2 characters.");
});

test("a new form is announced by its title, and its values never", async ({
  page,
  show,
  stream,
}) => {
  const announcements = await listenToAnnouncements(page);
  await show(FORM);
  await stream.push(form(PERSON, { initial: { name: "Lin" } }));
  await expect.poll(announcements).toEqual(["A form to fill in"]);
  await stream.push(form({ ...PERSON, title: "Profile" }));
  await expect.poll(announcements).toEqual(["A form to fill in", "Profile"]);
});

for (const colorScheme of ["light", "dark"]) {
  test(`the manual's form works by keyboard, and passes axe in ${colorScheme}`, async ({
    page,
    show,
    stream,
  }) => {
    await page.emulateMedia({ colorScheme });
    await stream.push(JSON.parse(examples("docs/forms.md", "json")[0]));
    await show(`<main><h1>Order</h1>${FORM}</main>`, {
      css: "html { color-scheme: light dark; background: Canvas }",
    });
    const isAccessible = async () =>
      expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
    const keys = async (...all) => {
      for (const key of all)
        await (/^[A-Z]/.test(key) ? page.keyboard.press(key) : page.keyboard.type(key));
    };
    await expect(field(page, "Email")).toBeVisible();
    await keys("Tab", "Enter");
    await expectError(page, "Email", /Fill in this field/);
    await isAccessible();
    await keys("a@example.com", "Tab", "ArrowDown", "Tab", "Enter", "pen", "Tab", "2");
    await keys("Tab", "Tab", "Tab", "Tab", "Enter", "ink", "Tab", "Tab", "Enter");
    await expect(button(page, "Move Lines 1 up")).toBeFocused();
    await field(page, "Payment").focus();
    await keys("ArrowDown", "Tab", "1234", "Tab", "Space");
    await isAccessible();
    await keys("Enter");
    expect(await answer(stream)).toEqual({
      email: "a@example.com",
      speed: "express",
      lines: [
        { item: "ink", count: 1 },
        { item: "pen", count: 2 },
      ],
      payment: { kind: "card", number: "1234" },
      terms: true,
    });
    await expect(page.getByText("Submitted")).toBeVisible();
    await isAccessible();
    await stream.push(JSON.parse(examples("docs/forms.md", "json")[1]));
    await expectError(page, "Email", /no account/);
  });
}

test.describe("the element", () => {
  const open = (page, host, gateway, html, options) =>
    page.goto(host.page(html + loader(gateway.url), options));

  test("takes a schema before it is defined, and needs no stream", async ({
    page,
    host,
    gateway,
  }) => {
    const script = `Object.assign(document.querySelector("agui-form"), ${JSON.stringify({ schema: PERSON, value: { city: "Oslo" } })});
      window.heard = [];
      for (const type of ["agui-change", "agui-invalid", "agui-submit"])
        addEventListener(type, ({ detail }) => heard.push([type, detail]));`;
    await open(
      page,
      host,
      gateway,
      `<agui-form id="own"></agui-form><script nonce="${NONCE}">${script}</script>`,
    );
    await submit(page);
    await field(page, "name").fill("Lin");
    await submit(page);
    expect(await page.evaluate(() => window.heard)).toEqual([
      ["agui-invalid", { errors: { "#/name": "Fill in this field." } }],
      ["agui-change", { name: "#/name" }],
      ["agui-submit", { data: { name: "Lin", city: "Oslo" } }],
    ]);
    await page.reload();
    await expect(field(page, "name")).toHaveValue("Lin");

    await setProperties(page, { errors: { "/name": "Taken." } });
    await expect(field(page, "name")).toHaveAccessibleDescription("Taken.");
    await setProperties(page, { value: { name: "Ada" } });
    await setProperties(page, { schema: object({ name: TEXT, age: { type: "integer" } }) });
    await field(page, "age").fill("3.");
    await page.locator("agui-form").evaluate((it) => Object.assign(it, { value: it.value }));
    await expect(field(page, "age")).toHaveValue("3.");
    await expect(page.locator("agui-form")).toHaveJSProperty("value", { name: "Ada", age: 3 });
  });

  test("is a control of the page's form, as in the manual", async ({ page, host, gateway }) => {
    await open(page, host, gateway, examples("docs/forms.md", "html")[1]);
    await page.evaluate(() =>
      document.forms[0].addEventListener("submit", (event) => {
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        window.posted = [...new FormData(event.target)];
      }),
    );
    await expect(field(page, "City")).toBeVisible();
    await button(page, "Save").click();
    await expectError(page, "City");
    await field(page, "City").fill("Oslo");
    await field(page, "City").press("Enter");
    expect(await page.evaluate(() => window.posted)).toEqual([["address", '{"city":"Oslo"}']]);
    await page.evaluate(() => document.forms[0].reset());
    await expect(field(page, "City")).toHaveValue("");
  });

  test("speaks a language that the page adds", async ({ page, show, stream }) => {
    await stream.push(form(PERSON));
    await show(examples("docs/forms.md", "html")[2] + FORM, { lang: "de-AT" });
    await button(page, "Absenden").click();
    await expectError(page, "name", "Bitte ausfüllen.");
  });

  test("uses components as controls", async ({ page, show, stream }) => {
    const table = { rows: [{ id: "A" }, { id: "B" }], selection: "multiple", rowKey: "id" };
    const orders = {
      "x-widget": "data-table",
      "x-props": table,
      "x-value": "selection-change/selected",
    };
    const stars = { type: "integer", default: 1, "x-widget": "star-rating" };
    await stream.push(form(object({ stars, orders: { type: "array", items: TEXT, ...orders } })));
    await show(FORM);
    await expect(field(page, "stars")).toHaveValue("1");
    await page.evaluate(examples("docs/forms.md", "js")[0]);
    await button(page, "★").click();
    await expect(button(page, "★★")).toBeVisible();
    await page.getByRole("checkbox", { name: "Select B" }).check();
    await submit(page);
    expect(await answer(stream)).toEqual({ stars: 2, orders: ["B"] });
  });

  test("refuses what its declared schema does not accept", async ({ page, show, stream }) => {
    await show(examples("docs/forms.md", "html")[3]);
    await page.evaluate(() =>
      addEventListener("agui-error", ({ detail }) => (window.fault = detail)),
    );
    await stream.push(append("shop:badge:main", "In stock"));
    await expect(page.getByText("In stock")).toBeVisible();
    await stream.push(append("shop:badge:main", ", and a great deal more besides"), end);
    await expect(page.locator("agui-slot")).toHaveText("This content does not belong here.");
    expect(await page.evaluate(() => window.fault.message)).toContain("maxLength");
  });
});

test.describe("the gateway", () => {
  const file = (json) => {
    const path = join(mkdtempSync(join(tmpdir(), "agui-")), "file.json");
    writeFileSync(path, JSON.stringify(json));
    return path;
  };
  test.use({
    gatewayOptions: ({}, use) =>
      use({
        args: [
          ...["--slot-schema", `shop:badge:main=${file({ maxLength: 8 })}`],
          ...["--messages", `de=${file({ submit: "Absenden" })}`],
        ],
      }),
  });

  test("refuses bad schemas and content, with the path", async ({ stream }) => {
    for (const [frame, message] of [
      [form(object({ age: { minimum: "3" } })), "content/properties/age/minimum"],
      [
        form(object({ a: { $ref: "https://example.com/a" } })),
        /properties\/a\/\$ref.*never fetched/,
      ],
      [form(object({ a: { pattern: "(" } })), "content/properties/a/pattern"],
      [form("{"), "not JSON"],
      [form(undefined, { errors: { "/a": "No form is there." } }), "the form to reject"],
      [form(PERSON, { errors: { name: "No pointer." } }), "JSON pointer"],
    ]) {
      await expect(stream.push(frame)).rejects.toThrow(message);
    }
    await stream.push(append("shop:badge:main", "In stock"));
    const { errors } = await stream.push(append("shop:badge:main", "!"));
    expect(errors[0].message).toMatch(/longer than 8.*takes only what its schema accepts/);
    expect(await stream.html("shop:badge:main")).not.toContain("stock!");
  });

  test("gives the agent valid data only", async ({ page, show, stream, problems }) => {
    problems.expect(/400/);
    await stream.push(form(PERSON, { id: "f" }));
    await show(FORM);
    const event = { type: "event", name: "submit", slot: SLOT, blockId: "f" };
    const send = (data) =>
      page.evaluate((input) => window.connection.send(input), { ...event, data });
    await expect(send({ city: 1 })).rejects.toThrow(/data\/(name|city).*data\/(name|city)/);
    await send({ name: "Lin" });
    expect(await answer(stream)).toEqual({ name: "Lin" });
  });

  test("renders in a language that the operator adds", async ({ page, host, gateway, stream }) => {
    await stream.push(form(PERSON));
    expect(await stream.html(SLOT)).not.toContain("Absenden");
    await openRendered({ page, host, gateway, stream }, { lang: "de" });
    await hydrated(page);
    await button(page, "Absenden").click();
    await expectError(page, "name", "Fill in this field.");
    await expect(button(page, "Absenden")).toBeVisible();
  });
});
