#!/bin/sh
# Prints the C source that builds files into the binary, each under its name without ".json".
# Usage: embed-files.sh HEADER TYPE ARRAY FILE...
set -eu

echo "#include \"$1\""
echo "const $2 ${3}[] = {"
shift 3
for file in "$@"; do
    echo "{\"$(basename "$file" .json)\", (const char *)(const unsigned char[]){"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo "0}, $(wc -c <"$file")},"
done
echo '{NULL, NULL, 0}};'
