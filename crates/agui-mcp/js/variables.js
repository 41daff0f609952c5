// The page's look in the CSS variables of MCP Apps. The specification lets a host give some of them,
// but an app on the official SDK refuses its handshake unless it is given all.

/** The page's colours, each of which is `--agui-NAME`. */
export const COLORS = [
  "text",
  "muted",
  "surface",
  "subtle",
  "border",
  "accent",
  "danger",
  "success",
  "warning",
];

/**
 * @param {Record<string, string>} colors
 * @param {CSSStyleDeclaration} style
 */
export function variables(colors, style) {
  const { text, muted, surface, subtle, border, accent, danger, success, warning } = colors;
  const tint = (/** @type {string} */ color, share = 12) =>
    `color-mix(in srgb, ${color} ${share}%, transparent)`;
  const radius = style.getPropertyValue("--agui-radius") || "0px";
  const signals = { info: accent, danger, success, warning };
  const tints = Object.fromEntries(
    Object.entries(signals).map(([name, color]) => [name, tint(color)]),
  );
  const [faint, ghost] = [tint(text, 40), "transparent"];

  const groups = {
    "color-background": {
      primary: surface,
      secondary: subtle,
      tertiary: tint(text),
      inverse: text,
      ghost,
      disabled: subtle,
      ...tints,
    },
    "color-text": {
      primary: text,
      secondary: muted,
      tertiary: muted,
      inverse: surface,
      ghost: muted,
      disabled: faint,
      ...signals,
    },
    "color-border": {
      primary: border,
      secondary: border,
      tertiary: subtle,
      inverse: surface,
      ghost,
      disabled: subtle,
      ...signals,
    },
    "color-ring": { primary: accent, secondary: muted, inverse: surface, ...signals },
    font: {
      sans: style.fontFamily,
      mono: style.getPropertyValue("--agui-font-mono") || "monospace",
      ...scale("text", { xs: 0.75, sm: 0.875, md: 1, lg: 1.125 }, 1.5),
      ...scale(
        "heading",
        { xs: 0.875, sm: 1, md: 1.125, lg: 1.25, xl: 1.5, "2xl": 1.75, "3xl": 2.25 },
        1.25,
      ),
    },
    "font-weight": { normal: "400", medium: "500", semibold: "600", bold: "700" },
    "border-radius": {
      ...Object.fromEntries(
        ["xs", "sm", "md", "lg", "xl"].map((name, step) => [
          name,
          `calc(${radius} * ${(step + 1) / 4})`,
        ]),
      ),
      full: "9999px",
    },
    "border-width": { regular: "1px" },
    shadow: {
      hairline: `0 0 0 1px ${border}`,
      sm: "0 1px 3px #0002",
      md: "0 4px 8px #0002",
      lg: "0 10px 24px #0003",
    },
  };
  return Object.fromEntries(
    Object.entries(groups).flatMap(([group, values]) =>
      Object.entries(values).map(([name, value]) => [`--${group}-${name}`, value]),
    ),
  );

  /**
   * @param {string} kind
   * @param {Record<string, number>} sizes In multiples of the page's.
   * @param {number} lineHeight
   */
  function scale(kind, sizes, lineHeight) {
    return Object.fromEntries(
      Object.entries(sizes).flatMap(([name, size]) => [
        [`${kind}-${name}-size`, `${parseFloat(style.fontSize) * size}px`],
        [`${kind}-${name}-line-height`, String(lineHeight)],
      ]),
    );
  }
}
