#!/bin/sh
# Makes the folder that is given a virtual environment with the pinned Python tools. pyright needs Node.js on PATH.
set -eu
pins=$(dirname "$0")/requirements.txt
stamp=$(cat "$pins" "$0" | cksum)
[ "$(cat "$1/stamp" 2>/dev/null)" = "$stamp" ] && "$1/bin/python" -c '' && exit

rm -rf "$1"
uv venv --quiet --no-project --python "$(command -v python3)" "$1"
uv pip install --quiet --compile-bytecode --python "$1" --requirement "$pins"
echo "$stamp" >"$1/stamp"
