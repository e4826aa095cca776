// Starts the page, while the engine downloads and compiles beside it.
//
// The engine comes in two builds. `starter` is small, and holds only what the Design view commonly
// runs. `rafter` is whole and fast, and is fetched when a worker finds that it needs it.

/** @typedef {"starter" | "rafter"} Build */

/**
 * Workers share compiled engines, so a restart downloads and compiles nothing.
 * @type {Map<Build, Promise<WebAssembly.Module>>}
 */
const engines = new Map();

/** @param {string} name */
async function download(name) {
  const response = await fetch(new URL(`${name}_bg.wasm`, import.meta.url));
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return response;
}

/** @param {Build} build */
function compiled(build) {
  let engine = engines.get(build);
  if (!engine) {
    engine = download(build).then(async (file) => WebAssembly.compile(await file.arrayBuffer()));
    engines.set(build, engine);
    // The next worker tries again.
    engine.catch(() => engines.delete(build));
  }
  return engine;
}

/** @param {Build} first */
function startWorker(first) {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  const give = (/** @type {Build} */ build) =>
    compiled(build).then(
      (module) => worker.postMessage({ build, module }),
      (error) => worker.postMessage({ build, error: String(error) }),
    );
  worker.addEventListener("message", (event) => {
    if (!event.data.needs) return;
    event.stopImmediatePropagation();
    give(event.data.needs);
  });
  give(engines.has("rafter") ? "rafter" : first);
  return worker;
}

async function boot() {
  const first = /[#&]view=(?!design)/.test(location.hash) ? "rafter" : "starter";
  const idle = [startWorker(first)];
  Object.assign(globalThis, { startEngine: () => idle.pop() ?? startWorker(first) });
  // The page has nothing to show without the engine, so a failure of either is reported here.
  const [page, file] = await Promise.all([import("./page.js"), download("page"), compiled(first)]);
  await page.default({ module_or_path: file });
}

/** @param {string} message */
function fail(message) {
  const status = document.getElementById("loading");
  status?.classList.add("failed");
  status?.replaceChildren(message);
}

if (typeof WebAssembly === "object") {
  boot().catch((error) => fail(`Rafter could not start. Reload the page to try again. (${error})`));
} else {
  fail("Rafter needs WebAssembly, which is turned off in this browser.");
}
