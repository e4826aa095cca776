// What boot.js uses of the module that wasm-bindgen generates from src/bin/page.rs.
export default function init(options: { module_or_path: Response }): Promise<unknown>;
