// Records which of the engine's functions the Design view commonly runs. The starter keeps those.
// usage: node scripts/rehearse.js BINDINGS INSTRUMENTED_WASM PROFILE

import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const LINKS = [
  "",
  "v=1&view=design&device=jetson-agx-orin-64gb&runtime=llama.cpp&weights=q4_k_m&max_ms=12.5&rev=0",
  "device=raspberry-pi-5&workload=smart-home&space.vocab=auto&max_gb=0.5",
  "runtime=ideal&objective=decode&prompt=512&dense_only=1&model=llama-3.2-1b",
  "max_ms=2000&embed=frontier&controls=max_ms,device&theme=dark",
];
const PAGE_BYTES = 65_536;

/**
 * `Request::Screen` in postcard, whose lengths are single bytes below 128.
 * @param {string} link
 */
function screenRequest(link) {
  const pairs = [...new URLSearchParams(link)];
  const texts = pairs.flat().flatMap((text) => [text.length, ...Buffer.from(text)]);
  return new Uint8Array([0, pairs.length, ...texts]);
}

const [bindings, wasm, profile] = process.argv.slice(2);
const { default: init, serve } = await import(pathToFileURL(bindings).href);
const { memory, __write_profile } = await init({ module_or_path: readFileSync(wasm) });
Object.assign(globalThis, { postMessage() {} });
for (const link of LINKS) serve(screenRequest(link), []);

const start = memory.grow(1) * PAGE_BYTES;
writeFileSync(profile, new Uint8Array(memory.buffer, start, __write_profile(start, PAGE_BYTES)));
