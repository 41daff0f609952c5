// Draws each ratio that has a goal as a bar, on a scale of doublings.

import { number } from "./report.mjs";

const [WIDTH, LEFT, RIGHT, TOP, ROW] = [860, 430, 70, 64, 38];
/** Longer bars are cut short. */
const [LEAST, MOST] = [1 / 4, 16];
// It has its own background, since a page's theme need not be the system's.
const STYLE = `
  svg { --paper: #fff; --ink: #1f2328; --soft: #59636e; --line: #d8dee4; --met: #2f62d9; --missed: #c2570c }
  @media (prefers-color-scheme: dark) {
    svg { --paper: #14171c; --ink: #e6edf3; --soft: #9ea7b3; --line: #323943; --met: #7ba2ff; --missed: #f59a55 }
  }
  text { font: 13px system-ui, sans-serif; fill: var(--ink) }
  .paper { fill: var(--paper) }
  .soft { font-size: 12px; fill: var(--soft) }
  .figure { font-weight: 600; paint-order: stroke; stroke: var(--paper); stroke-width: 4px }
  .grid { stroke: var(--line) }
  .even { stroke: var(--soft) }
  .goal { stroke: var(--ink); stroke-width: 2 }
  .met { fill: var(--met) }
  .missed { fill: var(--missed) }`;

const escape = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

function x(ratio) {
  const share = Math.log(Math.min(MOST, Math.max(LEAST, ratio)) / LEAST) / Math.log(MOST / LEAST);
  return Math.round(LEFT + share * (WIDTH - LEFT - RIGHT));
}

const text = (left, top, words, more = "") =>
  `<text x="${left}" y="${top}" ${more}>${escape(words)}</text>`;
const line = (left, from, to, name) =>
  `<line x1="${left}" x2="${left}" y1="${from}" y2="${to}" class="${name}"/>`;
const bar = (left, top, width, name) =>
  `<rect x="${left}" y="${top}" width="${width}" height="14" rx="2" class="${name}"/>`;

function row({ work, peer, ratio, goal, met }, index) {
  const [top, even, end, mark] = [TOP + index * ROW, x(1), x(ratio), x(parseFloat(goal))];
  return [
    text(16, top + 15, work),
    text(16, top + 30, `against ${peer}; goal ${goal}, ${met ? "met" : "missed"}`, 'class="soft"'),
    bar(Math.min(even, end), top + 12, Math.max(2, Math.abs(end - even)), met ? "met" : "missed"),
    line(mark, top + 7, top + 31, "goal"),
    text(Math.max(even, end, mark) + 8, top + 24, number(ratio, "×"), 'class="figure"'),
  ];
}

/** The SVG for the lines of the table. */
export function chart(all) {
  const lines = all.filter(({ ratio, goal }) => Number.isFinite(ratio) && goal);
  const bottom = TOP + lines.length * ROW;
  const ticks = [1 / 4, 1 / 2, 1, 2, 4, 8, 16].flatMap((ratio) => [
    line(x(ratio), TOP, bottom, ratio === 1 ? "even" : "grid"),
    text(
      x(ratio),
      TOP - 8,
      `${ratio}×${ratio === MOST ? "+" : ""}`,
      'class="soft" text-anchor="middle"',
    ),
  ]);
  const parts = [
    `<title>How many times better agui is than each peer, beside its goal</title>`,
    `<style>${STYLE}\n</style>`,
    `<rect width="100%" height="100%" rx="8" class="paper"/>`,
    text(16, 27, "Times better than the peer", 'class="figure"'),
    [bar(LEFT, 16, 22, "met"), text(LEFT + 28, 27, "Goal met", 'class="soft"')],
    [bar(LEFT + 110, 16, 22, "missed"), text(LEFT + 138, 27, "Goal missed", 'class="soft"')],
    [line(LEFT + 244, 13, 33, "goal"), text(LEFT + 252, 27, "Goal", 'class="soft"')],
    ticks,
    lines.map(row),
  ];
  const size = `width="${WIDTH}" height="${bottom + 12}" viewBox="0 0 ${WIDTH} ${bottom + 12}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" role="img" ${size}>\n${parts.flat(2).join("\n")}\n</svg>\n`;
}
