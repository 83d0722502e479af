#!/usr/bin/env bash
# Sets up, builds, and maps the speed of a crawling soft ball over frequency and spin.
set -euo pipefail
jobs=$(cd "$(dirname "$0")" && pwd)
build=${GAMBOL_BUILD_DIR:-$(dirname "$jobs")/build}

"$jobs/setup.sh" build plot
"$build/gambol" run "$jobs/affine/crawl_map.yaml" -o "$build/crawl_map.nc"
"$build/gambol" plot "$build/crawl_map.nc" -o "$build/crawl_map.png"
echo "The result is $build/crawl_map.nc, and its picture $build/crawl_map.png"
