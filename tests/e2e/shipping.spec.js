// What leaves the checkout: the site, the npm package and the installed command line.

import { cpSync, statSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "./rafter.js";
import { TARGET_DIR, installPackage, run, scratch } from "./support/programs.js";
import { gzippedBytes, serve } from "./support/server.js";

/** The target of `make bench`, and 2% for another compiler or other paths to its crates. */
const MOST_BYTES = 1.02 * 1_300_000;

function expectSame(actual, expected, where = "result") {
  if (typeof expected === "number") {
    const close = Math.abs(actual - expected) <= 1e-12 * Math.abs(expected);
    if (!close) expect(actual, where).toBe(expected);
  } else if (expected && typeof expected === "object") {
    if (`${Object.keys(actual)}` !== `${Object.keys(expected)}`) expect(actual, where).toEqual(expected);
    for (const key in expected) expectSame(actual[key], expected[key], `${where}.${key}`);
  } else if (actual !== expected) {
    expect(actual, where).toBe(expected);
  }
}

/** A repository of the tracked files as they are now, which is what dist/ was built from. */
function committedCopy() {
  const cwd = scratch();
  for (const file of run("git", ["ls-files"]).trim().split("\n")) cpSync(file, path.join(cwd, file));
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"];
  for (const step of [["init"], ["add", "."], [...author, "commit", "--message=Copy"]]) run("git", step, { cwd });
  return cwd;
}

test("the unpacked site, the packed module and the installed command agree", async ({ rafter }) => {
  test.setTimeout(30 * 60_000);
  const outside = scratch();
  run("tar", ["-czf", path.join(outside, "site.tgz"), "dist"]);
  run("tar", ["-xzf", "site.tgz"], { cwd: outside });
  const site = await serve(path.join(outside, "dist"));
  const project = installPackage();
  const repository = pathToFileURL(committedCopy()).href;
  const reuse = ["--debug", "--target-dir", TARGET_DIR];
  // Cargo would take the core that an earlier copy left in the shared folder for this one's.
  run("cargo", ["clean", "--package", "rafter-core", "--target-dir", TARGET_DIR]);
  run("cargo", ["install", "--locked", "--git", repository, "--root", outside, ...reuse], { cwd: outside });

  const script = `import * as rafter from "rafter";
    await rafter.default();
    console.log(JSON.stringify(rafter[process.argv[1]](process.argv[2])));`;
  for (const [command, link] of [
    ["search", "v=1"],
    ["search", "v=1&runtime=ideal"],
    ["search", "v=1&device=raspberry-pi-5&max_ms=20000"],
    ["recommend", "v=1&view=pick&workload=chat&device=rtx-3060"],
  ]) {
    const installed = JSON.parse(run(path.join(outside, "bin/rafter"), [command, link, "--json"]));
    expect(installed.frontier.length).toBeGreaterThan(5);
    const node = run("node", ["--input-type=module", "--eval", script, command, link], { cwd: project });
    expectSame(JSON.parse(node), installed);
    await rafter.open(`${site.url}#${link}`);
    expectSame(JSON.parse((await rafter.export("The whole result", "JSON")).text), installed);
  }
  site.close();
});

test("a first visit fetches only files named for their contents, and no view needs more", async ({ rafter }) => {
  const site = await serve("dist");
  const origins = new Set();
  rafter.page.context().on("request", (request) => origins.add(new URL(request.url()).origin));
  await rafter.open(site.url);
  const firstVisit = new Set(site.requested);
  for (const tab of await rafter.page.getByRole("navigation").getByRole("link").all()) await rafter.press(tab);
  site.close();
  expect([...origins]).toEqual([new URL(site.url).origin]);
  expect(new Set(site.requested)).toEqual(firstVisit);
  expect([...firstVisit].filter((file) => !/^assets\/\w+-[\w-]{8}\.\w+$/.test(file))).toEqual(["index.html"]);
  expect(site.requested.filter((file) => file.endsWith(".wasm"))).toHaveLength(1);
});

test("a first visit fetches about 1.3 MB at most", { tag: "@release" }, async ({ rafter }) => {
  const site = await serve("dist");
  await rafter.open(site.url);
  site.close();
  expect(gzippedBytes("dist", site.requested)).toBeLessThanOrEqual(MOST_BYTES);
});

test("a cached document whose release is gone asks for a reload", async ({ page }) => {
  await page.route("**/assets/**", (route) => route.fulfill({ status: 404 }));
  await page.goto("./");
  await expect(page.getByText("reload the page")).toBeVisible();
});

test("it has a title, an icon and a link preview", async ({ page }) => {
  await page.goto("./");
  await expect(page).toHaveTitle(/Rafter/);
  const icon = await page.locator('link[rel="icon"]').getAttribute("href");
  const preview = await page.locator('meta[property="og:image"]').getAttribute("content");
  for (const file of [icon, preview]) expect(statSync(`dist/${file}`).size).toBeGreaterThan(0);
});

test("it says what it is while it fetches its WebAssembly", async ({ page }) => {
  const held = [];
  await page.route("**/*.wasm", (route) => held.push(route));
  await page.goto("./");
  await expect.poll(() => held.length).toBe(1);
  await expect(page.getByText("how fast a language model will run")).toBeInViewport();
  await expect(page.getByRole("status")).toHaveText("Loading Rafter…", { useInnerText: true });
  for (const route of held) await route.continue();
  await expect(page.locator("canvas").first()).toBeVisible();
});

test("it runs on a host that does not know WebAssembly's media type", async ({ page }) => {
  await page.route("**/*.wasm", async (route) =>
    route.fulfill({ response: await route.fetch(), contentType: "application/octet-stream" }),
  );
  await page.goto("./");
  await expect(page.locator("canvas").first()).toBeVisible();
});

test("it says so where WebAssembly is off", async ({ page }) => {
  await page.addInitScript(() => delete globalThis.WebAssembly);
  await page.goto("./");
  await expect(page.getByRole("status")).toContainText("needs WebAssembly");
});

test("it says so when its WebAssembly does not arrive", async ({ page }) => {
  await page.route("**/*.wasm", (route) => route.fulfill({ status: 503 }));
  await page.goto("./");
  await expect(page.getByRole("status")).toContainText("could not start");
});

test("it says so when the worker's script does not arrive", async ({ page }) => {
  await page.context().route("**/worker-*.js", (route) => route.fulfill({ status: 503 }));
  await page.goto("./");
  await expect(page.getByText("could not load its engine").first()).toBeVisible();
});
