#!/bin/sh
# Installs the pinned JavaScript tools into the folder that is given.
set -eu
pins=$(dirname "$0")
stamp=$(cat "$pins/package-lock.json" "$0" | cksum)
[ "$(cat "$1/stamp" 2>/dev/null)" = "$stamp" ] && exit

mkdir -p "$1"
cp "$pins/package.json" "$pins/package-lock.json" "$1"
cd "$1"
npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
# These move each program into place from the package for this platform.
for tool in bun pnpm; do
    (cd "node_modules/$tool" && node install.js)
done
echo "$stamp" >stamp
