import { readFileSync } from "node:fs";
import { join } from "node:path";
import { append, end, expect, test } from "../support/fixtures.js";
import { root } from "../support/locations.js";
import { nextFrame, pushAndPaint, select, selected } from "../support/page.js";

const SLOT = "chat:transcript:main";
const ELEMENT = `<agui-slot name="${SLOT}"></agui-slot>`;
const CODE = 'fn main() {\n    println!("你好 <b>");\n}';
const cases = JSON.parse(readFileSync(join(root, "crates/agui-view/tests/cases/markdown.json")));

/** Whether the patched DOM is what the server renders in one go. */
async function equalsServer(page, stream) {
  return page.locator(".agui-blocks").evaluate(
    (blocks, html) => {
      const fresh = Object.assign(document.createElement("template"), { innerHTML: html });
      return blocks.isEqualNode(fresh.content.firstChild);
    },
    await stream.html(SLOT),
  );
}

for (const { name, chunks, ...expected } of cases) {
  test(`case: ${name}`, async ({ page, show, stream }) => {
    await show(ELEMENT);
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    for (const chunk of chunks) await pushAndPaint(page, stream, append(SLOT, chunk));
    await stream.push(end);

    const block = page.locator("[data-state=done] > .agui-markdown");
    for (const text of expected.expect_text) await expect(block).toContainText(text);
    for (const text of expected.forbid_text) await expect(block).not.toContainText(text);
    for (const selector of expected.expect_selectors) {
      await expect(block.locator(selector).first()).toBeAttached();
    }
    await expect.poll(() => equalsServer(page, stream)).toBe(true);
    expect(requests).toEqual([]);
  });
}

test("after every few characters, the page is what the server would render", async ({
  page,
  show,
  stream,
}) => {
  await show(ELEMENT);
  const source = [
    ...cases
      .slice(0, 15)
      .map(({ chunks }) => chunks.join(""))
      .filter((text) => !text.startsWith("```"))
      .join("\n\n"),
  ];
  for (let at = 0; at < source.length; at += 7) {
    await pushAndPaint(page, stream, append(SLOT, source.slice(at, at + 7).join("")));
    await expect.poll(() => equalsServer(page, stream)).toBe(true);
  }
});

test("the browser's tables of entities, cases and punctuation agree with the server's", async ({
  page,
  show,
  stream,
}) => {
  await show(ELEMENT);
  const source = [
    "&copy; &ngE; &semi; &amp;lt; &notit; &ampx; &nosuch; &;",
    "«_a_» é_b_ *ไม่*ใช่ €_c_ 🫩_d_ https://a.cn/é·x",
    "[STRAẞE σς] [^É]",
    "[strasse ΣΣ]: https://a.cn",
    "[^é]: note",
  ];
  await stream.push(append(SLOT, source.join("\n\n")), end);

  const block = page.locator("[data-state=done] > .agui-markdown");
  await expect(block).toContainText("© ≧̸ ; &lt; &notit; &ampx; &nosuch; &;");
  await expect(block.locator("em")).toHaveText(["a", "ไม่", "c", "d"]);
  await expect(block.getByRole("link")).toHaveText(["https://a.cn/é", "STRAẞE σς", "É"]);
  expect(await equalsServer(page, stream)).toBe(true);
});

test("a formula becomes MathML", async ({ page, show, stream }) => {
  await show(ELEMENT);
  await pushAndPaint(page, stream, append(SLOT, "Half is $\\frac{1}"));
  await stream.push(append(SLOT, "{2}$ of it."), end);
  await expect(page.locator("math mfrac")).toHaveJSProperty(
    "namespaceURI",
    "http://www.w3.org/1998/Math/MathML",
  );
});

test("a selection holds while its paragraph grows and gains markup", async ({
  page,
  show,
  stream,
}) => {
  await show(ELEMENT);
  await pushAndPaint(page, stream, append(SLOT, "Revenue rose in the east"));
  await select(page.locator(".agui-markdown"), "rose in");
  for (const more of [" and **the", " west**.", "\n===\n", "\nNext."]) {
    await pushAndPaint(page, stream, append(SLOT, more));
    expect(await selected(page)).toBe("rose in");
  }
  await expect(page.getByRole("heading")).toHaveText("Revenue rose in the east and the west.");
});

test("a selection holds when its code is highlighted", async ({ page, show, stream }) => {
  await show(ELEMENT);
  await pushAndPaint(page, stream, append(SLOT, "```rust\n" + CODE));
  await select(page.locator("pre"), 'println!("你好');
  await stream.push(append(SLOT, "\n```\n\nDone."), end);
  await expect(page.locator("pre .agui-k").first()).toHaveText("fn");
  expect(await selected(page)).toBe('println!("你好');
});

for (const [where, hasClipboard] of [
  ["in a secure context", true],
  ["with no clipboard API, as on plain HTTP", false],
]) {
  test(`code is copied ${where}`, async ({ page, show, stream }) => {
    if (!hasClipboard) await page.addInitScript(() => delete Navigator.prototype.clipboard);
    await show(`${ELEMENT}<textarea></textarea>`);
    await stream.push(append(SLOT, "```rust\n" + CODE + "\n```\n"), end);
    await expect(page.locator("pre .agui-k").first()).toBeVisible();

    await page.locator("[data-agui-copy]").click();
    await expect(page.locator("[data-agui-copy]")).toHaveAttribute("data-copied");
    await page.getByRole("textbox").press("ControlOrMeta+V");
    expect((await page.getByRole("textbox").inputValue()).trimEnd()).toBe(CODE);
  });
}

test.describe("following", () => {
  const css = "[data-agui-follow] { height: 200px; overflow: auto }";
  const lines = (count) => append(SLOT, "A line.\n\n".repeat(count));

  const turns = Array.from({ length: 400 }, (_, n) => append(SLOT, `Turn ${n}`, { id: `b${n}` }));

  async function open({ page, show, stream }) {
    await stream.push(append(SLOT, "The start.\n\n"), lines(30));
    await show(`<div data-agui-follow>${ELEMENT}</div>`, { css });
    const box = page.locator("[data-agui-follow]");
    const isAtEnd = () =>
      box.evaluate((it) => it.scrollTop > 0 && it.scrollHeight - it.scrollTop <= 201);
    const grow = () => pushAndPaint(page, stream, lines(5)).then(() => nextFrame(page));
    await expect.poll(isAtEnd).toBe(true);
    return { box, isAtEnd, grow };
  }

  test("stops while the user has scrolled up", async ({ page, show, stream }) => {
    const { box, isAtEnd, grow } = await open({ page, show, stream });
    await grow();
    expect(await isAtEnd()).toBe(true);

    const top = await box.evaluate((it) => ((it.scrollTop -= 10), it.scrollTop));
    await grow();
    await grow();
    await expect(box).toHaveJSProperty("scrollTop", top);

    await box.evaluate((it) => (it.scrollTop = it.scrollHeight));
    await grow();
    expect(await isAtEnd()).toBe(true);
  });

  test("stops while the user selects", async ({ page, show, stream }) => {
    const { box, grow } = await open({ page, show, stream });
    const top = await box.evaluate((it) => it.scrollTop);
    await select(box, "start");
    await grow();
    await expect(box).toHaveJSProperty("scrollTop", top);
    expect(await selected(page)).toBe("start");
  });

  test("resumes after the user's own prompt", async ({ page, show, stream }) => {
    const { box, isAtEnd, grow } = await open({ page, show, stream });
    await box.evaluate((it) => (it.scrollTop = 0));
    await grow();
    await page.evaluate(() => window.connection.prompt("And then?"));
    await expect(page.getByText("And then?")).toBeInViewport();
    await grow();
    expect(await isAtEnd()).toBe(true);
  });

  test("reaches the end of a long transcript on the page itself", async ({
    page,
    show,
    stream,
  }) => {
    await stream.push(...turns.slice(0, 300));
    await show(`<body data-agui-follow>${ELEMENT}`);
    await expect(page.getByText("Turn 299")).toBeInViewport();
    await stream.push(...turns.slice(300));
    await expect(page.getByText("Turn 399")).toBeInViewport();
  });
});
