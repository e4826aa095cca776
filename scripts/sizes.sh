#!/usr/bin/env bash
# Prints the gzipped size of each file that a first visit fetches.
set -euo pipefail

find dist/index.html dist/app-* -type f ! -name preview.png ! -name 'rafter*' | sort | while read -r file; do
  echo "$(gzip <"$file" | wc -c) $file"
done | awk '{ total += $1; printf "%8.1f kB  %s\n", $1 / 1000, $2 }
  END { printf "%8.1f kB  for a first visit, gzipped\n", total / 1000 }'
cat dist/app-*/rafter* | gzip | wc -c |
  awk '{ printf "%8.1f kB  more for the whole engine, when it is needed\n", $1 / 1000 }'
