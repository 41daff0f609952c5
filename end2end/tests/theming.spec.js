import { examples } from "../support/docs.js";
import { NONCE, append, data, expect, test } from "../support/fixtures.js";

const [MAIN, BILLING] = ["chat:transcript:main", "chat:billing:main"];

const mount = (slot, componentType, props) =>
  data({
    kind: "agui",
    action: "mount",
    componentId: slot + componentType,
    componentType,
    props,
    slot,
  });

test("the theme in docs/theming.md restyles what it names", async ({ page, show, stream }) => {
  await show(`<style nonce="${NONCE}">${examples("docs/theming.md", "css")[0]}</style>
    <agui-slot name="${MAIN}"></agui-slot>
    <div class="billing"><agui-slot name="${BILLING}"></agui-slot></div>`);
  await stream.push(
    append(MAIN, "[Report](https://example.com)\n\n```sql\nSELECT 1\n```\n\nDone.", {
      format: "text/markdown",
    }),
    data({ kind: "tool", name: "query", status: "done" }),
    mount(MAIN, "line-chart", { data: [1, 2].map((x) => ({ x: `Q${x}`, a: x, b: 3 - x })) }),
    mount(MAIN, "action-button", { label: "Run" }),
    mount(BILLING, "action-button", { label: "Pay" }),
  );

  const [run, pay] = ["Run", "Pay"].map((name) => page.getByRole("button", { name }));
  await expect(run).toHaveCSS("background-color", "rgb(122, 46, 142)");
  await expect(pay).toHaveCSS("background-color", "rgb(180, 35, 24)");
  await expect(page.getByRole("link")).toHaveCSS("color", "rgb(122, 46, 142)");
  await expect(page.locator(".agui-tile")).toHaveCSS("border-radius", "2px");
  await expect(page.locator(".agui-chart")).toHaveCSS("height", "240px");
  await expect(page.locator('[data-series="2"] .agui-line')).toHaveCSS(
    "stroke",
    "rgb(194, 65, 12)",
  );
  await expect(page.getByText("SELECT", { exact: true })).toHaveCSS("color", "rgb(15, 118, 110)");
  await expect(page.locator('[data-format="tool"]')).toHaveCSS("font-size", "12px");

  await page.emulateMedia({ colorScheme: "dark" });
  await expect(run).toHaveCSS("background-color", "rgb(224, 168, 240)");
});
