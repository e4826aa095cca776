import { expect, test } from "./rafter.js";

const options = (page) => page.getByRole("listbox").getByRole("option");

/** Has WebGL give this name for the GPU, and counts how often it is asked. */
function nameTheGpu(name) {
  const { getContext } = HTMLCanvasElement.prototype;
  window.askedForGpu = 0;
  HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
    if (kind !== "webgl") return getContext.call(this, kind, ...rest);
    window.askedForGpu++;
    return { getExtension: () => ({}), getParameter: () => name };
  };
}

for (const width of [390, 1280, 1440]) {
  test(`by the name on its box, at ${width} px`, async ({ rafter, page }) => {
    await page.setViewportSize({ width, height: 800 });
    await rafter.open();
    await rafter.view("Check");
    for (const [typed, listed, chosen] of [
      ["MacBook Air M2", /M2.*MacBook Air/, /M2/],
      ["Galaxy S25", /Snapdragon 8 Elite.*Galaxy S25/, /Snapdragon 8 Elite/],
      ["4060", /RTX 4060/, /RTX 4060$/],
    ]) {
      await rafter.input("device").click();
      await page.keyboard.type(typed);
      await expect(options(page).first()).toHaveText(listed);
      await expect(options(page).first()).toBeInViewport();
      await page.keyboard.press("Enter");
      await rafter.settled();
      await expect(rafter.input("device")).toHaveValue(chosen);
      await expect(rafter.input("device")).toBeFocused();
    }
  });
}

test("the visitor's own GPU comes first, and finding it sends no request", async ({ rafter, page }) => {
  await page.addInitScript(nameTheGpu, "ANGLE (NVIDIA, NVIDIA GeForce RTX 4070 (0x00002786) Direct3D11 vs_5_0 ps_5_0, D3D11)");
  await rafter.open("view=model");
  expect(await page.evaluate(() => window.askedForGpu)).toBe(0);
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await rafter.input("device").click();
  const own = page.getByRole("group", { name: "This computer" }).getByRole("option");
  await expect(own).toHaveText(/RTX 4070/);
  await expect(own).toBeInViewport();
  await rafter.press(own);
  expect((await rafter.keys()).device).toBe("rtx-4070");
  // Chromium fetches the tab's icon again whenever the address changes.
  expect(requests.filter((url) => !/\/icon[^/]*\.svg$/.test(url))).toEqual([]);
});

test("a GPU that the browser does not name is not guessed", async ({ rafter, page }) => {
  await page.addInitScript(nameTheGpu, "Apple M1, or similar");
  await rafter.open("view=model");
  await rafter.input("device").click();
  await expect(options(page).and(page.locator('[aria-selected="true"]'))).toHaveText(/AGX Orin/);
  await expect(page.getByRole("group", { name: "This computer" })).toHaveCount(0);
});

test("a model is found by its family and size", async ({ rafter, page }) => {
  await rafter.open("view=model");
  await rafter.input("model").click();
  await page.keyboard.type("qwen3 4b");
  await page.keyboard.press("Enter");
  await expect(rafter.headline).toContainText("Qwen3-4B");
});

test("with the memory that its name says", async ({ rafter, page }) => {
  await rafter.open();
  await rafter.view("Pick");
  await rafter.input("device").click();
  await page.keyboard.type("RTX 5060 Ti 16GB");
  await options(page).first().click();
  await rafter.settled();
  await expect(rafter.input("device.memory_gb")).toHaveValue("16");

  await rafter.view("Hardware");
  await rafter.input("compare").click();
  await page.keyboard.type("pi 5 8 gb");
  await page.keyboard.press("Enter");
  await rafter.settled();
  expect(await rafter.keys()).toMatchObject({ "device.memory_gb": "16", "compare.own1": "raspberry-pi-5/memory_gb:8" });
});

test("with its usual memory if its name says none", async ({ rafter, page }) => {
  await rafter.open();
  await rafter.view("Pick");
  await rafter.input("device").click();
  await page.keyboard.type("MacBook Air M2");
  await page.keyboard.press("Enter");
  await rafter.settled();
  await page.reload();
  await rafter.settled();
  await expect(rafter.input("device.memory_gb")).toHaveValue("8");
});

test("in a second size, to compare with the first", async ({ rafter, page }) => {
  await rafter.open("view=hardware&compare=rtx-4060-ti");
  for (const typed of ["4060 ti", "4060 ti 16 gb"]) {
    await rafter.input("compare").click();
    await page.keyboard.type(typed);
    await page.keyboard.press("Enter");
    await rafter.settled();
  }
  await expect(page.getByRole("button", { name: /^Remove / })).toHaveText([/RTX 4060 Ti$/, /RTX 4060 Ti with 16 GB$/]);
});

test("by one field in an embed whose card has that field already", async ({ rafter, page }) => {
  await rafter.open("embed=devices&controls=compare,max_ms");
  for (const key of ["compare", "max_ms"]) await expect(page.locator(`[data-key="${key}"]`)).toHaveCount(1);
});
