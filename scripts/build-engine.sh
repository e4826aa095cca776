#!/usr/bin/env bash
# Trunk's last step: builds the engine, for speed and without leptos, and adds it to the staged page.
set -euo pipefail

cargo build --locked --release --target wasm32-unknown-unknown --features api --bin engine
api=$TRUNK_STAGING_DIR/api
wasm-bindgen --target web --out-dir "$api" --out-name rafter \
  --remove-name-section --remove-producers-section \
  "${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/release/engine.wasm"
wasm-opt -O3 --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext \
  --enable-reference-types --enable-simd "$api/rafter_bg.wasm" -o "$api/rafter_bg.wasm"
scripts/assemble.sh "$TRUNK_STAGING_DIR"
