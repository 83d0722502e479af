#!/usr/bin/env bash
# Stores results and unfinished runs of the studies in this folder, as the version in build/ writes
# them, for test_stored.py to open in every later one. Run it when a stored format changes.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
PATH=$here/../../build:$PATH
target=$here/$(gambol --version | cut -d ' ' -f 2)
mkdir "$target"

cd "$(mktemp -d)"
cp "$here"/studies/* .
gambol run sweep.yaml
gambol run fit.yaml
for design in random lhs sobol saltelli morris; do
    gambol run samples.yaml -o $design.nc --set "design={$design: 4}"
done
rm -r ./*.parts
gambol run sweep.yaml -o unfinished_sweep.nc --part 0/2
gambol run fit.yaml -o unfinished_fit.nc --threads 1
rm unfinished_fit.nc
truncate --size 1500 unfinished_fit.nc.parts/*.journal # as a kill would leave it
rm ./*.parts/lock
mv ./*.nc ./*.parts "$target"
