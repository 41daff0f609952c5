// Runs the scenarios, and prints their figures beside the goals as Markdown. See docs/performance.md.

import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { launch } from "./lib/browser.mjs";
import { here } from "./lib/bundle.mjs";
import { chart } from "./lib/chart.mjs";
import { table } from "./lib/report.mjs";

const KNOWN = readdirSync(here("scenarios")).map((file) => file.replace(/\.mjs$/, ""));
const text = { type: "string" };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    reps: { ...text, default: "3" },
    peers: text,
    sizes: text,
    rates: text,
    publish: { type: "boolean" },
  },
});
const names = positionals.length ? positionals : KNOWN.filter((name) => name !== "soak");
const numbers = (list) => list?.split(",").map(Number);
const options = {
  reps: Number(values.reps),
  peers: values.peers?.split(","),
  sizes: numbers(values.sizes),
  rates: numbers(values.rates),
};
const counts = [options.reps, options.sizes ?? [], options.rates ?? []].flat();
if (!names.every((name) => KNOWN.includes(name)) || !counts.every((count) => count >= 1)) {
  console.error(
    `usage: cargo xtask bench [${KNOWN.join("|")}]... ` +
      "[--reps=3] [--peers=a,b] [--sizes=n,m] [--rates=n,m] [--publish]",
  );
  process.exit(2);
}
if (values.publish && (positionals.length || values.peers || values.sizes || values.rates)) {
  console.error("--publish takes a whole run; give it no scenario, and no option but --reps");
  process.exit(2);
}

const [results, lines, tables] = [{}, [], []];
const browser = await launch();
for (const name of names) {
  const scenario = await import(`./scenarios/${name}.mjs`);
  console.error(`==> ${name}`);
  try {
    results[name] = await scenario.run({ browser, ...options });
    if (scenario.compare) lines.push(...scenario.compare(results[name]));
    if (scenario.tabulate) tables.push(scenario.tabulate(results[name]));
  } catch (error) {
    // The other scenarios' figures are still worth having.
    console.error(`${name} failed:`, error);
    process.exitCode = 1;
  }
}
await browser.close();

const machine =
  `${cpus().length} cores of ${cpus()[0].model}, Chromium ${browser.version()}, ` +
  `Node.js ${process.versions.node}; load average ${loadavg()[1].toFixed(1)}; ` +
  `medians of ${options.reps}.`;
const report = [lines.length && table(lines), ...tables, machine].filter(Boolean).join("\n\n");
console.log(`\n${report}`);
mkdirSync(here("../target"), { recursive: true });
writeFileSync(here("../target/bench.json"), JSON.stringify({ machine, results }, null, 1));
writeFileSync(here("../target/bench.svg"), chart(lines));

if (values.publish && !process.exitCode) {
  const page = here("../docs/performance.md");
  const image = "![How many times better agui is than each peer, beside its goal](performance.svg)";
  const figures = /(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)/s;
  writeFileSync(
    page,
    readFileSync(page, "utf8").replace(figures, () => `\n${image}\n\n${report}\n\n`),
  );
  writeFileSync(here("../docs/performance.svg"), chart(lines));
}
