#!/bin/sh
# Prints the man page of the program $1. Its commands and options are taken from --help.
set -eu
physd=$1
template=$(dirname "$0")/physd.1.in

# In a command's help, an indented line is an option, or for `call` a tool.
describe() {
    help=$("$physd" "$1" --help)
    echo ".SS $1"
    printf '%s\n' "$help" | sed -E \
        -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/^\./\\\&./' -e '$ {/^$/d}' -e 's/^$/.PP/' \
        -e 's/\x60([^\x60]*)\x60/\\fB\1\\fR/g' \
        -e 's/^Usage: (.*)/\\fB\1\\fR/' \
        -e 's/^  ((\\-., )?\\-[^ ]+)( [^ ]+)? +/.TP\n\\fB\1\\fI\3\\fR\n/' \
        -e 's/^  ([^ ]+) +/.TP\n\\fB\1\\fR\n/'
}

commands=$("$physd" --help | awk '/^  [a-z]/ { print $1 }')
[ -n "$commands" ]
sed -e "s/@VERSION@/$("$physd" --version | cut -d ' ' -f 1,2)/" -e '/@COMMANDS@/,$d' "$template"
for command in $commands; do
    describe "$command"
done
sed '1,/@COMMANDS@/d' "$template"
