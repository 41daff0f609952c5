// The browser's own cost: the same controls as plain HTML, with native constraint validation.

export function mount(out) {
  out.oninput = (event) => event.target.checkValidity();
  const send = ({ schema, data }) => {
    const fields = Object.entries(schema.properties).map(([key, field]) => {
      const attributes = `id="${key}" ${schema.required.includes(key) ? "required" : ""}`;
      return `<div><label for="${key}">${field.title}</label>${control(field, attributes, data[key])}</div>`;
    });
    out.innerHTML = `<form>${fields.join("")}</form>`;
  };
  return { send };
}

function control(field, attributes, value) {
  const options = field.enum?.map((option) => `<option>${option}</option>`);
  if (options) return `<select ${attributes}>${options.join("")}</select>`;
  const type = { integer: "number", boolean: "checkbox" }[field.type] ?? field.format ?? "text";
  return `<input ${attributes} type="${type}" value="${value}">`;
}
