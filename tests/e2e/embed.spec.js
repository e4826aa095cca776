// <rafter-chart> and the plain iframe, on real documentation sites at a second origin.

import { cpSync, statSync } from "node:fs";
import path from "node:path";
import { expect, test } from "@playwright/test";
import { run, scratch } from "./support/programs.js";
import { serve } from "./support/server.js";

const PI = "device=raspberry-pi-5&max_ms=2000";

const article = (base) => `# Our robot

<input aria-label="Notes">

<script src="${base}embed.js" defer></script>
<rafter-chart id="first" chart="frontier" controls="max_ms" scenario="${PI}"></rafter-chart>

<script src="${base}embed.js" defer></script>
<rafter-chart id="second" chart="answer" scenario="max_ms=250"></rafter-chart>

<div style="height: 20000px"></div>

<rafter-chart id="far" chart="frontier" theme="dark" scenario="${PI}"></rafter-chart>
`;

const MKDOCS = `site_name: Robot
theme:
  name: material
  font: false
  palette:
    - scheme: default
      toggle: { icon: material/weather-night, name: Go dark }
    - scheme: slate
      toggle: { icon: material/weather-sunny, name: Go light }
`;

const GENERATORS = {
  "MkDocs Material": {
    files: (text) => ({ "mkdocs.yml": MKDOCS, "docs/index.md": text }),
    build: ["mkdocs", ["build", "--strict", "--site-dir", "out"]],
    goDark: (page) => page.getByTitle("Go dark").click(),
  },
  mdBook: {
    files: (text) => ({
      "book.toml": '[book]\ntitle = "Robot"\n',
      "src/SUMMARY.md": "[Our robot](index.md)\n",
      "src/index.md": text,
    }),
    build: ["mdbook", ["build", "--dest-dir", "out"]],
    goDark: async (page) => {
      await page.getByRole("button", { name: "Change theme" }).click();
      await page.getByRole("menuitem", { name: "Navy" }).click();
    },
  },
};

const servers = [];
test.afterEach(() => servers.splice(0).forEach((server) => server.close()));

async function host(folder) {
  servers.push(await serve(folder, { headers: {} }));
  return servers.at(-1).url;
}

const plainPage = (body) => host(scratch({ "index.html": `<!doctype html><body>${body}` }));
const frameOf = (page, id) => page.locator(`#${id} iframe`).contentFrame();
const openLink = (frame) => frame.getByRole("link", { name: "Open in Rafter" });

function themeOf(frame) {
  return frame.locator("body").evaluate((body) => {
    const [red] = getComputedStyle(body).color.match(/\d+/);
    return red > 127 ? "dark" : "light";
  });
}

/** How much taller the frame's document is than the frame. */
function overflowOf(frame) {
  return frame.locator("html").evaluate((html) => html.scrollHeight - html.clientHeight);
}

for (const [name, generator] of Object.entries(GENERATORS)) {
  const build = (base) => {
    const folder = scratch(generator.files(article(base)));
    run(...generator.build, { cwd: folder });
    return path.join(folder, "out");
  };

  test(`${name}: charts load lazily, fit, and follow the theme switch`, async ({ page, baseURL }) => {
    await page.goto(await host(build(baseURL)));
    const entries = await page.evaluate(() => history.length);
    await page.getByLabel("Notes").focus();
    const [first, second, far] = ["first", "second", "far"].map((id) => frameOf(page, id));

    await expect(first.locator("canvas")).toBeVisible();
    await expect(first.locator("body")).toContainText("Raspberry Pi 5");
    await expect(openLink(second)).toHaveAttribute("href", /max_ms=250\b/);
    await expect(page.getByLabel("Notes")).toBeFocused();
    expect(await page.evaluate(() => scrollY)).toBe(0);
    expect(page.frames().filter((frame) => frame.url().includes("theme=dark"))).toEqual([]);
    for (const frame of [first, second]) await expect.poll(() => overflowOf(frame)).toBe(0);

    const budget = first.getByRole("textbox").first();
    await budget.fill("3000");
    await budget.press("Enter");
    await expect(openLink(first)).toHaveAttribute("href", /max_ms=3000\b/);

    expect(await themeOf(first)).toBe("light");
    await generator.goDark(page);
    for (const frame of [first, second]) await expect.poll(() => themeOf(frame)).toBe("dark");
    await expect(page.locator("#first iframe")).toHaveCSS("color-scheme", "dark");
    await expect(budget).toHaveValue("3000");

    await page.locator("#far").scrollIntoViewIfNeeded();
    await expect(far.locator("canvas")).toBeVisible();
    expect(await page.evaluate(() => history.length)).toBe(entries);
  });

  test(`${name}: a copy of dist/ inside the site needs no other origin`, async ({ page }) => {
    const site = build("rafter/");
    cpSync("dist", path.join(site, "rafter"), { recursive: true });
    const url = await host(site);
    const origins = new Set();
    page.on("request", (request) => origins.add(new URL(request.url()).origin));
    await page.goto(url);
    await expect(frameOf(page, "first").locator("canvas")).toBeVisible();
    expect([...origins]).toEqual([new URL(url).origin]);
  });
}

test("the script is under 3 kB", () => {
  expect(statSync("dist/embed.js").size).toBeLessThan(3000);
});

test.describe("on a plain page", () => {
  test.beforeEach(async ({ page, baseURL }) => {
    await page.goto(
      await plainPage(`<script src="${baseURL}embed.js"></script>
        <rafter-chart id="chart" scenario="${baseURL}#${PI}"></rafter-chart>
        <div id="below" style="height: 3000px"></div>`),
    );
    await expect(frameOf(page, "chart").locator("canvas")).toBeVisible();
  });

  const setScenario = (page, scenario) =>
    page.locator("#chart").evaluate((chart, value) => chart.setAttribute("scenario", value), scenario);

  test("a new scenario arrives by message, and survives a move", async ({ page }) => {
    const state = () => page.locator("iframe").evaluate((frame) => [frame.src, history.length]);
    const before = await state();
    await setScenario(page, "max_ms=321");
    const link = openLink(frameOf(page, "chart"));
    await expect(link).toHaveAttribute("href", /max_ms=321\b/);
    await expect(link).not.toHaveAttribute("href", /raspberry|embed=|fit=|theme=/);
    expect(await state()).toEqual(before);

    await page.locator("#chart").evaluate((chart) => document.getElementById("below").append(chart));
    await expect(link).toHaveAttribute("href", /max_ms=321\b/);
  });

  test("the wheel scrolls the host", async ({ page }) => {
    await frameOf(page, "chart").locator("canvas").hover();
    await page.mouse.wheel(0, 300);
    await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(0);
  });

  test("each side ignores messages from any other window", async ({ page }) => {
    const frame = frameOf(page, "chart");
    await page.evaluate(() => postMessage({ rafter: "size", height: 7 }, "*"));
    await frame.locator("html").evaluate(() => postMessage({ rafter: "theme", theme: "dark" }, "*"));
    await page.waitForTimeout(500);
    expect((await page.locator("iframe").boundingBox()).height).toBeGreaterThan(200);
    expect(await themeOf(frame)).toBe("light");
  });

  test("it follows the system's theme where the site does", async ({ page }) => {
    await page.addStyleTag({ content: ":root { color-scheme: light dark }" });
    await page.emulateMedia({ colorScheme: "dark" });
    await expect.poll(() => themeOf(frameOf(page, "chart"))).toBe("dark");
  });
});

test("a plain iframe fills its fixed height in the theme it names", async ({ page, baseURL }) => {
  const src = `${baseURL}#${PI}&embed=frontier&theme=dark`;
  await page.goto(await plainPage(`<p id="plain"><iframe src="${src}" width="700" height="480"></iframe>`));
  const frame = frameOf(page, "plain");
  await expect(frame.locator("canvas")).toBeVisible();
  await expect(openLink(frame)).toBeInViewport();
  expect(await themeOf(frame)).toBe("dark");
  await expect.poll(() => overflowOf(frame)).toBe(0);
});
