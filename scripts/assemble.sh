#!/usr/bin/env bash
# Completes the site in folder $1, which holds index.html, the page in app/ and the engine in api/.
set -euo pipefail
export LC_ALL=C
site=$1

# edit FILE SED_SCRIPT
edit() {
  sed "$2" "$1" >"$1.new"
  mv "$1.new" "$1"
}

cp -R www/. "$site/app"
cp "$site"/api/rafter{.js,_bg.wasm} "$site/app"
rm "$site"/app/{tsconfig*.json,*.d.ts}
rm "$site"/app/styles/*
cat www/styles/*.css >"$site/app/styles/all.css"
mv "$site/app/embed.js" "$site"

# What every visitor fetches goes without indentation and comment lines.
for file in "$site"/{embed.js,app/*.js,app/styles/all.css}; do
  edit "$file" 's/^ *//; /^\/\/ /d; /^\/\*[* ].*\*\/$/d; /^$/d'
done

# Node cannot fetch a file: URL, so there `init()` reads the engine from disk.
edit "$site/api/rafter.js" "s|= \(new URL('rafter_bg.wasm', import.meta.url)\)|= readInNode(\1)|"
cat >>"$site/api/rafter.js" <<'JS'

function readInNode(url) {
    const fs = url.protocol === 'file:' && globalThis.process?.getBuiltinModule?.('node:fs');
    return fs ? fs.readFileSync(url) : url;
}
JS

# A release's files share one folder named for their contents, so two releases can never mix.
build=$(find "$site/app" -type f | sort | while read -r file; do cat "$file"; done | cksum)
build=$(printf 'app-%08x' "${build%% *}")
mv "$site/app" "$site/$build"
edit "$site/index.html" "s|\"app/|\"$build/|g"
