import * as smd from "streaming-markdown";

export function mount(out) {
  const parser = smd.parser(smd.default_renderer(out));
  return { write: (chunk) => smd.parser_write(parser, chunk), end: () => smd.parser_end(parser) };
}
