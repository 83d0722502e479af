#!/usr/bin/env bash
# Stores results and unfinished runs of the studies in this folder, as the version in build/ writes
# them, for the tests here to open in every later one. Run it once for each release.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
PATH=$here/../../build:$PATH
target=$here/$(gambol --version | cut -d ' ' -f 2)
mkdir "$target" "$target/methods"
cp "$here/names.txt" "$target"

# Leaves the run of a study as a kill would, half way through its journal.
interrupt() {
    gambol run "$1.yaml" -o "unfinished_$1.nc" --threads 1
    rm -f "unfinished_$1.nc" "unfinished_$1.nc.parts"/*.outcome
    local journals=("unfinished_$1.nc.parts"/*.journal)
    truncate --size $(($(stat --format %s "${journals[0]}") / 2)) "${journals[0]}"
}

# Moves the results and the unfinished runs to a folder.
keep() {
    rm unfinished_*.parts/lock
    mv ./*.nc unfinished_*.parts "$1"
}

cd "$(mktemp -d)"
cp -r "$here"/studies/* .
for study in sweep.yaml fit.yaml bar.yaml defaults_*.yaml; do
    gambol run "$study"
done
for design in random lhs sobol saltelli morris; do
    gambol run samples.yaml -o $design.nc --set "design={$design: 4}"
done
for study in sweep bar; do
    gambol run $study.yaml -o unfinished_$study.nc --part 0/2
done
interrupt fit
interrupt bar_fit
keep "$target"

cd methods
for study in *.yaml; do
    gambol run "$study"
    interrupt "${study%.yaml}"
done
keep "$target/methods"
