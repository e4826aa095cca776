// Runs the engine off the main thread. src/report/screen.rs defines the requests and replies, and
// boot.js supplies the engine's builds.

import * as starterBindings from "./starter.js";

/** @typedef {{ request: Uint8Array, files?: Blob[] }} Job */
/** @typedef {{ build: string, module: WebAssembly.Module, error?: string }} Delivery */

/** @type {Record<string, (delivery: Delivery) => void>} */
const receivers = {};

/**
 * @param {string} build
 * @param {() => Promise<typeof starterBindings>} loadBindings
 */
async function engine(build, loadBindings) {
  /** @type {Delivery} */
  const { module, error } = await new Promise((receive) => (receivers[build] = receive));
  if (error) throw new Error(error);
  const bindings = await loadBindings();
  await bindings.default({ module_or_path: module });
  return bindings;
}

const starter = engine("starter", async () => starterBindings);
const whole = engine("rafter", () => import(new URL("rafter.js", import.meta.url).href));

/**
 * Lets the engine read just the part of a file that it needs: a GGUF can be larger than memory.
 * @param {Blob} blob
 */
function source(blob) {
  return {
    name: blob instanceof File ? blob.name : undefined,
    subarray: (/** @type {number} */ start, /** @type {number} */ end) =>
      new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob.slice(start, end))),
  };
}

/** @param {Job} job */
async function answer({ request, files = [] }) {
  const best = await Promise.race([whole, starter]);
  try {
    best.serve(request, files.map(source));
  } catch (error) {
    if (best !== starterBindings) throw error;
    // The starter throws on reaching code that it leaves out.
    postMessage({ needs: "rafter" });
    (await whole).serve(request, files.map(source));
  }
}

/** @param {MessageEvent<Job | Delivery>} event */
onmessage = ({ data }) => {
  if ("build" in data) return receivers[data.build](data);
  answer(data).catch((error) => postMessage({ crashed: error?.message ?? String(error) }));
};
