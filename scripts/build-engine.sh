#!/usr/bin/env bash
# Trunk's last step: adds the engine's two builds to the staged page.
set -euo pipefail

readonly FEATURES=(--enable-{bulk-memory,mutable-globals,nontrapping-float-to-int,reference-types,sign-ext})
readonly TARGET=wasm32-unknown-unknown
built=${CARGO_TARGET_DIR:-target}/$TARGET
site=$TRUNK_STAGING_DIR

# The whole engine, for speed, and so without the limit on inlining in .cargo/config.toml.
RUSTFLAGS="" cargo build --locked --target $TARGET --release --features api --bin engine
wasm-bindgen --target web --out-dir "$site/api" --out-name rafter "$built/release/engine.wasm"
wasm-opt "${FEATURES[@]}" -O3 "$site/api/rafter_bg.wasm" -o "$site/api/rafter_bg.wasm"

# The starter, for size, and less every function that a rehearsal does not run. With the page's
# features it reuses the library that trunk has just built.
cargo build --locked --target $TARGET --profile small --features web --bin starter
wasm-bindgen --target web --out-dir "$site/app" --no-typescript "$built/small/starter.wasm"
starter=$site/app/starter_bg.wasm
instrumented=$built/small/instrumented.wasm
wasm-split "${FEATURES[@]}" --instrument "$starter" -o "$instrumented"
node scripts/trim-starter.js "$site/app/starter.js" "$instrumented" "$starter"
# Functions that are kept apart and in order of name compress better.
wasm-opt "${FEATURES[@]}" -Oz --one-caller-inline-max-function-size 20 --reorder-functions-by-name \
  "$starter" -o "$starter"

scripts/assemble.sh "$site"
