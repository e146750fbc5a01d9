#!/bin/sh
# Links actionlint and its ShellCheck into FOLDER/bin. What is not on PATH comes, pinned, from conda-forge.
set -eu
mkdir -p "$1/bin"
folder=$(cd "$1" && pwd)

for pin in actionlint=1.7.12 shellcheck=0.11.0; do
    program=${pin%=*} prefix=$folder/$pin
    real=$(command -v "$program") || real=$prefix/bin/$program
    if [ ! -x "$real" ]; then
        if ! command -v micromamba >/dev/null; then
            echo "The tests need $program on PATH. Install it, or install micromamba and this script fetches it." >&2
            exit 1
        fi
        rm -rf "$prefix"
        micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$pin"
    fi
    [ "$real" -ef "$folder/bin/$program" ] || ln -sf "$real" "$folder/bin/$program"
done
