// Runs the engine off the main thread. src/report/screen.rs defines the requests and replies.

import init, { serve } from "./rafter.js";

/** @typedef {{ request: Uint8Array, files?: Blob[] }} Job */
/** @typedef {{ module: WebAssembly.Module } | { error: string }} Engine */

/** @type {(engine: Engine) => void} */
let receiveEngine;
/** @type {Promise<Engine>} */
const engine = new Promise((resolve) => (receiveEngine = resolve));
const ready = engine.then((engine) => {
  if ("error" in engine) throw new Error(engine.error);
  return init({ module_or_path: engine.module });
});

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

/** @param {MessageEvent<Job | Engine>} event */
onmessage = async ({ data }) => {
  if (!("request" in data)) return receiveEngine(data);
  try {
    await ready;
    serve(data.request, (data.files ?? []).map(source));
  } catch (error) {
    postMessage({ crashed: error instanceof Error ? error.message : String(error) });
  }
};
