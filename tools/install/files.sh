#!/bin/sh
# Installs or uninstalls physd's files, from one list. The settings come from install.mk.
# shellcheck disable=SC2153
set -eu
umask 022

action=$1
here=tools/install

# place MODE TARGET COMMAND...: the target holds what the command prints. It is renamed into place, so that a
# running program can be replaced.
place() {
    mode=$1 target=$DESTDIR$2
    shift 2
    if [ "$action" = uninstall ]; then
        rm -f "$target"
        return
    fi
    mkdir -p "${target%/*}"
    "$@" >"$target.new" || { rm -f "$target.new" && return 1; }
    chmod "$mode" "$target.new"
    mv -f "$target.new" "$target"
}

sed_text() {
    printf '%s\n' "$1" | sed 's/[\\&|]/\\&/g'
}

# pkg-config and systemd both end a word at a bare space.
unit() {
    sed "s|@PROGRAM@|\"$(sed_text "$PREFIX")/bin/physd\"|" $here/physd.service.in
}

package_config() {
    printf 'prefix=%s\n' "$PREFIX" | sed 's/ /\\ /g'
    case $LIBDIR in
    "$PREFIX"/*) printf 'libdir=%s\n' "\${prefix}${LIBDIR#"$PREFIX"}" ;;
    *) printf 'libdir=%s\n' "$LIBDIR" ;;
    esac | sed 's/ /\\ /g'
    sed "s|@VERSION@|$VERSION|" $here/physd.pc.in
}

header_for_both_languages() {
    printf '#ifdef __cplusplus\nextern "C" {\n#endif\n\n'
    cat "$1"
    printf '\n#ifdef __cplusplus\n}\n#endif\n'
}

header_of_headers() {
    echo '// The whole C API of physd.'
    for header in $headers; do
        echo "#include \"physd/$header\""
    done
}

farm() {
    packages=$(realpath --canonicalize-missing --relative-to="$DESTDIR$PREFIX/bin" "$DESTDIR$PYTHONDIR")
    sed -e "1s|.*|#!$(sed_text "$PYTHON")|" -e "s|^PACKAGES = .*|PACKAGES = \"$(sed_text "$packages")\"|" \
        tools/python/physd-farm
}

case $PREFIX in
/*) ;;
*) echo "PREFIX must be an absolute path, got '$PREFIX'" >&2 && exit 2 ;;
esac

place 755 "$PREFIX/bin/physd" cat "$BUILD/physd"
place 755 "$PREFIX/bin/physd-farm" farm
place 755 "$PREFIX/libexec/physd/physd-import" cat "$BUILD/physd-import"
place 644 "$LIBDIR/libphysd.a" cat "$BUILD/public/libphysd.a"
place 644 "$LIBDIR/pkgconfig/physd.pc" package_config
place 644 "$UNITDIR/physd.service" unit
place 644 "$PREFIX/share/man/man1/physd.1" cat "$BUILD/physd.1"
place 644 "$PREFIX/share/man/man1/physd-farm.1" cat $here/physd-farm.1
place 644 "$PREFIX/share/physd/scene.schema.json" "$BUILD/physd" schema

headers=$(cd physics/include/physd && echo *.h)
place 644 "$PREFIX/include/physd/physd.h" header_of_headers
for header in $headers; do
    place 644 "$PREFIX/include/physd/$header" header_for_both_languages "physics/include/physd/$header"
done
for module in tools/python/physd/py.typed tools/python/physd/*.py tools/python/physd/farm/*.py; do
    place 644 "$PYTHONDIR/${module#tools/python/}" cat "$module"
done
for page in README.md $(find docs -type f); do
    place 644 "$PREFIX/share/doc/physd/$page" cat "$page"
done

if [ "$action" = uninstall ]; then
    rm -rf "$DESTDIR$PYTHONDIR/physd/__pycache__" "$DESTDIR$PYTHONDIR/physd/farm/__pycache__"
    for folder in "$PYTHONDIR" "$PREFIX/include" "$PREFIX/libexec" "$PREFIX/share" "$PREFIX/share/doc"; do
        [ ! -d "$DESTDIR$folder/physd" ] || find "$DESTDIR$folder/physd" -type d -empty -delete
    done
fi
