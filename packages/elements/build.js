// Fills `dist`. Its argument is a folder with the runtime, as `cargo xtask build package` makes it.

import { execFileSync } from "node:child_process";
import { cp, mkdir, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build, transform } from "esbuild";

const runtime = process.argv[2];
const [src, dist] = ["src", "dist"].map((name) => join(import.meta.dirname, name));
const components = (await readdir(runtime)).find((name) => name.endsWith(".components.wasm"));
const [wasm, glue] = ["wasm", "js"].map((ending) => components.replace("components.wasm", ending));

await rm(dist, { recursive: true, force: true });
await mkdir(dist);
for (const name of [wasm, components, "runtime.js"])
  await cp(join(runtime, name), join(dist, name));

const classic = await readFile(join(runtime, "elements.js"), "utf8");
await writeFile(join(dist, "elements.js"), (await transform(classic, { minify: true })).code);

// A user's bundler copies the glue without looking into it, so it must import nothing.
const bundled = { bundle: true, outdir: dist, target: "es2022" };
const entryPoints = [join(runtime, glue)];
await build({ ...bundled, entryPoints, format: "esm", minify: true, logLevel: "error" });

for (const [format, script, types, define] of [
  ["esm", ".js", ".d.ts", {}],
  ["cjs", ".cjs", ".d.cts", { "import.meta.url": "undefined" }],
]) {
  const { outputFiles } = await build({
    ...bundled,
    entryPoints: ["index", "react", "vue"].map((name) => join(src, `${name}.js`)),
    external: ["@agui/elements", "react", "react-dom", "vue"],
    outExtension: { ".js": script },
    // Not the white space too, which would take the comments that bundlers read.
    minifySyntax: true,
    tsconfigRaw: {},
    write: false,
    format,
    define,
  });
  for (const { path, text } of outputFiles) {
    await writeFile(
      path,
      text
        .replaceAll("__AGUI_GLUE__", glue)
        .replaceAll("__AGUI_WASM__", wasm)
        .replaceAll("__AGUI_COMPONENTS__", components),
    );
  }
  for (const name of ["index", "react", "vue"]) {
    await cp(join(src, "types", `${name}.d.ts`), join(dist, name + types));
  }
}

// The test kit runs in Node as it is written. Its types come from its comments.
const kit = join(import.meta.dirname, "../../crates/agui-test/playwright");
const tsc = join(import.meta.dirname, "../../node_modules/typescript/bin/tsc");
await cp(kit, join(dist, "playwright"), { recursive: true });
execFileSync(
  process.execPath,
  [
    ...[tsc, join(kit, "index.js"), "--outDir", join(dist, "playwright"), "--ignoreConfig"],
    ...["--allowJs", "--declaration", "--emitDeclarationOnly", "--noCheck", "--module", "preserve"],
  ],
  { stdio: "inherit" },
);
