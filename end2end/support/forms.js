// What tests of forms share.

import { edit, expect } from "./fixtures.js";
import { openRendered as openSlot } from "./rendered.js";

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

export const openRendered = (fixtures, options) =>
  openSlot(fixtures, SLOT, { tag: "agui-form", attribute: "slot-name", ...options });

export const hydrated = (page) =>
  expect(page.locator("agui-form")).toHaveAttribute("data-state", "live");
