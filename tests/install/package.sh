#!/usr/bin/env bash
# Builds the Debian package, installs it on this machine, uses it, and purges it.
set -euo pipefail
cd "$(dirname "$0")/../.."
sudo=()
[ "$(id -u)" = 0 ] || sudo=(sudo)

if dpkg-query -W -f '${db:Status-Status}' physd 2>/dev/null | grep -qv not-installed; then
    echo 'The package physd is already installed, and this test would remove it.' >&2
    exit 2
fi
# lintian judges the address, which would otherwise be that of whoever committed last.
package=$(DEB_MAINTAINER='physd tests <tests@physd.example>' make -s deb | tail -n 1)
lintian --allow-root --fail-on error,warning "$package"

trap '"${sudo[@]}" dpkg --purge physd >/dev/null' EXIT
# Container images tell dpkg to leave out manuals.
"${sudo[@]}" dpkg --path-include='/usr/share/*' --install "$package" >/dev/null
files=$(dpkg --listfiles physd | grep physd)
tests/install/job.sh /usr
"${sudo[@]}" dpkg --purge physd >/dev/null
trap - EXIT
for file in $files; do
    [ ! -e "$file" ] || { echo "$file outlived the package" >&2 && exit 1; }
done
