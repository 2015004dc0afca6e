import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/browser-flags.js";

export default defineConfig({
  testDir: "tests",
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: { launchOptions },
});
