#!/bin/sh
# Fills FOLDER/wheels with all that building and installing Podium needs, so that the tests need no network.
set -eu
pins=$(dirname "$0")/requirements.txt
lock=$(dirname "$0")/../../../requirements/headless.txt
stamp=$({ cat "$pins" "$lock" "$0" && python3 --version; } | cksum)
[ "$(cat "$1/stamp" 2>/dev/null)" = "$stamp" ] && "$1/bin/python" -c '' && exit

rm -rf "$1"
uv venv --quiet --no-project --python "$(command -v python3)" "$1"
uv pip install --quiet --compile-bytecode --python "$1" --requirement "$pins"
for list in "$pins" "$lock"; do
    "$1/bin/python" -I -m pip download --quiet --no-deps --only-binary :all: --dest "$1/wheels" --requirement "$list"
done
echo "$stamp" >"$1/stamp"
