#!/usr/bin/env bash
# Does physd's main job with the installation under the prefix $1, from an empty folder.
set -euo pipefail
prefix=$1
checkout=$(realpath "$(dirname "$0")/../..")
export PATH=$prefix/bin:$PATH
unset PHYSD_IMPORTER PYTHONPATH
work=$(mktemp -d)
daemon=
trap '[ -z "$daemon" ] || kill "$daemon"; rm -rf "$work"' EXIT
trap 'echo "job.sh:$LINENO failed: $BASH_COMMAND" >&2' ERR
set -E
cd "$work"
unit=$(find "$prefix/lib/systemd/system" /lib/systemd/system -name physd.service -print -quit)

call() {
    physd call --connect "unix:$work/socket" "$@"
}

# The first block of that language in a page of the installed manual.
example() {
    awk -v fence="\`\`\`$1" '$0 == fence { inside = 1; next } inside && /^```/ { exit } inside' \
        "$prefix/share/doc/physd/docs/$2"
}

# The unit's own command, with a state folder and a socket of ours.
start_daemon() {
    mkdir -p physd/files
    local command
    command=$(sed -n "s|%S|$work|g; s|^ExecStart=||p" "$unit")
    PHYSD_OPTIONS="--listen unix:$work/socket" sh -c "exec $command" 2>daemon.log &
    daemon=$!
    for _ in $(seq 600); do
        ! grep -q 'listening on' daemon.log || return 0
        kill -0 "$daemon" || break
        sleep 0.05
    done
    cat daemon.log >&2
    return 1
}

stop_daemon() {
    kill "$daemon"
    wait "$daemon"
    daemon=
    rm daemon.log
}

check_daemon() {
    [ "$(command -v physd)" = "$prefix/bin/physd" ]
    start_daemon
    call scene_load '{"name": "demo"}' >/dev/null
    local hash
    hash=$(call sim_step '{"ticks": 400}' | jq -er .hash)
    call whyStill '{"body": "crate"}' | jq -e '.reason == "asleep"' >/dev/null
    call sim_record '{"path": "demo.rec"}' >/dev/null
    stop_daemon
    start_daemon
    [ "$(call world_state | jq -r .hash)" = "$hash" ]
    [ "$(physd replay --json physd/files/demo.rec | jq -r '.results[0].hash')" = "$hash" ]
    [ "$(physd-farm replay physd/files/demo.rec 2>/dev/null | jq -r .hash)" = "$hash" ]

    printf 'v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n' >rock.obj
    physd import rock.obj | jq -e '.bodies | length == 1' >/dev/null
    cp "$checkout/scenes/robots/arm.urdf" physd/files
    call scene_load '{"path": "arm.urdf"}' | jq -e '.bodies > 3' >/dev/null
    stop_daemon
}

check_library() {
    local library flags
    library=$(find "$prefix/lib" -maxdepth 2 -name libphysd.a)
    read -ra flags < <(PKG_CONFIG_PATH=${library%/*}/pkgconfig pkg-config --cflags --libs physd)
    example c library.md >drop.c
    cc -std=c11 -Wall -Wextra -pedantic -Werror drop.c "${flags[@]}" -o drop
    c++ -std=c++11 -Wall -Wextra -pedantic -Werror -x c++ drop.c "${flags[@]}" -o drop++
    cc -shared -fPIC -Dmain=drop drop.c "${flags[@]}" -Wl,--exclude-libs,libphysd.a,-z,defs,-z,text -o libdrop.so
    echo 'int drop(void); int main(void) { return drop(); }' | cc -x c - -L. -ldrop -Wl,-rpath,"$work" -o host

    jq -n '{bodies: [{name: "plinth", type: "static"}, {name: "crate", position: [0, 3, 0]}] |
        map(. + {shape: "box", size: [1, 1, 1]})}' >drop.json
    local hash
    hash=$(physd record drop.json --ticks 120 -o - | jq -sr '.[-2].hash')
    for program in drop drop++ host; do
        diff <(echo "height 1.00, hash $hash") <("./$program")
    done

    # Every function that the headers declare is there, nothing else is, and none has gone since a release.
    nm --extern-only --defined-only --format=just-symbols "$library" | sort >defined
    cc -E -P "-I$prefix/include" "$prefix/include/physd/physd.h" | grep -Eo '\<physd_\w+' | sort -u | diff - defined
    sort "$checkout/tests/install/released.txt" | comm -23 - defined | diff /dev/null -
}

check_python() {
    example python python.md >example.py
    PYTHONPATH=$prefix/lib/python3/dist-packages /usr/bin/python3 example.py | grep -x asleep >/dev/null
    example json python.md >sweep.json
    [ "$(physd-farm sweep demo sweep.json 2>/dev/null | jq -r .hash | sort -u | wc -l)" -gt 1 ]
}

check_documents() {
    physd schema | cmp - "$prefix/share/physd/scene.schema.json"
    MANWIDTH=200 man --warnings -M "$prefix/share/man" physd physd-farm 2>warnings >manual
    diff /dev/null warnings
    for command in $(physd --help | awk '/^  [a-z]/ { print $1 }'); do
        physd "$command" --help | { grep -Eo '^  (-., )?--[a-z-]+' || true; } | while read -r option; do
            grep -Eq -- "^ +$option( |$)" manual
        done
    done
    systemd-analyze verify --man=no "$unit" 2>&1 | { grep physd || true; } | diff /dev/null -
    systemd-analyze security --offline=yes --threshold=20 "$unit" >/dev/null
}

check_daemon
check_library
check_python
check_documents
echo "the installation under $prefix works"
