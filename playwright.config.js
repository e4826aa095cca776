import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/e2e/support/chromium.js";
import { SUB_PATH } from "./tests/e2e/support/server.js";

const PORT = process.env.RAFTER_TEST_PORT ?? "8137";
const baseURL = `http://127.0.0.1:${PORT}${SUB_PATH}`;

export default defineConfig({
  testDir: "tests/e2e",
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: { baseURL, launchOptions, viewport: { width: 1360, height: 900 } },
  webServer: { command: "node tests/e2e/support/server.js", env: { PORT }, url: baseURL },
});
