#!/bin/sh
# Links Go, Rust, just and Make into FOLDER/bin. What is not on PATH comes, pinned, from conda-forge.
set -eu
mkdir -p "$1/bin"
folder=$(cd "$1" && pwd)
pins=$(dirname "$0")/pins.txt

give_up() {
    echo "The tests need $1. $2" >&2
    exit 1
}

# The tests have a home of their own, in which rustup would find no toolchain, so its real programs are linked.
locate() {
    case $1 in
    cargo* | rust* | clippy*) rustup which "$1" 2>/dev/null || command -v "$1" ;;
    *) command -v "$1" ;;
    esac
}

provide() {
    package=$1
    shift
    pin=$(grep "^$package=" "$pins")
    prefix=$folder/$pin
    found=yes
    for program; do
        locate "$program" >/dev/null || found=
    done
    if [ -z "$found" ] && [ ! -e "$prefix/stamp" ]; then
        command -v micromamba >/dev/null || give_up "these on PATH: $*" "Install them with your package manager \
(Go 1.21 or later; Rust with clippy, best through rustup), or install micromamba and this script fetches them."
        rm -rf "$prefix"
        micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$pin"
        cksum <"$pins" >"$prefix/stamp"
    fi
    for program; do
        if [ -n "$found" ]; then real=$(locate "$program"); else real=$prefix/bin/$program; fi
        [ "$real" -ef "$folder/bin/$program" ] || ln -sf "$real" "$folder/bin/$program"
    done
}

provide go-nocgo go
provide just just
provide make make
provide rust cargo rustc rustdoc cargo-clippy clippy-driver
command -v cc >/dev/null || give_up "a C compiler, with which Rust links" "Try: apt install gcc libc6-dev"

# The standard library takes longer to compile than the tests take to run.
if [ ! -e "$folder/go-cache/warm" ]; then
    export GOCACHE="$folder/go-cache" CGO_ENABLED=0 GOFLAGS=''
    "$folder/bin/go" build testing os/exec testing/internal/testdeps
    "$folder/bin/go" vet testing os/exec testing/internal/testdeps
    touch "$folder/go-cache/warm"
fi
