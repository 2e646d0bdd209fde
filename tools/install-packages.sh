#!/bin/sh
# Installs the Debian or Ubuntu packages that the named groups need and the machine lacks.
set -eu

packages_of() {
    case $1 in
    build)
        command -v cc >/dev/null || echo gcc
        command -v pkg-config >/dev/null || echo pkg-config
        echo libc6-dev libuv1-dev libcjson-dev libxxhash-dev libpng-dev node-llhttp libassimp-dev libxml2-dev
        echo libfribidi-dev unifont
        ;;
    test) echo libcriterion-dev python3-jsonschema ;;
    fuzz) echo clang libclang-rt-dev ;;
    lint) echo clang clang-format clang-tidy shellcheck flake8 mypy ;;
    cross) echo gcc gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user ;;
    browser) command -v chromium >/dev/null || echo chromium ;;
    node) command -v npm >/dev/null || echo nodejs npm ;;
    cache) echo ccache ;;
    dask) echo python3-distributed ;;
    deb) echo dpkg-dev ;;
    examples) echo jq curl netcat-openbsd python3 ;;
    installed) echo g++ git lintian man-db systemd ;;
    *) echo "install-packages.sh: no group named '$1'" >&2 && return 2 ;;
    esac
}

wanted=
for group in "$@"; do
    wanted="$wanted $(packages_of "$group")"
done

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. physd needs the equivalents of:$wanted" >&2
    exit 0
fi

missing=
for package in $(echo "$wanted" | xargs -n 1 | sort -u); do
    if [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
        missing="$missing $package"
    fi
done
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
echo "Installing with ${sudo:+sudo }apt-get:$missing" >&2
$sudo apt-get update -qq
# shellcheck disable=SC2086 # one word for each package
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
