import DOMPurify from "dompurify";
import { marked } from "marked";

export function mount(out) {
  let text = "";
  // Taking a fragment spares a serialisation and a second HTML parse.
  const write = (chunk) =>
    out.replaceChildren(
      DOMPurify.sanitize(marked.parse((text += chunk)), { RETURN_DOM_FRAGMENT: true }),
    );
  return { write, end() {} };
}
