#!/usr/bin/env bash
# Sets up, builds and runs the tests. --full adds the slower validation.
#
#   tests/run.sh [--full] [CMAKE OPTIONS]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=${GAMBOL_BUILD_DIR:-$root/build}

groups=(build plot test)
if [[ ${1:-} == --full ]]; then
    export GAMBOL_TEST_FULL=1
    groups+=(full)
    shift
fi
"$root/jobs/setup.sh" "${groups[@]}" -- -DGAMBOL_TESTS=ON "$@"
# Debian lacks SALib, the peer of the sensitivity tests, and the current xarray and netCDF4, which
# must open our results. Those tests skip without them.
conda=$root/build/conda
if [[ ${GAMBOL_TEST_FULL:-}${CI:-} && ! -d $conda ]] && command -v micromamba >/dev/null; then
    echo "Installing SALib, ArviZ, xarray and netCDF4 from conda-forge into $conda"
    micromamba create --yes --quiet --prefix "$conda" --channel conda-forge 'salib=1.5' 'arviz=1' xarray netcdf4
fi
ctest --test-dir "$build" --output-on-failure --parallel "$(nproc)" --no-tests=error
# CTest shows only failures, so say what was skipped.
grep -h '^SKIPPED' "$build/Testing/Temporary/LastTest.log" || true
