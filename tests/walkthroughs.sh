#!/usr/bin/env bash
# Runs the sh blocks of each walkthrough, or of the pages named, in one shell and in a copy of the tree.
set -euo pipefail
cd "$(dirname "$0")/.."
programs=$(realpath "${BUILD:-build}")
[ $# -gt 0 ] || set -- docs/walkthroughs/*.md
work=$(mktemp -d)
group=

stop_leftovers() {
    [ -z "$group" ] || kill -KILL -- "-$group" 2>/dev/null || true
    group=
}
trap 'stop_leftovers; rm -rf "$work"' EXIT

# Other lines are left blank, so that the shell's line numbers are those of the page.
script_of() {
    awk '/^ *```/ { inside = $1 == "```sh"; print ""; next } { print inside ? $0 : "" }' "$1"
}

for page in "$@"; do
    home=$work/$(basename "$page" .md)
    mkdir -p "$home/tree/build" "$home/tmp"
    cp -r docs scenes tools "$home/tree"
    ln -s "$programs/physd" "$home/tree/build"
    { printf '%s' "trap 'echo line \$LINENO: status \$? >&2' ERR;" && script_of "$page"; } >"$home/script"
    grep -q '^ *```sh' "$page" || { echo "$page has no sh block" >&2 && exit 1; }

    # timeout leads a process group, which holds whatever the page starts.
    TMPDIR=$home/tmp PATH=$programs:$home/tree/tools/python:$PATH env -C "$home/tree" \
        timeout 120 bash -e -o pipefail "$home/script" </dev/null >"$home/output" 2>&1 &
    group=$!
    wait "$group" || { tail -n 40 "$home/output" && echo "FAILED $page" && exit 1; } >&2
    stop_leftovers
    echo "passed $page"
done
