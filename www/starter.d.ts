// What worker.js uses of the module that wasm-bindgen generates from the engine binary.
export default function init(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;

export function serve(
  request: Uint8Array,
  files: { name?: string; subarray(start: number, end: number): Uint8Array }[],
): void;
