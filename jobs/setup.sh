#!/usr/bin/env bash
# Installs the Debian packages that are missing, saying so first, and builds.
#
#   jobs/setup.sh GROUP... [-- CMAKE OPTIONS]      groups: build, plot, test, full, lint
#
# Builds in $GAMBOL_BUILD_DIR, by default build/. Installs nothing without apt, or within a conda
# environment that has SUNDIALS.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=${GAMBOL_BUILD_DIR:-$root/build}

declare -A groups=(
    [build]="gcc libc6-dev make cmake pkg-config libopenmpi-dev openmpi-bin libsundials-dev
             libsuitesparse-dev liblapack-dev libopenblas0-openmp
             libnetcdf-dev libfyaml-dev libcsv-dev libjansson-dev libqhull-dev zlib1g-dev"
    [plot]="python3-xarray python3-netcdf4 python3-matplotlib python3-tqdm"
    [test]="libcmocka-dev python3-pytest python3-hypothesis python3-scipy python3-meshio
            python3-jsonschema python3-yaml python3-venv
            g++ gfortran python3-pip python3-setuptools python3-wheel git file dpkg-dev slurm-wlm munge"
    [full]="python3-numba qemu-user time ffmpeg calculix-ccx gmsh"
    [lint]="clang-format clang-tidy libomp-dev mypy shellcheck"
)

install_missing() {
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "These Debian packages are missing, and will now be installed: ${missing[*]}"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || {
            echo "That needs root. To build without it, see docs/cluster.md." >&2
            exit 1
        }
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

packages=()
while (($#)) && [[ $1 != -- ]]; do
    read -rd '' -a more <<<"${groups[$1]}" || true
    packages+=("${more[@]}")
    shift
done
(($# == 0)) || shift
if command -v apt-get >/dev/null && [[ ! -d ${CONDA_PREFIX:-/nowhere}/include/sundials ]]; then
    install_missing "${packages[@]}"
fi

echo "Building in $build"
cmake -S "$root" -B "$build" "$@" >/dev/null
cmake --build "$build" --parallel "$(nproc)" >/dev/null
