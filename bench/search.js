// The search through the JavaScript API, beside the numpy reference where the corpus is named.

import assert from "node:assert/strict";
import path from "node:path";
import { run } from "../tests/e2e/support/programs.js";
import { MILLION } from "../tests/e2e/support/scenarios.js";
import { megabytes, quantile, rounded } from "./figure.js";

/** @import { Figure, Page, Site } from "./figure.js" */
/** @typedef {Awaited<ReturnType<typeof time>>[0]} Run */

const powers = (/** @type {number} */ from, /** @type {number} */ to) =>
  Array.from({ length: to - from + 1 }, (_, at) => 2 ** (from + at));

const POOLED = { ...MILLION, law: "pooled" };

const HALF_BILLION = {
  ...MILLION,
  "space.layers": "1..256:1",
  "space.width": "512..8192:256",
  "space.ffn_ratio": "0.015625..8:0.015625",
  "space.experts": ["1/1", ...powers(0, 3).flatMap((k) => powers(4, 10).map((e) => `${k}/${e}`))].join(),
  "space.kv_heads": "1,2,4,8,16,all",
};

/** The most work that `recommend` gets: every model that is too large for the card is also split. */
const CARD_WITH_HOST = { device: "rtx-3060", "host.bandwidth_gb_s": 51.2, "host.memory_gb": 64 };

/** Two times are the same when they differ by less than timing noise does. */
const SAME = 1.25;
const ROUNDS = 7;

function numpy() {
  const corpus = process.env.RAFTER_CORPUS;
  if (!corpus) return undefined;
  // These settings pin numpy to slower kernels.
  const env = { ...process.env, OPENBLAS_CORETYPE: undefined, OPENBLAS_L2_SIZE: undefined };
  const script = path.join(corpus, "../reference/frontier.py");
  /** @type {{ median_ms: number, frontier: unknown[] }} */
  const result = JSON.parse(run("python3", [script, "million"], { env }));
  return result;
}

/**
 * The median time of each scenario, called by turns so that noise falls on all alike. The API keeps
 * nothing between calls, so each one searches afresh.
 * @param {Page} page
 * @param {object[]} scenarios
 * @param {number} calls
 */
async function time(page, scenarios, calls) {
  const runs = await page.evaluate(
    async ({ scenarios, calls }) => {
      const { default: init, search } = await import(location.href);
      const { memory } = await init();
      const runs = scenarios.map(() => ({ times: Array(calls), designs: 0, points: 0, bytes: 0 }));
      for (let call = 0; call < calls; call++) {
        for (const [at, run] of runs.entries()) {
          const start = performance.now();
          const { designs, frontier } = search(scenarios[at]);
          run.times[call] = performance.now() - start;
          Object.assign(run, { designs, points: frontier.length, bytes: memory.buffer.byteLength });
        }
      }
      return runs;
    },
    { scenarios, calls },
  );
  return runs.map((run) => ({ ...run, ms: quantile(run.times, 0.5), first: run.times[0] }));
}

/** @param {Page} page */
async function recommending(page) {
  const times = await page.evaluate(async (scenario) => {
    const { recommend } = await import(location.href);
    return Array.from({ length: 5 }, () => {
      const start = performance.now();
      recommend(scenario);
      return performance.now() - start;
    });
  }, CARD_WITH_HOST);
  return quantile(times, 0.5);
}

/**
 * A time that may be at most so many times the reference's.
 * @param {string} measure
 * @param {number} ms
 * @param {number | undefined} numpyMs
 * @param {number} most
 * @returns {Figure}
 */
function against(measure, ms, numpyMs, most) {
  return {
    measure,
    result: `${rounded(ms)} ms${numpyMs ? `, ${rounded(ms / numpyMs)}× the reference` : ""}`,
    target: `≤ ${most}× the reference`,
    met: numpyMs ? ms <= most * numpyMs : undefined,
  };
}

/**
 * @param {Page} page
 * @param {Site} site
 * @returns {AsyncGenerator<Figure>}
 */
export async function* search(page, site) {
  await page.goto(`${site.url}api/rafter.js`);
  // By turns, so that a slow spell of the machine falls on both.
  /** @type {{ baseline: ReturnType<typeof numpy>, own: Run, pooled: Run, large: Run[], recommendMs: number }[]} */
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const baseline = numpy();
    const [[own], [pooled]] = [await time(page, [MILLION], 41), await time(page, [POOLED], 21)];
    const large = await time(page, [HALF_BILLION, { ...HALF_BILLION, law: "pooled" }], 3);
    rounds.push({ baseline, own, pooled, large, recommendMs: await recommending(page) });
  }
  // Other work on the machine only ever adds time, so the quickest round counts, for numpy too.
  const quickest = (/** @type {(round: (typeof rounds)[0]) => number} */ ms) => Math.min(...rounds.map(ms));
  const [{ baseline, own }] = rounds;
  const million = { ...own, ms: quickest((it) => it.own.ms) };
  const numpyMs = baseline && quickest((it) => it.baseline?.median_ms ?? NaN);
  if (baseline) assert.equal(million.points, baseline.frontier.length);
  yield {
    measure: "numpy reference, `million` space",
    result: numpyMs ? `${rounded(numpyMs)} ms` : "not run: RAFTER_CORPUS is not set",
  };
  yield {
    measure: `\`million\` space (${million.designs.toLocaleString("en")} designs) under the paper's law, results included`,
    result: `${rounded(million.ms)} ms${numpyMs ? `, ${rounded(numpyMs / million.ms)}× faster` : ""}`,
    target: "≥ 16× faster",
    met: numpyMs ? numpyMs >= 16 * million.ms : undefined,
  };
  yield { measure: "the same, first call", result: `${rounded(million.first)} ms` };
  const pooledMs = quickest((it) => it.pooled.ms);
  yield {
    measure: "the same space under the pooled law, with its recommended design",
    result: `${rounded(pooledMs)} ms${numpyMs ? `, ${rounded(numpyMs / pooledMs)}× faster` : ""}`,
    target: "≥ 8× faster",
    met: numpyMs ? numpyMs >= 8 * pooledMs : undefined,
  };

  const longer = { "output tokens": { output: 160 }, context: { prompt: 10_240 } };
  for (const [name, keys] of Object.entries(longer)) {
    const [before, after] = await time(page, [MILLION, { ...MILLION, ...keys }], 51);
    yield {
      measure: `the paper's law, ten times the ${name}`,
      result: `${rounded(after.ms / before.ms)}× the time, ${after.points} points for ${before.points}`,
      target: `the same (≤ ${SAME}×)`,
      met: after.ms <= SAME * before.ms,
    };
  }

  for (const [at, law] of ["paper's", "pooled"].entries()) {
    const { designs } = rounds[0].large[at];
    const ms = quickest((it) => it.large[at].ms);
    assert.ok(designs >= 5e8, `only ${designs} designs`);
    yield against(`${designs.toLocaleString("en")} designs under the ${law} law`, ms, numpyMs, 2);
  }
  const { bytes } = rounds[ROUNDS - 1].large[1];
  yield {
    measure: "the same, peak WebAssembly memory",
    result: megabytes(bytes),
    target: "< 256 MB",
    met: bytes < 256e6,
  };
  const recommendMs = quickest((it) => it.recommendMs);
  yield against("`recommend` over the whole catalogue, on a 12 GB card with its host", recommendMs, numpyMs, 3);
}
