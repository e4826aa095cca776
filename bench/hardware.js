// The hardware map on the paper's space, with the rest of the Hardware view working beside it.

import { Rafter } from "../tests/e2e/rafter.js";
import { quantile, rounded } from "./figure.js";

/** @import { Figure, Page, Site } from "./figure.js" */

const BUDGETS_MS = [60, 80, 120, 150, 200, 300, 500];

/**
 * Runs in the page: types a time budget, and times the map until its last cell is painted.
 * @param {number} budget
 * @returns {Promise<number>}
 */
async function timeMap(budget) {
  const card = /** @type {Element} */ (document.querySelector('[data-card="map"]'));
  const input = /** @type {HTMLInputElement} */ (document.querySelector('[data-key="max_ms"] input'));
  const start = performance.now();
  await new Promise((done) => {
    let started = false;
    const observer = new MutationObserver(() => {
      if (card.querySelector(".running")) started = true;
      else if (started) done(observer.disconnect());
    });
    observer.observe(card, { childList: true, subtree: true, attributes: true });
    input.value = String(budget);
    input.dispatchEvent(new Event("input", { bubbles: true }));
  });
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - start;
}

/**
 * @param {Page} page
 * @param {Site} site
 * @returns {AsyncGenerator<Figure>}
 */
export async function* map(page, site) {
  const rafter = new Rafter(page);
  for (const runtime of ["ideal", "llama.cpp"]) {
    await rafter.open(`${site.url}#view=hardware&runtime=${runtime}`);
    const times = [];
    for (const budget of BUDGETS_MS) {
      times.push(await page.evaluate(timeMap, budget));
      await rafter.settled();
    }
    const slowest = Math.max(...times);
    yield {
      measure: `input to a whole 40 × 40 hardware map, ${runtime}`,
      result: `median ${rounded(quantile(times, 0.5))} ms, slowest ${rounded(slowest)} ms`,
      target: "< 1,000 ms",
      met: slowest < 1000,
    };
  }
}
