// Finds Chromium. Run as a program, it fails when there is none.

import { existsSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const MACOS = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

/** @param {string} program */
export function onPath(program) {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return folders.map((folder) => path.join(folder, program)).find(existsSync);
}

export const launchOptions = {
  executablePath: process.env.CHROMIUM ?? NAMES.map(onPath).find(Boolean) ?? [MACOS].find(existsSync),
  // Users' browsers drop a burst of history writes, and the tests must see that too.
  ignoreDefaultArgs: ["--disable-ipc-flooding-protection"],
};

if (process.argv[1] === fileURLToPath(import.meta.url) && !launchOptions.executablePath) {
  process.exit(1);
}
