// The page's memory over a long sitting.

import { megabytes, rounded } from "./figure.js";
import { addProbe, open } from "./probe.js";

/** @import { Figure, Page, Site } from "./figure.js" */

const CHANGES = 10_000;
/** The first changes fill caches that have a fixed size. */
const WARM_UP = 1000;
/** The most that the second half may add to the heap: 20 bytes a change, less than any object kept for each. */
const MOST_GROWTH = 100_000;
/** The same for the page's WebAssembly, which may take one step of 256 KiB, early or late by chance. */
const MOST_WASM_GROWTH = 400_000;

/** Runs first in the page and in each worker, and keeps the memory of the WebAssembly that starts there. */
function exposeMemory() {
  const { instantiate, Instance } = WebAssembly;
  const expose = (/** @type {WebAssembly.Instance} */ instance) => {
    Object.assign(globalThis, { wasmMemory: instance.exports.memory });
    return instance;
  };
  Object.assign(WebAssembly, {
    instantiate: (/** @type {WebAssembly.Module} */ module, /** @type {WebAssembly.Imports} */ imports) =>
      instantiate(module, imports).then(expose),
    Instance: new Proxy(Instance, { construct: (_, args) => expose(Reflect.construct(Instance, args)) }),
  });
}

/**
 * The WebAssembly memories of the page and its workers, and the page's heap after a collection.
 * @param {Page} page
 */
async function footprint(page) {
  const size = "wasmMemory.buffer.byteLength";
  /** @type {number[]} */
  const memories = await Promise.all([page.evaluate(size), ...page.workers().map((worker) => worker.evaluate(size))]);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("HeapProfiler.collectGarbage");
  const { usedSize } = await devtools.send("Runtime.getHeapUsage");
  const { nodes } = await devtools.send("Memory.getDOMCounters");
  return { bytes: memories.reduce((sum, bytes) => sum + bytes, usedSize), heap: usedSize, wasm: memories[0], nodes };
}

/**
 * @param {Page} page
 * @param {Site} site
 * @returns {AsyncGenerator<Figure>}
 */
export async function* endurance(page, site) {
  await page.addInitScript(exposeMemory);
  await page.context().route("**/worker-*.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `(${exposeMemory})();${await response.text()}` });
  });
  await addProbe(page);
  const { rafter, probe } = await open(page, site, "design", "settings");
  /** Changes the prompt and the budget by turns, in gestures of three, and waits for each answer. */
  const change = async (/** @type {number} */ count) => {
    await probe.evaluate(async (probe, count) => {
      for (let turn = 0; turn < count; turn++) {
        const answer = new Promise((answered) => (probe.answered = () => answered(null)));
        const input = probe.type(turn % 2 ? "max_ms" : "prompt", 100 + ((37 * turn) % 997));
        await answer;
        if (turn % 3 === 2) input.dispatchEvent(new Event("change", { bubbles: true }));
      }
      probe.latencies = [];
    }, count);
    await rafter.set("prompt", 1024);
    await rafter.set("max_ms", 100);
    return footprint(page);
  };
  const samples = [await change(WARM_UP), await change(CHANGES / 2 - WARM_UP), await change(CHANGES / 2)];
  const [early, middle, late] = samples;
  const isFlat = late.heap - middle.heap < MOST_GROWTH && late.wasm - middle.wasm < MOST_WASM_GROWTH;
  yield {
    measure: `memory after ${rounded(WARM_UP)}, ${rounded(CHANGES / 2)} and ${rounded(CHANGES)} input changes`,
    result: `${samples.map(({ bytes }) => megabytes(bytes)).join(", ")}; ${samples.map(({ nodes }) => nodes).join(", ")} DOM nodes`,
    target: `within 10%, and under ${MOST_GROWTH / 1000} kB more heap and ${MOST_WASM_GROWTH / 1000} kB more WebAssembly for the page in the second half`,
    met: isFlat && late.bytes <= 1.1 * early.bytes && late.nodes <= 1.1 * early.nodes,
  };
}
