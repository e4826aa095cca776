#!/usr/bin/env bash
# Prints the gzipped size of each file of the site.
set -euo pipefail

for file in dist/index.html dist/embed.js dist/app-*/*; do
  echo "$(gzip -9 <"$file" | wc -c) $file"
done | awk '{ total += $1; printf "%8.1f kB  %s\n", $1 / 1000, $2 }
  END { printf "%8.1f kB  in all, gzipped\n", total / 1000 }'
