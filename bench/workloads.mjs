// Every input the benchmarks use. Deterministic, no dependencies, runs in Node and browsers.

/** Mulberry32. */
function random(seed) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let t = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
}

const WORDS = `the a of to and in is that for with when each this can should request server cache
  stream token buffer client render update value index query latency memory thread schema field
  record worker queue retry timeout response handler config deploy measure because before after
  between returns keeps avoids writes reads larger smaller usually first every`.split(/\s+/);

/** The slot that agui shows a workload in. */
export const SLOT = "chat:answer:main";

export const END_MARK = "End of answer.";

/** An ASCII answer of exactly `bytes` bytes: headings, prose, lists, fences, tables, quotes. */
export function markdown(bytes) {
  const next = random(1);
  const int = (lo, hi) => lo + Math.floor(next() * (hi - lo + 1));
  const times = (n, f) => Array.from({ length: n }, (_, i) => f(i));
  const word = () => WORDS[int(0, WORDS.length - 1)];
  const words = (n) => times(n, word).join(" ");
  const capital = (s) => s[0].toUpperCase() + s.slice(1);
  const inline = () => {
    const x = next();
    if (x < 0.03) return `**${words(2)}**`;
    if (x < 0.06) return `\`${word()}()\``;
    if (x < 0.07) return `*${word()}*`;
    if (x < 0.076) return `[${words(2)}](https://example.com/${word()})`;
    return word();
  };
  const sentence = () => `${capital(word())} ${times(int(7, 16), inline).join(" ")}.`;
  const paragraph = () => times(int(2, 4), sentence).join(" ");
  const row = (cells) => `| ${cells.join(" | ")} |`;
  const extras = [
    () => times(int(3, 6), () => `- **${capital(word())}**: ${sentence()}`).join("\n"),
    () =>
      [
        "```js",
        `async function ${word()}Task(input) {`,
        ...times(
          int(5, 14),
          (i) => `  const ${word()}${i} = await input.${word()}(${int(1, 999)});`,
        ),
        "}",
        "```",
      ].join("\n"),
    () =>
      [
        row(times(4, () => capital(word()))),
        row(times(4, () => "---")),
        ...times(int(3, 8), () => row([words(2), int(1, 9999), `\`${word()}\``, words(3)])),
      ].join("\n"),
    () => `${times(int(3, 5), (i) => `${i + 1}. ${sentence()}`).join("\n")}\n\n> ${sentence()}`,
  ];
  const tail = `\n\n${END_MARK}\n`;
  const room = bytes - tail.length;
  let text = `# ${capital(words(5))}\n\n`;
  for (let i = 0; ; i++) {
    const section = `## ${capital(words(4))}\n\n${paragraph()}\n\n${extras[i % 4]()}\n\n`;
    if (text.length + section.length >= room) break;
    text += section;
  }
  return (text + words(1000)).slice(0, room) + tail;
}

/** Cuts text into tokens of 2 to 6 characters (mean 4). */
export function tokens(text) {
  const next = random(2);
  const out = [];
  for (let at = 0; at < text.length;) {
    const n = 2 + Math.floor(next() * 5);
    out.push(text.slice(at, at + n));
    at += n;
  }
  return out;
}

/** For each 60 Hz frame, the tokens that arrive in it at `rate` tokens a second. */
export function frameBatches(bytes, rate) {
  const all = tokens(markdown(bytes));
  const edge = (frame) => Math.round((frame * rate) / 60);
  const out = [];
  for (let f = 0; edge(f) < all.length; f++) out.push(all.slice(edge(f), edge(f + 1)));
  return out;
}

// A2UI v0.9. A row is five components: Row[Text, Text, Button[Text]].
export const COMPONENTS_PER_ROW = 5;
const CATALOG = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";
export const surfaceMessage = (kind, body) => ({
  version: "v0.9",
  [kind]: { surfaceId: "bench", ...body },
});
const item = (i) => ({
  id: i,
  name: `Item ${i} ${WORDS[i % WORDS.length]}`,
  status: `${(i * 37) % 1000} in stock`,
});

export function listSurface(rows) {
  return [
    surfaceMessage("createSurface", { catalogId: CATALOG }),
    surfaceMessage("updateComponents", {
      components: [
        { id: "root", component: "List", children: { componentId: "row", path: "/items" } },
        { id: "row", component: "Row", children: ["name", "status", "open"] },
        { id: "name", component: "Text", text: { path: "name" } },
        { id: "status", component: "Text", text: { path: "status" } },
        {
          id: "open",
          component: "Button",
          child: "label",
          action: { event: { name: "open", context: { id: { path: "id" } } } },
        },
        { id: "label", component: "Text", text: "Open" },
      ],
    }),
    surfaceMessage("updateDataModel", {
      path: "/",
      value: { items: Array.from({ length: rows }, (_, i) => item(i)) },
    }),
  ];
}

/** The nth single-value update. It cycles over the first ten rows, which are on screen. */
export const valueUpdate = (n) =>
  surfaceMessage("updateDataModel", { path: `/items/${n % 10}/status`, value: `${n} reserved` });

export const rowAppend = (index) =>
  surfaceMessage("updateDataModel", { path: `/items/${index}`, value: item(index) });

/** What a list of `rows` shows after that many value updates. */
export function listText(rows, updates) {
  const items = Array.from({ length: rows }, (_, i) => item(i));
  for (let n = 0; n < updates; n++) items[n % 10].status = valueUpdate(n).updateDataModel.value;
  return items.map(({ name, status }) => `${name} ${status} Open`).join("\n");
}

/** Rows for a chart or a table, in no order of value. */
export const points = (length) =>
  Array.from({ length }, (_, id) => ({ id, value: (id * 7919) % 10_007 }));

/** A flat object schema of mixed field types, half of them required, and valid data for it. */
export function form(fields) {
  const kinds = [
    [{ type: "string", minLength: 2, maxLength: 200 }, "some text"],
    [{ type: "integer", minimum: 0, maximum: 1000 }, 42],
    [{ type: "string", format: "email" }, "user@example.com"],
    [{ type: "string", enum: ["low", "medium", "high", "urgent"] }, "medium"],
    [{ type: "boolean" }, true],
  ];
  const schema = { type: "object", properties: {}, required: [] };
  const data = {};
  for (let i = 0; i < fields; i++) {
    const [type, value] = kinds[i % kinds.length];
    schema.properties[`f${i}`] = { title: `Field ${i}`, ...type };
    if (i % 2 === 0) schema.required.push(`f${i}`);
    data[`f${i}`] = value;
  }
  return { schema, data };
}

/** Typed into field f0, a key at a time. */
export const KEYSTROKES = "thequickbrownfoxjumps";

/** The tokens that the servers cycle through. */
export const serverTokens = () => tokens(markdown(5_000));
