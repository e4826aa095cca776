import { expect, test } from "./rafter.js";

test("a policy gets a robot's runtime, a control loop and a way to its rate", async ({ rafter }) => {
  await rafter.open();
  await rafter.view("Check");
  await rafter.set("device", "jetson-agx-thor");
  await rafter.set("workload", "pi0.5");
  expect((await rafter.keys()).runtime).toBe("tensorrt");
  await expect(rafter.card("policy-runtimes")).toContainText("torch.compile");
  await expect(rafter.card("control").locator("canvas")).toBeVisible();

  await rafter.set("min_hz", "25 Hz");
  await expect(rafter.headline).toContainText("A policy like π0.5 misses");
  await rafter.press(rafter.card("combinations").locator("tbody button").first());
  await expect(rafter.headline).toContainText("keeps within");
});

test("a policy that is chosen in the Hardware view is what the boards must run", async ({ rafter }) => {
  await rafter.open();
  await rafter.view("Hardware");
  await rafter.set("workload", "pi0.5");
  expect((await rafter.keys()).rank_by).toBe("model");
  await expect(rafter.headline).toContainText("π0.5");
});
