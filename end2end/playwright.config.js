import { defineConfig } from "@playwright/test";
import { chromium, firefox } from "./support/locations.js";

export default defineConfig({
  testDir: "tests",
  outputDir: "../target/end2end",
  fullyParallel: true,
  workers: "100%",
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 15_000 },
  use: { locale: "en-US" },
  projects: [
    {
      name: "chromium",
      use: {
        launchOptions: { executablePath: chromium, args: ["--disable-gpu", "--disable-quic"] },
      },
    },
    // This channel drives a stock Firefox through WebDriver BiDi. CI fails without one.
    (firefox || process.env.CI) && {
      name: "firefox",
      grep: /@core/,
      use: {
        browserName: "firefox",
        channel: "moz-firefox",
        launchOptions: { executablePath: firefox },
      },
    },
  ].filter(Boolean),
});
