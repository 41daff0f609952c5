// The sample forms, rendered on the server, with and without script.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../support/fixtures.js";
import { answer, expectError, field, form, hydrated } from "../support/forms.js";
import { object, openRendered, submit } from "../support/forms.js";
import { root } from "../support/locations.js";

const CASES = JSON.parse(readFileSync(join(root, "crates/agui-gateway/tests/cases/forms.json")));

for (const [javaScriptEnabled, timezoneId] of [
  [true, "Asia/Shanghai"],
  [true, "America/Los_Angeles"],
  [false, "Asia/Shanghai"],
]) {
  test.describe(javaScriptEnabled ? `hydrated in ${timezoneId}` : "with JavaScript off", () => {
    test.use({ javaScriptEnabled, timezoneId });

    test("each case gives its value or its error", async ({ page, host, gateway }) => {
      test.slow();
      const matters = ({ name }) => timezoneId === "Asia/Shanghai" || name.includes("date");
      for (const sample of CASES.filter(matters)) {
        await test.step(sample.name, async () => {
          const stream = await gateway.createStream();
          await stream.push(form(sample.schema, { initial: sample.initial }));
          await openRendered({ page, host, gateway, stream });
          if (javaScriptEnabled) await hydrated(page);
          for (const { fill, select, check, value } of sample.steps) {
            if (fill) await field(page, fill).fill(value);
            if (select) await field(page, select).selectOption({ label: value });
            if (check) await field(page, check).setChecked(value);
          }
          await submit(page);
          if (sample.expect_submit) {
            expect(await answer(stream)).toEqual(sample.expect_submit);
            await expect(page.getByText("Submitted")).toBeVisible();
          } else {
            await expectError(page, sample.expect_error_on);
            const { fill, value } = sample.steps.at(-1);
            await expect(field(page, fill)).toHaveValue(value);
            expect(await stream.html("user:profile:form")).toContain('data-state="open"');
          }
        });
      }
    });

    if (timezoneId !== "Asia/Shanghai") return;

    test("rows, conditions and a rejection work", async ({ page, host, gateway, stream }) => {
      const schema = object(
        { tags: { type: "array", items: { type: "string" } }, gift: { type: "boolean" } },
        {
          if: { properties: { gift: { const: true } }, required: ["gift"] },
          then: { properties: { note: { type: "string" } }, required: ["note"] },
        },
      );
      await stream.push(form(schema, { initial: { tags: ["a", "b"] } }));
      await openRendered({ page, host, gateway, stream });
      if (javaScriptEnabled) await hydrated(page);
      const press = (name) => page.getByRole("button", { name, exact: true }).click();
      await press("Add");
      await field(page, "tags 3").fill("c");
      await press("Move tags 3 up");
      await expect(field(page, "tags 2")).toHaveValue("c");
      await press("Remove tags 1");
      await expect(field(page, "tags 1")).toHaveValue("c");
      await field(page, "gift").check();
      if (!javaScriptEnabled) await press("Update fields");
      await field(page, "note").fill("For you");
      await field(page, "note").press("Enter");
      expect(await answer(stream)).toEqual({ tags: ["c", "b"], gift: true, note: "For you" });
      await expect(page.getByText("Submitted")).toBeVisible();

      await stream.push(form(undefined, { errors: { "/tags/1": "No such tag." } }));
      if (!javaScriptEnabled) await page.goto(page.url().split("#")[0]);
      await expectError(page, "tags 2", "No such tag.");
      await field(page, "tags 2").fill("d");
      await submit(page);
      expect(await answer(stream, 2)).toEqual({ tags: ["c", "d"], gift: true, note: "For you" });
    });

    test("the gateway's verdict shows in Chinese", async ({
      page,
      host,
      gateway,
      stream,
      problems,
    }) => {
      problems.expect(/400/);
      await stream.push(form(object({ 地址: { type: "string", format: "ipv4" } })));
      await openRendered({ page, host, gateway, stream }, { lang: "zh-CN" });
      if (javaScriptEnabled) await hydrated(page);
      await field(page, "地址").fill("192.0.2");
      await submit(page);
      await expectError(page, "地址", "此内容不符合要求。");
      await expect(field(page, "地址")).toHaveValue("192.0.2");
    });

    test("markup stays text", async ({ page, host, gateway, stream }) => {
      const [title, text] = ["title", "text"].map((it) => `"'></textarea></select><u>${it}&amp;`);
      const words = { type: "string", description: text, default: text, examples: [text] };
      const properties = { [title]: words, long: { ...words, "x-widget": "textarea" } };
      Object.assign(properties, { pick: { enum: [text, "b"] }, json: {} });
      const initial = { pick: text, json: { [text]: text } };
      await stream.push(form(object(properties, { title, "x-submit": text }), { initial }));
      await openRendered({ page, host, gateway, stream });
      if (javaScriptEnabled) await hydrated(page);
      for (const label of [title, "long", "pick"])
        await expect(field(page, label)).toHaveValue(text);
      await expect(page.locator("u")).toHaveCount(0);
      await submit(page);
      expect(await answer(stream)).toEqual({ [title]: text, long: text, ...initial });
    });
  });
}
