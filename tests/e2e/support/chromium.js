// Finds Chromium. Run as a program, it fails when there is none.

import { existsSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const MACOS = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
const folders = (process.env.PATH ?? "").split(path.delimiter);
const candidates = NAMES.flatMap((name) => folders.map((folder) => path.join(folder, name)));

export const launchOptions = {
  executablePath: process.env.CHROMIUM ?? [...candidates, MACOS].find(existsSync),
  // Users' browsers drop a burst of history writes, and the tests must see that too.
  ignoreDefaultArgs: ["--disable-ipc-flooding-protection"],
};

if (process.argv[1] === fileURLToPath(import.meta.url) && !launchOptions.executablePath) {
  process.exit(1);
}
