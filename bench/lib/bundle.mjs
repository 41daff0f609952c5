// Builds the peers as their users would ship them.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";
import { build } from "esbuild";

/** A path in `bench/`. */
export const here = (path) => join(import.meta.dirname, "..", path);

/** Compresses at quality 11, which is the default. */
export const brotli = (bytes) => brotliCompressSync(bytes);

// @a2ui/lit and @a2ui/react depend on different versions of web_core. This name means Lit's copy.
const litWebCore = {
  name: "lit-web-core",
  setup(bundler) {
    const resolveDir = here("node_modules/@a2ui/lit");
    bundler.onResolve({ filter: /^lit-web-core\// }, ({ path, kind }) =>
      bundler.resolve(path.replace("lit-web-core", "@a2ui/web_core"), { kind, resolveDir }),
    );
  },
};

/** Bundles the source of a module, minified, for production. Gives `{ js, css }`. */
export async function bundle(contents) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: here(".") },
    outfile: "app.js",
    write: false,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    legalComments: "none",
    plugins: [litWebCore],
    // agui's adapters, which stand outside this folder, must get the frameworks that are in it.
    absWorkingDir: here("."),
    alias: {
      "@agui/elements": "./pages/loaded.js",
      react: "react",
      "react-dom": "react-dom",
      vue: "vue",
    },
    define: { "process.env.NODE_ENV": '"production"' },
    logLevel: "error",
  });
  const text = (ending) => outputFiles.find((file) => file.path.endsWith(ending))?.text ?? "";
  return { js: text(".js"), css: text(".css") };
}

/** The Tailwind classes that Streamdown's README requires. */
export function streamdownCss() {
  const tailwind = here("node_modules/@tailwindcss/cli/dist/index.mjs");
  const args = [tailwind, "--minify", "-i", here("pages/streamdown.css")];
  return execFileSync(process.execPath, args, { encoding: "utf8", stdio: "pipe" });
}
