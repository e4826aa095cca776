// Why a design wins, a law of one's own, the roofline analyses and the Method view.

import { expect, test } from "./rafter.js";
import { syntheticRuns } from "./support/runs.js";

const RUNS = syntheticRuns(40);

test("Why this design solves for the width and budgets that are typed", async ({ rafter }) => {
  await rafter.open("runtime=ideal&law=paper&space=paper&output=10&max_ms=100000");
  await rafter.unfold("why");
  await rafter.set("optimum.width", 1024);
  await rafter.set("max_step_ms", 2.4414);
  await expect(rafter.card("why")).toContainText("limited by the decode step and memory");
  expect((await rafter.column("optimum", "Loss"))[0]).toBe("3.276");

  await rafter.set("max_step_ms", 0.001);
  await expect(rafter.card("why")).toContainText("There is no optimum");
  await rafter.set("max_step_ms", "");
  await expect(rafter.card("why")).toContainText("limited by memory alone");
});

test("frontiers overlay by format, and a row adopts its format", async ({ rafter }) => {
  await rafter.open("runtime=ideal&open=overlay");
  await rafter.set("overlay", "format");
  expect(await rafter.chart("overlay").texts()).toEqual(expect.arrayContaining(["F16", "Q4_K_M"]));
  await rafter.press(rafter.table("overlay").getByText("Q4_K_M"));
  expect((await rafter.keys()).weights).toBe("q4_k_m");
});

test("a table with a misnamed column is corrected, fitted and kept in the link", async ({ rafter, page }) => {
  await rafter.open("view=calibrate&runtime=ideal&law=paper&space=paper&runs.resamples=20&open=fit-law");
  await rafter.pick("fit-law", { "runs.csv": RUNS.replace("loss", "Val CE") });
  await expect(rafter.outcome).toContainText("has no column loss");
  await rafter.outcome.locator('[data-key="runs.loss"] input').fill("val_ce");
  await page.keyboard.press("Enter");
  await expect(rafter.outcome).toContainText("Cross-validated RMSE");
  await rafter.settled();
  expect(await rafter.chart("fit-law").texts()).toContain("Observed loss");

  await rafter.press("See the designs that it picks");
  await rafter.open(page.url());
  await expect(rafter.card("answer")).toContainText("Loss: your own law");
  await expect(rafter.card("answer")).toContainText("20B tokens");
  expect(await rafter.chart("band").texts()).toContain("The law's error (80%)");
});

test("a long bootstrap shows the fit and its progress, and can be cancelled", async ({ rafter }) => {
  await rafter.open("view=calibrate&law=paper&runs.resamples=100000&open=fit-law");
  const upload = rafter.upload("fit-law");
  const runs = syntheticRuns(400);
  await upload.getByLabel("Text to read").fill(runs);
  await upload.getByRole("button", { name: "Read pasted text" }).click();
  await expect(rafter.outcome).toContainText("Cross-validated RMSE");
  await expect(upload.getByRole("progressbar")).toHaveAttribute("value", /\d/);
  await rafter.press(upload.getByRole("button", { name: "Cancel" }));
  expect((await rafter.keys()).law ?? "paper").toBe("paper");
  await expect(upload.getByLabel("Text to read")).toHaveValue(runs);

  await upload.getByRole("button", { name: "Read pasted text" }).click();
  await upload.getByRole("button", { name: "Use this fit without a band" }).click();
  await expect.poll(async () => (await rafter.keys()).law).toBe("custom");
});

test("models and measured speeds share one roofline", async ({ rafter }) => {
  const measured = "runtime.measured=qwen3-4b:q4_0:tg128/26.7";
  await rafter.open(`view=model&runtime=llama.cpp&${measured}&roofline.models=none&open=potential`);
  await rafter.set("roofline.models", "qwen3-8b");
  const texts = await rafter.chart("potential").texts();
  expect(texts).toEqual(expect.arrayContaining(["Qwen3-8B", "Inference potential", "Measured by you"]));
});

test("a finding opens the scenario that shows it", async ({ rafter }) => {
  await rafter.open("view=method");
  await rafter.unfold("rooflinebench");
  const finding = rafter.card("rooflinebench-depth");
  await expect(finding).toContainText("Differs");
  await rafter.press(finding.getByText("Open this scenario"));
  expect(await rafter.column("layers", "Layers")).toContain("64");
});

test("a finding's link goes to its card, and Back returns to the finding", async ({ rafter, page }) => {
  await rafter.open("view=method");
  await rafter.unfold("codesign");
  const link = rafter.card("codesign-int8").getByText("Open this scenario");
  await rafter.press(link);
  await expect(rafter.card("overlay")).toBeInViewport();
  await page.goBack();
  await expect(link).toBeInViewport();
  await page.goForward();
  await expect(rafter.card("overlay")).toBeAttached();
  await page.goBack();
  await expect(link).toBeInViewport();
});
