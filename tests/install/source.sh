#!/usr/bin/env bash
# Clones the last commit by its git URL, installs it, deletes the clone, and uses what was installed.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix=$work/prefix

git -c advice.detachedHead=false clone --quiet --depth 1 "file://$checkout" "$work/clone"
make -s -C "$work/clone" install DESTDIR="$work/staged files" PREFIX="$prefix"
[ ! -e "$prefix" ]
mv "$work/staged files$prefix" "$prefix"
find "$work/staged files" -type f | diff /dev/null -
rm -rf "$work/clone"

"$checkout/tests/install/job.sh" "$prefix"

git -c advice.detachedHead=false clone --quiet --depth 1 "file://$checkout" "$work/clone"
make -s -C "$work/clone" uninstall PREFIX="$prefix"
find "$prefix" -type f -o -name '*physd*' | diff /dev/null -
