// Running other programs, and the folders they work in.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

export const TARGET_DIR = path.resolve(process.env.CARGO_TARGET_DIR ?? "target");
export const RAFTER = process.env.RAFTER_CLI ?? path.join(TARGET_DIR, "release/rafter");

/**
 * Returns what the program printed, and throws if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").CommonExecOptions} [options]
 */
export function run(program, args, options = {}) {
  return execFileSync(program, args, { stdio: "pipe", maxBuffer: 1e9, ...options, encoding: "utf8" });
}

/**
 * A folder outside the checkout that holds these files until the process ends.
 * @param {Record<string, string>} [files]
 */
export function scratch(files = {}) {
  const folder = mkdtempSync(path.join(tmpdir(), "rafter-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), text);
  }
  return folder;
}
