// Prints every speed figure, from Chromium on the release build in dist/.
// `node bench/run.js search drag` runs only those parts.

import { cpus, loadavg } from "node:os";
import { chromium } from "@playwright/test";
import { launchOptions } from "../tests/e2e/support/chromium.js";
import { serve } from "../tests/e2e/support/server.js";
import { drag } from "./drag.js";
import { endurance } from "./endurance.js";
import { map } from "./hardware.js";
import { law } from "./law.js";
import { search } from "./search.js";
import { visit } from "./visit.js";

const PARTS = { search, law, map, drag, visit, endurance };
const chosen = process.argv.slice(2);

const browser = await chromium.launch(launchOptions);
console.log(`Chromium ${browser.version()}, ${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0]}\n`);
console.log("| measure | result | target | met |\n|---|---|---|---|");
for (const [name, part] of Object.entries(PARTS)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  const site = await serve("dist");
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 } });
  for await (const { measure, result, target = "", met } of part(page, site)) {
    console.log(`| ${measure} | ${result} | ${target} | ${met === undefined ? "" : met ? "yes" : "NO"} |`);
    if (met === false) process.exitCode = 1;
  }
  await page.close();
  site.close();
}
await browser.close();
