"""The `podium` program."""

import atexit
import gc
import sys

lazy from podium.hosts.claude.hooks import main as hook
lazy from podium.ui.cli import cli


def main() -> int:
    # Suites and journals are many small objects with no cycles, which the collector would scan again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Hooks run on every tool call of a run, and importing click alone takes longer than a whole guard may.
    if sys.argv[1:] == ["hook"]:
        return hook()
    return int(cli(prog_name="podium") or 0)


if __name__ == "__main__":
    sys.exit(main())
