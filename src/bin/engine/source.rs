//! Files that stay on the JavaScript side and are read in slices: a GGUF can outgrow WebAssembly's
//! memory, and only its header is wanted.

use std::io::{self, BufReader, Read};

use js_sys::Uint8Array;
use rafter::answer::File;
use wasm_bindgen::prelude::*;

/// Each slice is a call to the browser, so slices are few and large.
const CHUNK_BYTES: usize = 1 << 20;

#[wasm_bindgen]
extern "C" {
    /// A `Uint8Array`, or the worker's likeness of one over a `Blob`.
    pub type Source;

    #[wasm_bindgen(method, getter)]
    fn name(this: &Source) -> Option<String>;

    #[wasm_bindgen(method, catch)]
    fn subarray(this: &Source, start: f64, end: f64) -> Result<Uint8Array, js_sys::Error>;
}

/// What messages call a file that has no name.
pub const UNNAMED: &str = "the input";

pub fn open(source: Source) -> File {
    let name = source.name().unwrap_or_else(|| UNNAMED.to_owned());
    let reader = BufReader::with_capacity(CHUNK_BYTES, Slices { source, position: 0.0 });
    File { name, reader: Box::new(reader) }
}

struct Slices {
    source: Source,
    position: f64,
}

impl Read for Slices {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let slice = self.source.subarray(self.position, self.position + buffer.len() as f64);
        let bytes = slice.map_err(|error| io::Error::other(String::from(error.message())))?;
        let length = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..length]);
        self.position += length as f64;
        Ok(length)
    }
}
