import { expect, test } from "./rafter.js";

const bytes = (text) => parseFloat(text) * { MB: 1e6, GB: 1e9 }[text.split(" ")[1]];
const ascending = (numbers) => numbers.toSorted((a, b) => a - b);

test("by the exact numbers, either way, and it stays sorted on reload", async ({ rafter, page }) => {
  await rafter.open("runtime=ideal&weights=f16");
  const table = rafter.table("designs");
  const memory = async () => (await rafter.column("designs", "Memory")).map(bytes);
  expect(await memory()).not.toEqual(ascending(await memory()));

  await rafter.press(table.getByRole("button", { name: "Memory" }));
  expect(await memory()).toEqual(ascending(await memory()));
  await rafter.press(table.getByRole("button", { name: "Memory" }));
  await page.reload();
  await rafter.settled();
  await expect(table.locator('[aria-sort="descending"]')).toHaveText("Memory");
  expect(await memory()).toEqual(ascending(await memory()).reverse());
});

test("a long table scrolls to its last row", async ({ rafter }) => {
  await rafter.open("runtime=ideal&weights=f16");
  const table = rafter.table("designs");
  const rows = await table.locator("table").getAttribute("aria-rowcount");
  expect(Number(rows)).toBeGreaterThan(await table.locator("tr").count());
  await table.scrollIntoViewIfNeeded();
  await table.evaluate((scroller) => scroller.scrollTo(0, scroller.scrollHeight));
  await expect(table.locator(`[aria-rowindex="${rows}"]`)).toBeInViewport();
});

test("a chart has a table twin", async ({ rafter }) => {
  await rafter.open();
  await rafter.press("Table of Roofline");
  await expect(rafter.card("roofline").getByRole("table")).toContainText("output head");
});
