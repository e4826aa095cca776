// Fitting the loss law through the JavaScript API.

import { syntheticRuns } from "../tests/e2e/support/runs.js";
import { quantile, rounded } from "./figure.js";

/** @import { Figure, Page, Site } from "./figure.js" */

/**
 * @param {Page} page
 * @param {Site} site
 * @returns {AsyncGenerator<Figure>}
 */
export async function* law(page, site) {
  await page.goto(`${site.url}api/rafter.js`);
  for (const resamples of [0, 200]) {
    const times = await page.evaluate(
      async ({ runs, resamples }) => {
        const { default: init, fitLaw } = await import(location.href);
        await init();
        return Array.from({ length: 9 }, () => {
          const start = performance.now();
          fitLaw(runs, { "runs.resamples": resamples });
          return performance.now() - start;
        });
      },
      { runs: syntheticRuns(170), resamples },
    );
    const ms = quantile(times, 0.5);
    const measure = resamples ? `the same, with a bootstrap of ${resamples} refits` : "fitting and cross-validating the loss law on 170 runs";
    yield { measure, result: `${rounded(ms)} ms`, ...(resamples ? {} : { target: "< 200 ms", met: ms < 200 }) };
  }
}
