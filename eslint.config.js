import { join } from "node:path";
import js from "@eslint/js";
import { defineConfig, includeIgnoreFile } from "eslint/config";
import globals from "globals";

const shipped = ["packages/*/src/**", "crates/*/js/**", "public/**"];

export default defineConfig([
  includeIgnoreFile(join(import.meta.dirname, ".gitignore")),
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" },
  },
  {
    // Pages run under a Content Security Policy that forbids these.
    files: shipped.map((folder) => `${folder}/*.js`),
    rules: { "no-eval": "error", "no-implied-eval": "error", "no-new-func": "error" },
  },
  {
    // Tests and benchmarks run in Node, and send functions to pages that have loaded agui.
    ignores: shipped,
    languageOptions: { globals: { ...globals.node, agui: "readonly" } },
  },
  {
    files: ["**/*.jsx"],
    languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } },
  },
  {
    // Playwright reads a fixture's needs from its first parameter, even when there are none.
    files: ["**/end2end/**/*.js"],
    rules: { "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }] },
  },
]);
