// Bundles the three apps in memory, as classic scripts, which is what qiankun 2 runs.

import { readFile, readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const library = dirname(fileURLToPath(import.meta.resolve("@agui/elements/dist/index.js")));

/** Leaves the library to the portal, as webpack's `externals` would. */
const external = {
  name: "external",
  setup(build) {
    build.onResolve({ filter: /^@agui\/elements$/ }, ({ path }) => ({ path, namespace: "page" }));
    build.onLoad({ filter: /./, namespace: "page" }, () => ({
      contents: "export const { agui } = window",
    }));
  },
};

/** Gives each app's files by their paths. Under `/external/`, a sub-app has no library of its own. */
export async function bundle() {
  const apps = {};
  for (const [app, entry] of [
    ["portal", "main.js"],
    ["risk", "main.jsx"],
    ["review", "main.js"],
  ]) {
    const files = (apps[app] = new Map());
    const folder = join(import.meta.dirname, app);
    for (const [path, plugins] of [
      ["/", []],
      ["/external/", [external]],
    ].slice(0, app === "portal" ? 1 : 2)) {
      const { outputFiles } = await build({
        entryPoints: [join(folder, entry)],
        outdir: folder,
        write: false,
        bundle: true,
        jsx: "automatic",
        // qiankun finds a sub-app's `bootstrap`, `mount` and `unmount` on its window.
        globalName: `this.${app}`,
        // This build of Vue compiles templates, so the example needs no plugin.
        alias: { vue: "vue/dist/vue.esm-browser.prod.js" },
        define: { "process.env.NODE_ENV": '"production"', "import.meta.url": "undefined" },
        tsconfigRaw: {},
        plugins,
      });
      outputFiles.forEach((file) => files.set(path + basename(file.path), file.contents));
      files.set(path, await readFile(join(folder, "index.html")));
    }
    // esbuild does not take the runtime along, so it is served from the app's public path.
    for (const name of (await readdir(library)).filter((it) => it.startsWith("elements"))) {
      files.set(`/${name}`, await readFile(join(library, name)));
    }
  }
  return apps;
}
