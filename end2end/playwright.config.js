import { defineConfig } from "@playwright/test";
import { chromium } from "./support/locations.js";

export default defineConfig({
  testDir: "tests",
  outputDir: "../target/end2end",
  fullyParallel: true,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 15_000 },
  use: {
    locale: "en-US",
    launchOptions: {
      executablePath: chromium,
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});
