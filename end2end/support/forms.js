// What tests of forms share.

import { NONCE, connector, edit, expect, loader } from "./fixtures.js";

export const SLOT = "user:profile:form";
export const FORM = `<agui-form slot-name="${SLOT}"></agui-form>`;

/** A frame that makes this the slot's form. `rest` may give `initial`, `errors` or an `id`. */
export const form = (schema, rest) =>
  edit(SLOT, "replace", schema, { format: "application/json+schema", ...rest });

/** The schema of an object with these properties. */
export const object = (properties, rest) => ({ type: "object", properties, ...rest });

/** The first control in view with this label. */
export const field = (page, label) =>
  page.getByLabel(label, { exact: true }).filter({ visible: true }).first();

export const submit = (page) => page.locator(".agui-form [type=submit]").click();

/** What the agent gets, the `count`-th time that the form is submitted. */
export const answer = async (stream, count = 1) => (await stream.events(count)).at(-1).data;

/** Waits until the control with this label has the focus, and is described by its error. */
export async function expectError(page, label, message = /./) {
  await expect(field(page, label)).toHaveAttribute("aria-invalid", "true");
  await expect(field(page, label)).toHaveAccessibleDescription(message);
  await expect(field(page, label)).toBeFocused();
}

/** Opens a page whose server renders the slot, and passes posts on with the viewer's token. */
export async function openRendered({ page, host, gateway, stream }, { lang = "en" } = {}) {
  const authorization = `Bearer ${stream.token}`;
  await page.route(`${host.origin}/agui/widget`, async (route) => {
    const headers = { ...(await route.request().allHeaders()), authorization };
    const url = `${gateway.url}/widget`;
    await route.fulfill({ response: await route.fetch({ url, headers, maxRedirects: 0 }) });
  });
  const path = `/streams/${stream.id}/html?${new URLSearchParams({ slot: SLOT, lang })}`;
  const render = async () => (await gateway.request(path, { headers: { authorization } })).text();
  const body = [
    `<link rel="stylesheet" nonce="${NONCE}" href="${gateway.url}/elements.css">`,
    `<main><h1>Profile</h1><agui-form slot-name="${SLOT}">`,
    // Awaited anew for each request.
    { then: (resolve) => resolve(render()) },
    `</agui-form></main>${loader(gateway.url)}${connector(stream.options)}`,
  ];
  await page.goto(host.page(body, { lang }), { waitUntil: "domcontentloaded" });
}

export const hydrated = (page) =>
  expect(page.locator("agui-form")).toHaveAttribute("data-state", "live");
