// What leaves the checkout: the site, the npm package and the installed command line.

import { appendFileSync, cpSync, readFileSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { expect, test } from "./rafter.js";
import { TARGET_DIR, installPackage, run, scratch } from "./support/programs.js";
import { serve } from "./support/server.js";

const releaseIn = (site) => readdirSync(site).find((name) => name.startsWith("app-"));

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
  run("cargo", ["install", "--locked", "--git", repository, "--root", outside, ...reuse], { cwd: outside });

  const script = `import init, { search } from "rafter";
    await init();
    console.log(JSON.stringify(search(process.argv[1])));`;
  for (const link of ["v=1", "v=1&runtime=ideal", "v=1&device=raspberry-pi-5&max_ms=20000"]) {
    const installed = JSON.parse(run(path.join(outside, "bin/rafter"), ["search", link, "--json"]));
    expect(installed.frontier.length).toBeGreaterThan(20);
    expect(installed.best).not.toBeNull();
    const node = run("node", ["--input-type=module", "--eval", script, link], { cwd: project });
    expectSame(JSON.parse(node), installed);
    await rafter.open(`${site.url}#${link}`);
    expectSame(JSON.parse((await rafter.export("The whole result", "JSON")).text), installed);
  }
  site.close();
});

test("a first visit fetches one release's files, under 500 kB, and nothing else", async ({ rafter }) => {
  const site = await serve("dist");
  const origins = new Set();
  rafter.page.context().on("request", (request) => origins.add(new URL(request.url()).origin));
  await rafter.open(site.url);
  site.close();
  expect([...origins]).toEqual([new URL(site.url).origin]);
  const [page, ...others] = site.requested;
  expect(page).toBe("index.html");
  expect(others.filter((file) => !file.startsWith(`${releaseIn("dist")}/`))).toEqual([]);
  const sizes = [...new Set(site.requested)].map((file) => gzipSync(readFileSync(`dist/${file}`)).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(500_000);
});

test("the starter answers the Design view as the whole engine does, and hands over the rest", async ({ rafter }) => {
  const site = await serve("dist");
  const wholeFetches = () => site.requested.filter((file) => file.endsWith("rafter_bg.wasm")).length;
  await rafter.open(site.url);
  await rafter.set("max_ms", 400);
  await rafter.set("prompt", 300);
  const answer = await rafter.page.locator("main").innerText();
  expect(wholeFetches()).toBe(0);

  await rafter.view("Hardware");
  await expect(rafter.card("map").locator("canvas")).toBeVisible();
  await rafter.view("Design");
  expect(await rafter.page.locator("main").innerText()).toBe(answer);
  expect(wholeFetches()).toBe(1);
  site.close();
});

test("a failed download of the whole engine keeps the inputs, and is tried again", async ({ rafter }) => {
  await rafter.open("prompt=300");
  await rafter.page.route("**/rafter_bg.wasm", (route) => route.fulfill({ status: 503 }), { times: 1 });
  await rafter.view("Method");
  await expect(rafter.banner).toContainText("503");
  await rafter.view("Model");
  await expect(rafter.banner).toHaveCount(0);
  await expect(rafter.input("prompt")).toHaveValue("300");
});

test("a change to any file gives the whole release new addresses", () => {
  const assembled = (changed) => {
    const site = scratch({ "app/page.js": "", "app/page_bg.wasm": "" });
    cpSync("dist/api", path.join(site, "api"), { recursive: true });
    cpSync("index.html", path.join(site, "index.html"));
    if (changed) appendFileSync(path.join(site, changed), " ");
    run("scripts/assemble.sh", [site]);
    expect(readFileSync(path.join(site, "index.html"), "utf8")).toContain(`"${releaseIn(site)}/boot.js"`);
    return releaseIn(site);
  };
  expect(assembled()).toBe(assembled());
  const releases = [undefined, "app/page_bg.wasm", "api/rafter_bg.wasm"].map(assembled);
  expect(new Set(releases).size).toBe(3);
});

test("a cached document whose release is gone asks for a reload", async ({ page }) => {
  await page.route("**/app-*/**", (route) => route.fulfill({ status: 404 }));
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

test("it says that it is loading, and fetches page and engine side by side", async ({ page }) => {
  const held = [];
  await page.route("**/*.wasm", (route) => held.push(route));
  await page.goto("./");
  await expect.poll(() => held.length).toBe(2);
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

for (const file of ["page.js", "page_bg.wasm", "starter_bg.wasm"]) {
  test(`it says so when ${file} does not arrive`, async ({ page }) => {
    await page.route(`**/${file}`, (route) => route.fulfill({ status: 503 }));
    await page.goto("./");
    await expect(page.getByRole("status")).toContainText("could not start");
  });
}
