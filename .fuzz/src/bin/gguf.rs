//! A GGUF's header, through its link, to an estimate.
#![no_main]

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../../tests/engine/models/writer.rs"]
mod writer;

use rafter_fuzz::{check_import, seed};

fn seeds() -> [Vec<u8>; 8] {
    [
        writer::llama(1, 256, 2, 256, 1).with_tokens(2),
        writer::llama(2, 256, 2, 256, 4),
        writer::gemma3(),
        writer::phi3(),
        writer::lfm2(),
        writer::granite_hybrid(),
        writer::qwen35(),
        writer::deepseek2(),
    ]
    .map(|gguf| gguf.header().0)
}

libfuzzer_sys::fuzz_target!(init: seed("gguf", seeds()), |bytes: &[u8]| check_import(bytes));
