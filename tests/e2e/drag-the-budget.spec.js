import { expect, test } from "./rafter.js";

test("a drag of five seconds redraws throughout and makes one history entry", async ({ rafter, page }) => {
  await rafter.open("runtime=ideal&weights=f16");
  const frontier = rafter.chart("frontier");
  const [answer, entries] = [await rafter.headline.innerText(), await page.evaluate(() => history.length)];
  const { x, y } = await frontier.budgetLine();
  const budgetsDrawn = new Set();

  await page.mouse.move(x, y);
  await page.mouse.down();
  for (let step = 0, end = Date.now() + 5000; Date.now() < end || budgetsDrawn.size < 5; step++) {
    await page.mouse.move(x - 20 - ((step * 7) % 150), y);
    budgetsDrawn.add((await frontier.texts()).find((text) => /^[\d.]+ ms budget/.test(text)));
  }
  await page.mouse.move(x - 120, y);
  const line = await page.locator(".budget-line").boundingBox();
  expect(Math.abs(line.x - (x - 120))).toBeLessThan(3);
  await page.mouse.up();
  await rafter.settled();

  const { max_ms, design } = await rafter.keys();
  expect(Number(max_ms)).toBeLessThan(80);
  expect(design, "a drag selects nothing").toBeUndefined();
  await expect(rafter.input("max_ms")).toHaveValue(max_ms);
  expect((await frontier.texts()).join("\n")).toContain(`${max_ms} ms budget`);
  expect(Math.abs((await frontier.budgetLine()).x - (x - 120))).toBeLessThan(4);
  await expect(rafter.headline).not.toHaveText(answer);
  const selected = rafter.card("designs").locator("tr[aria-current]");
  await expect(selected, "the table has caught up").toContainText(await rafter.figure("Total").innerText());
  expect(await page.evaluate(() => history.length)).toBe(entries + 1);

  await page.goBack();
  await expect(rafter.headline).toHaveText(answer);
});

test("a budget that was given as a rate gives way to the drag", async ({ rafter, page }) => {
  await rafter.open("min_hz=10");
  const { x, y } = await rafter.chart("frontier").budgetLine();
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 60, y, { steps: 3 });
  await page.mouse.up();
  await rafter.settled();
  await expect(rafter.staleMark).toBeHidden();
  expect(Number((await rafter.keys()).max_ms)).toBeGreaterThan(110);
});

test("a drag rebuilds no card, canvas, table or field", async ({ rafter, page }) => {
  await rafter.open("runtime=ideal&weights=f16");
  const answer = await rafter.headline.innerText();
  const lasting = await page.locator(".card, canvas, table, .field input, .figure").elementHandles();
  const { x, y } = await rafter.chart("frontier").budgetLine();
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x - 60, y, { steps: 10 });
  await page.mouse.up();
  await rafter.settled();
  await expect(rafter.headline).not.toHaveText(answer);
  expect(await page.evaluate((all) => all.filter((it) => !it.isConnected).map((it) => it.outerHTML), lasting)).toEqual([]);
});

test("a chat's limit on speed is dragged on the frontier", async ({ rafter, page }) => {
  await rafter.open("workload=chat&device=apple-a18&min_tokens_per_s=60");
  const answer = await rafter.headline.innerText();
  const { x, y } = await rafter.chart("frontier").budgetLine();
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 120, y, { steps: 4 });
  await page.mouse.up();
  await rafter.settled();
  expect(Number((await rafter.keys()).min_tokens_per_s)).toBeGreaterThan(70);
  await expect(rafter.headline).not.toHaveText(answer);
});
