#!/bin/sh
# Packs what `make install` installs as $BUILD/physd_VERSION_ARCHITECTURE.deb. The settings come from install.mk.
set -eu
umask 022

last_commit() {
    git log -1 --format="$1" 2>/dev/null || echo "$2"
}

maintainer=${DEB_MAINTAINER:-$(last_commit '%cn <%ce>' "$(id -un) <$(id -un)@$(uname -n)>")}
export SOURCE_DATE_EPOCH="${SOURCE_DATE_EPOCH:-$(last_commit %ct "$(date +%s)")}"
architecture=$(dpkg --print-architecture)
libraries=/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
package=$(realpath "$BUILD")/physd_${VERSION}_$architecture.deb
work=$(realpath "$BUILD")/deb
tree=$work/debian/physd
documents=$tree/usr/share/doc/physd

rm -rf "$work"
DESTDIR=$tree PREFIX=/usr LIBDIR=$libraries PYTHONDIR=/usr/lib/python3/dist-packages \
    UNITDIR=/lib/systemd/system PYTHON=/usr/bin/python3 tools/install/files.sh install
mkdir "$tree/DEBIAN"
install -m 755 tools/install/debian/postinst tools/install/debian/prerm tools/install/debian/postrm "$tree/DEBIAN"
install -m 644 tools/install/debian/copyright "$documents"

set -- "$tree/usr/bin/physd" "$tree/usr/libexec/physd/physd-import"
strip --remove-section=.comment --remove-section=.note "$@"
strip --strip-debug --remove-section=.comment --enable-deterministic-archives "$tree$libraries/libphysd.a"
printf 'physd (%s) unstable; urgency=medium\n\n  * Build from source.\n\n -- %s  %s\n' \
    "$VERSION" "$maintainer" "$(date -u -R -d "@$SOURCE_DATE_EPOCH")" >"$documents/changelog"
gzip -9n "$documents/changelog" "$tree"/usr/share/man/man1/*

# dpkg-shlibdeps and dpkg-gencontrol expect the layout of a source package.
gzip -dc "$documents/changelog.gz" >"$work/debian/changelog"
{ printf 'Source: physd\nMaintainer: %s\n' "$maintainer" && cat tools/install/debian/control; } >"$work/debian/control"
cd "$work"
dpkg-shlibdeps --warnings=0 "$@"
dpkg-gencontrol -Pdebian/physd \
    -Vllhttp:Source="$(dpkg-query -W -f '${source:Package} (= ${source:Version})' node-llhttp)"
(cd "$tree" && find lib usr -type f | LC_ALL=C sort | xargs md5sum >DEBIAN/md5sums)
dpkg-deb --root-owner-group -z1 --build "$tree" "$package" >/dev/null
echo "$package"
