#!/usr/bin/env bash
# Trunk's last step: adds the engine's two builds to the staged page.
set -euo pipefail

readonly FEATURES=(--enable-{bulk-memory,mutable-globals,nontrapping-float-to-int,reference-types,sign-ext})
site=$TRUNK_STAGING_DIR

# build PROFILE FOLDER NAME [WASM_BINDGEN_OPTION...]
build() {
  cargo build --locked --profile "$1" --target wasm32-unknown-unknown --features api --bin engine
  wasm-bindgen --target web --out-dir "$2" --out-name "$3" --remove-name-section "${@:4}" \
    "${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/$1/engine.wasm"
}

# The whole engine, for speed.
build release "$site/api" rafter
wasm-opt "${FEATURES[@]}" -O3 "$site/api/rafter_bg.wasm" -o "$site/api/rafter_bg.wasm"

# The starter, for size: the same code, less every function that a rehearsal does not run.
build small "$site/app" starter --no-typescript
starter=$site/app/starter_bg.wasm
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
wasm-opt "${FEATURES[@]}" -Oz "$starter" -o "$work/whole.wasm"
wasm-split "${FEATURES[@]}" --instrument "$work/whole.wasm" -o "$work/instrumented.wasm"
node scripts/rehearse.js "$site/app/starter.js" "$work/instrumented.wasm" "$work/profile"
wasm-split "${FEATURES[@]}" --profile "$work/profile" --no-placeholders "$work/whole.wasm" \
  -o1 "$starter" -o2 "$work/unused.wasm"

scripts/assemble.sh "$site"
