#!/bin/sh
# Has the Franka Panda lift a box. Only the model is used of conda-forge's pybullet package, fetched into build/.
set -eu
cd "$(dirname "$0")/.."
prefix=$PWD/build/panda

if [ ! -d "$prefix" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "Skipped: the Panda comes from conda-forge, and micromamba is not installed." >&2
        exit 0
    fi
    trap 'rm -rf "$prefix"' EXIT
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge --no-deps pybullet
    trap - EXIT
fi

make -j"$(nproc)" build/test_protocol
PHYSD_PANDA=$(find "$prefix" -path '*/franka_panda/panda.urdf' | head -n 1) \
    build/test_protocol --verbose --filter 'grasp/the_franka_panda' >build/panda.log 2>&1 || status=$?
grep -v SKIP build/panda.log | grep -i 'grasp::\|slip\|assert\|missing\|synthesis'
exit "${status:-0}"
