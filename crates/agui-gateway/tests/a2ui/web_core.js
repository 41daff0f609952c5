// Generates sequences of A2UI messages from a seed, feeds them to A2UI's own implementation, and
// prints what it makes of them, one sequence a line, for differential.rs.

import { basicCatalog as catalogV1 } from "@a2ui/web_core/catalogs/basic/v1";
import { DataContext } from "@a2ui/web_core/resolution";
import { MessageProcessor } from "@a2ui/web_core/processing";
import { basicCatalog as catalogV09 } from "@a2ui/web_core/v0_9/basic_catalog";

let [state, count] = process.argv.slice(2).map(Number);
const below = (limit) => Math.floor(((state = (state * 48271) % 2147483647) / 2147483647) * limit);
const pick = (choices) => choices[below(choices.length)];
const some = (most, make) => Array.from({ length: below(most + 1) }, make);
const maybe = (members) => (below(2) ? members : {});

const KEYS = ["a", "b", "名", "c/d", "0", "1", "3"];
const NUMBERS = [0, 1, 2, -1, 0.5, 1.005, 999.9996, -1234567.891, 0.000001, 1e-7, 1e21, 2.5];
const DATES = ["2024-02-29", "2026-02-30", "1999-12-31T23:59:07Z", "2026-03-09T00:05:00+08:00"];
const TEXTS = ["", "x", "TRUE", "销售𠮷", " 12.50 ", "1e3", "a@b.co", "a@b", "${/a} and ${b}"];
const PATTERNS = ["yyyy-MM-dd", "EEEE, MMMM d", "E MMM yy", "h:mm:ss a", "H hh HH M", "ISO"];

const pointer = (key) => key.replace("/", "~1");
const segments = () => [pick(KEYS), ...some(1, () => pick(KEYS))].map(pointer).join("/");
const path = () => pick(["/", "/", "/", ""]) + segments() + pick(["", "", "", "/"]);

function json(depth) {
  const members = () => some(4, () => [pick(KEYS), json(depth - 1)]);
  if (depth > 0 && below(2)) {
    return below(2) ? members().map(([, value]) => value) : Object.fromEntries(members());
  }
  return pick(pick([NUMBERS, NUMBERS, TEXTS, TEXTS, DATES, [true, false, null]]));
}

/** Makes dynamic values. `mark` is what this version puts before `path` and `call`. */
function expressions(mark) {
  const call = (name, args) => ({ [`${mark}call`]: name, args });
  const bound = () => ({ [`${mark}path`]: pick([path(), path(), path(), "", "."]) });
  const number = () => (below(2) ? bound() : pick(NUMBERS));
  const text = () => (below(2) ? bound() : pick(TEXTS));
  const digits = () => ({ ...maybe({ decimals: below(4) }), ...maybe({ grouping: !below(2) }) });
  const flag = (depth) =>
    pick([
      () => call("required", { value: bound() }),
      () => call("email", { value: text() }),
      () => call("regex", { value: text(), pattern: pick(["^\\d", "^.{3}$", "[a-c]@"]) }),
      () => call("length", { value: text(), min: below(4), ...maybe({ max: 4 }) }),
      () => call("numeric", { value: number(), max: 2, ...maybe({ min: 0.5 }) }),
      () => call("not", { value: depth ? flag(depth - 1) : bound() }),
      () => call(pick(["and", "or"]), { values: [bound(), depth ? flag(depth - 1) : true] }),
    ])();
  const word = () => pick(["a", "b", "名", "/a", "/b/0", "/名/a"]);
  const piece = () =>
    pick([
      () => pick(["plain ", "\\${kept}", "$5 {x}", "${'it\\'s'}", "${ -1.50 }", "${null}"]),
      () => `\${${word()}}`,
      () => `\${formatNumber(value: \${${word()}}, decimals: ${below(3)})}`,
      () => `\${pluralize(value: ${word()}, one: 'one', other: "more")}`,
    ])();
  const currency = () => pick(["USD", "eur", "JPY", "CNY", "CHF"]);
  const forms = () => ({ other: "n", ...maybe({ one: "1" }), ...maybe({ zero: "", two: "2" }) });
  return () =>
    pick([
      bound,
      () => flag(2),
      () => call("formatString", { value: below(4) ? some(4, piece).join("") : bound() }),
      () => call("formatNumber", { value: number(), ...digits() }),
      () => call("formatCurrency", { value: number(), currency: currency(), ...digits() }),
      () => call("formatDate", { value: below(3) ? pick(DATES) : bound(), format: pick(PATTERNS) }),
      () => call("pluralize", { value: number(), ...forms() }),
    ])();
}

function sequence() {
  const version = pick(["v0.9", "v0.9.1", "1.0", "1.0"]);
  const catalog = version === "1.0" ? catalogV1 : catalogV09;
  const expression = expressions(version === "1.0" ? "@" : "");
  const processor = new MessageProcessor([catalog]);
  const message = (kind, body) => ({ version, [kind]: { surfaceId: "s", ...body } });
  const create = message("createSurface", { catalogId: catalog.id });
  processor.processMessages([create]);
  const surface = processor.model.getSurface("s");
  let hasFailed;
  surface.dispatchError = () => (hasFailed = true);
  surface.dispatchWarning = () => {};

  // The context of an action is the one place that takes any dynamic value.
  const define = () => {
    const context = Object.fromEntries(["p", "q", "r", "s"].map((key) => [key, expression()]));
    const action = { event: { name: "go", context } };
    const root = { id: "root", component: "Button", child: "label", action };
    const label = { id: "label", component: "Text", text: "Go" };
    return message("updateComponents", { components: [root, label] });
  };
  const write = () => {
    const removal = version === "1.0" ? { value: null } : {};
    if (!below(8)) return message("updateDataModel", { value: { a: json(2), b: json(2) } });
    const change = below(6) ? { value: json(2) } : removal;
    return message("updateDataModel", { path: `/${segments()}${pick(["", "", "/0"])}`, ...change });
  };
  const resolve = (item, value) => {
    hasFailed = false;
    const resolved = new DataContext(surface, item).resolveDynamicValue(value) ?? null;
    return hasFailed ? { failed: true } : { value: resolved };
  };

  const steps = Array.from({ length: 24 }, (_, index) => {
    const sent = index % 4 ? write() : define();
    let isRefused = false;
    try {
      processor.processMessages([structuredClone(sent)]);
    } catch {
      isRefused = true;
    }
    const item = pick(["/", "/a", "/b/1"]);
    const { context } = surface.componentsModel.get("root").properties.action.event;
    const values = Object.entries(context).map(([key, value]) => [key, resolve(item, value)]);
    const model = surface.dataModel.get("/");
    return structuredClone({ sent, isRefused, model, item, values: Object.fromEntries(values) });
  });
  return { create, steps };
}

while (count-- > 0) console.log(JSON.stringify(sequence()));
