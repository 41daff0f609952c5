import Form from "@rjsf/core";
import validator from "@rjsf/validator-ajv8";
import { createElement } from "react";
import { createRoot } from "react-dom/client";

export function mount(out) {
  const root = createRoot(out);
  const props = { validator, liveValidate: "onChange" };
  return {
    send: ({ schema, data }) =>
      root.render(createElement(Form, { ...props, schema, initialFormData: data })),
  };
}
