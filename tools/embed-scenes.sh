#!/bin/sh
# Prints the C source that builds the given scene files into the binary.
set -eu

echo '#include "protocol/builtin_scenes.h"'
echo 'const BuiltinScene builtin_scenes[] = {'
for file in "$@"; do
    echo "{\"$(basename "$file" .json)\", (const char *)(const unsigned char[]){"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo "0}, $(wc -c <"$file")},"
done
echo '{NULL, NULL, 0}};'
