// Runs the commands, scripts and links in README.md and docs/, in a copy of tests/manual.

import { cpSync, existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "./rafter.js";
import { RAFTER, installPackage, run, scratch } from "./support/programs.js";

const PAGES = ["README.md", ...readdirSync("docs").map((name) => `docs/${name}`)].filter((name) => name.endsWith(".md"));
const FENCE = /^ *```(\w*)\n(.*?)^ *```$/gms;

const blocks = (text, languages) =>
  [...text.matchAll(FENCE)].filter(([, it]) => languages.includes(it)).map(([, , code]) => code);

function commandsIn(text) {
  const lines = blocks(text, ["sh"]).join("").replaceAll("\\\n", "").split("\n");
  const inline = [...text.matchAll(/`(rafter [\w -]+=[^`]+)`/g)].map(([, command]) => command);
  return [...lines, ...inline].map((line) => line.trim()).filter((line) => line.startsWith("rafter "));
}

function scenariosIn(text) {
  const found = text.matchAll(/(?:#|scenario=")([\w.]+=[^\s"'`)<>|]+)/g);
  const links = [...found].map(([, link]) => link.replaceAll("&amp;", "&"));
  return [...new Set(links)].filter((link) => !link.includes("…"));
}

function anchorsIn(file) {
  const headings = readFileSync(file, "utf8").replace(FENCE, "").matchAll(/^#+ (.*)$/gm);
  return [...headings].map(([, it]) => it.toLowerCase().replace(/[^\p{L}\d_ -]/gu, "").replaceAll(" ", "-"));
}

for (const file of PAGES) {
  const text = readFileSync(file, "utf8");
  const [commands, scripts, scenarios] = [commandsIn(text), blocks(text, ["js"]), scenariosIn(text)];

  test(`${file}: links to other pages lead somewhere`, () => {
    for (const [, link] of text.replace(FENCE, "").matchAll(/\]\((?!\w+:)([^)=]+)\)/g)) {
      const [name, anchor] = link.split("#");
      const target = name ? path.join(path.dirname(file), name) : file;
      expect(existsSync(target), link).toBe(true);
      if (anchor) expect(anchorsIn(target), link).toContain(anchor);
    }
  });

  if (commands.length > 0) {
    test(`${file}: ${commands.length} commands succeed`, () => {
      const cwd = scratch();
      cpSync("tests/manual", cwd, { recursive: true });
      const env = { ...process.env, PATH: `${path.dirname(RAFTER)}${path.delimiter}${process.env.PATH}` };
      const script = commands.join("\n");
      run("bash", ["-euxo", "pipefail", "-c", script], { cwd, env });
    });
  }

  if (scripts.length > 0) {
    test(`${file}: ${scripts.length} scripts run in Node`, () => {
      const cwd = installPackage();
      for (const folder of ["tests/manual", "dist/api"]) {
        cpSync(folder, cwd, { recursive: true, force: false });
      }
      for (const script of scripts) {
        writeFileSync(path.join(cwd, "example.js"), script);
        run("node", ["example.js"], { cwd });
      }
    });
  }

  if (scenarios.length > 0) {
    test(`${file}: ${scenarios.length} scenarios open without a problem`, async ({ rafter }) => {
      for (const link of scenarios) {
        await rafter.open(link);
        await expect(rafter.page.getByRole("alert").filter({ hasText: /\S/ }), link).toHaveCount(0);
      }
    });
  }
}
