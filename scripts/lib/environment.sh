# Finds or builds a pinned environment. Set podium_root, then source this file.

case ${XDG_DATA_HOME-} in
    /*) podium_data=$XDG_DATA_HOME/podium ;;
    *) podium_data=${HOME-}/.local/share/podium ;;
esac

# Sets podium_env to the environment of requirements/$1.txt, building it if need be.
podium_environment() {
    podium_lock=$podium_root/requirements/$1.txt
    # scripts/lock writes the digest on the first line, which saves hashing the file on every start.
    if ! { read -r podium_line podium_label podium_digest <"$podium_lock"; } 2>/dev/null ||
        [ "$podium_label" != digest: ]; then
        printf 'podium: %s is missing or damaged. Install the plugin again.\n' "$podium_lock" >&2
        return 1
    fi
    podium_env=$podium_data/envs/$podium_digest
    [ -f "$podium_env/ready" ] && [ -x "$podium_env/bin/python" ] && return
    (podium_build) </dev/null >&2
}

podium_build() {
    # Away from the project, whose .python-version and uv.toml would otherwise apply.
    cd / || return
    unset PYENV_DIR
    # A package lies in PREFIX/lib/python3.N/site-packages, whose Python need not be on PATH.
    case $podium_root in */podium_plugin) podium_own=$podium_root/../../../../bin/python3 ;; *) podium_own=false ;; esac
    for podium_python in python3 python3.15 python "$podium_own" uv; do
        if [ "$podium_python" = uv ]; then
            podium_python=$(uv python find --system --no-project '>=3.15' 2>/dev/null) || break
        fi
        if "$podium_python" -I -S -c 'import sys; sys.exit(sys.version_info < (3, 15))' >/dev/null 2>&1; then
            exec "$podium_python" -I -S "$podium_root/scripts/lib/build_environment.py" "$podium_lock" "$podium_env"
        fi
    done
    echo 'podium: found no Python 3.15 or newer. Install one, put it on PATH, then retry.'
    return 1
}
