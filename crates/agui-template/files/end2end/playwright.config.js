// `cargo xtask test` builds the server, finds Chromium and puts agui's fixtures in `kit/`.

import { defineConfig } from "@playwright/test";

export default defineConfig({
  outputDir: "../target/end2end",
  fullyParallel: true,
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 15_000 },
  use: {
    launchOptions: {
      executablePath: process.env.CHROMIUM,
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});
