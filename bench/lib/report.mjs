// Repeats measurements, and sets their medians beside the goals.

function median(values) {
  if (typeof values[0] === "object") {
    const field = (key) => [key, median(values.map((value) => value[key]))];
    return Object.fromEntries(Object.keys(values[0]).map(field));
  }
  const middle = values.toSorted((a, b) => a - b)[values.length >> 1];
  return typeof middle === "number" ? Math.round(middle * 100) / 100 : middle;
}

/**
 * Gives each case with the field-by-field median of its runs. The cases take turns, so a change in
 * the machine's load reaches them all.
 */
export async function measure(cases, reps, run) {
  const runs = cases.map(() => []);
  for (let rep = 0; rep < reps; rep++) {
    for (const [index, label] of cases.entries()) {
      runs[index].push(await run(label));
      console.error(JSON.stringify({ ...label, ...median(runs[index].slice(-1)) }));
    }
  }
  return cases.map((label, index) => ({ ...label, ...median(runs[index]) }));
}

/** The rows of one piece of work for each value of `key`, as `[value, rows]`. */
export const by = (rows, key) => [...Map.groupBy(rows, (row) => row[key])];

/**
 * The table's lines for one piece of work: agui against each other peer in `rows`.
 *
 * `figure(row)` is what is compared, and less is better unless `more` is set. `goals` gives, by
 * peer, how many times better agui should be.
 */
export function against(rows, { work, unit, figure, more = false, goals = {} }) {
  const of = (peer) => rows.filter((row) => row.peer === peer).map(figure)[0];
  const [ours, floor] = [of("agui"), of("floor")];
  const peers = rows.map((row) => row.peer).filter((peer) => peer !== "agui" && peer !== "floor");
  const line = (peer) => {
    const theirs = of(peer);
    const ratio = more ? ours / theirs : theirs / ours;
    const goal = goals[peer] && `${goals[peer]}×`;
    return { work, unit, ours, peer, theirs, floor, ratio, goal, met: ratio >= goals[peer] };
  };
  return (peers.length ? peers : [undefined]).map(line);
}

/** A figure with about three digits, or nothing if there is none. */
export function number(value, after = "") {
  const maximumFractionDigits = value >= 100 ? 0 : value >= 10 ? 1 : 2;
  return Number.isFinite(value)
    ? value.toLocaleString("en", { maximumFractionDigits }) + after
    : "";
}

/** A heading that ends in a colon is that of a column of figures. */
export function markdownTable(head, rows) {
  const rule = head.map((name) => (name.endsWith(":") ? "--:" : "---"));
  const names = head.map((name) => name.replace(/:$/, ""));
  return [names, rule, ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

/** Lines of `{ work, unit, ours, peer?, theirs?, floor?, ratio?, goal?, met? }` as Markdown. */
export function table(lines) {
  const cells = ({ work, unit, ours, peer, theirs, floor, ratio, goal, met }) => [
    `${work} (${unit})`,
    number(ours),
    peer ?? "",
    number(theirs),
    number(floor),
    number(ratio, "×"),
    goal && ours !== undefined ? `${goal}: ${met ? "met" : "**missed**"}` : "",
  ];
  const head = ["Work", "agui:", "Peer", "Its figure:", "Floor:", "Times better:", "Goal"];
  return markdownTable(head, lines.map(cells));
}
