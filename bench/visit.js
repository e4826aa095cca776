// A first visit to a link of each view, over an ordinary connection to a host that compresses.

import { cpSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { scratch } from "../tests/e2e/support/programs.js";
import { gzippedBytes, serve } from "../tests/e2e/support/server.js";
import { quantile, rounded } from "./figure.js";

/** @import { Figure, Page } from "./figure.js" */

const LINKS = ["", "view=pick", "view=model&workload=pi0.5&device=jetson-agx-thor", "view=hardware", "view=calibrate", "view=method"];
const CONNECTION = { offline: false, latency: 50, downloadThroughput: 10e6 / 8, uploadThroughput: 10e6 / 8 };
const MOST_BYTES = 1_300_000;
const MOST_MS = 2500;
const VISITS = 5;

function compressedSite() {
  const folder = scratch();
  cpSync("dist", folder, { recursive: true });
  for (const name of readdirSync("dist/assets")) {
    const file = path.join(folder, "assets", name);
    writeFileSync(`${file}.gz`, gzipSync(readFileSync(file)));
  }
  return folder;
}

/**
 * From the request to the frame that shows the answer and its first chart, with nothing cached.
 * @param {Page} opener
 * @param {string} address
 */
async function timeToAnswer(opener, address) {
  const page = await /** @type {import("@playwright/test").Browser} */ (opener.context().browser()).newPage();
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Network.enable");
  await devtools.send("Network.emulateNetworkConditions", CONNECTION);
  await page.goto(address, { waitUntil: "commit" });
  const drawn = await page.waitForFunction(() => document.querySelector("main canvas[width]") && performance.now());
  const ms = Number(await drawn.jsonValue());
  await page.close();
  return ms;
}

/**
 * @param {Page} page
 * @returns {AsyncGenerator<Figure>}
 */
export async function* visit(page) {
  const site = await serve(compressedSite());
  // By turns, so that a slow spell of the machine cannot fall on all the visits of one link.
  const times = LINKS.map(() => Array(VISITS));
  for (let round = 0; round < VISITS; round++) {
    for (const [at, link] of LINKS.entries()) times[at][round] = await timeToAnswer(page, `${site.url}#${link}`);
  }
  site.close();
  const medians = times.map((ofLink) => quantile(ofLink, 0.5));

  const bytes = gzippedBytes("dist", site.requested);
  const kilobytes = (/** @type {number} */ bytes) => `${Math.round(bytes / 1000).toLocaleString("en")} kB`;
  yield {
    measure: "bytes fetched for any link, gzipped",
    result: kilobytes(bytes),
    target: `≤ ${kilobytes(MOST_BYTES)}`,
    met: bytes <= MOST_BYTES,
  };
  yield {
    measure: "a link of each view to its drawn answer, at 10 Mbit/s and 50 ms",
    result: `${rounded(Math.min(...medians))} to ${rounded(Math.max(...medians))} ms`,
    target: `≤ ${rounded(MOST_MS)} ms`,
    met: Math.max(...medians) <= MOST_MS,
  };
}
