// Starts the page, while the engine downloads and compiles beside it.

/** @param {string} message */
function fail(message) {
  const status = document.getElementById("loading");
  status?.classList.add("failed");
  status?.replaceChildren(message);
}

async function compileEngine() {
  const response = await fetch(new URL("rafter_bg.wasm", import.meta.url));
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/**
 * Workers share one compiled engine, so a restart downloads and compiles nothing.
 * @param {Promise<WebAssembly.Module>} engine
 */
function startWorker(engine) {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  engine.then(
    (module) => worker.postMessage({ module }),
    (error) => worker.postMessage({ error: String(error) }),
  );
  return worker;
}

async function boot() {
  const engine = compileEngine();
  const idle = [startWorker(engine)];
  Object.assign(globalThis, { startEngine: () => idle.pop() ?? startWorker(engine) });
  // The page has nothing to show without the engine, so a failure of either is reported here.
  const page = fetch(new URL("page_bg.wasm", import.meta.url));
  const [{ default: init }] = await Promise.all([import("./page.js"), page, engine]);
  await init({ module_or_path: page });
}

if (typeof WebAssembly === "object") {
  boot().catch((error) => fail(`Rafter could not start. Reload the page to try again. (${error})`));
} else {
  fail("Rafter needs WebAssembly, which is turned off in this browser.");
}
