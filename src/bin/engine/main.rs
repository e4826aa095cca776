//! The engine as a WebAssembly module: what the page's worker runs, and the JavaScript API.

mod api;
mod stream;
mod worker;

fn main() {
    // Otherwise JavaScript would learn only that WebAssembly reached `unreachable`.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}
