"""Where the plugin's own files are, and which version they are."""

import json
import os
from pathlib import Path

PLUGIN_ROOT = Path(__file__).resolve().parents[3]
SCRIPT = PLUGIN_ROOT / "scripts" / "podium"
INBOX = ".podium"
# In a run's folder:
REPORT_FILE = "report.md"
FROZEN_FILE = "frozen.txt"


def is_there(path: Path) -> bool:
    """For where absence means "nothing to lose". `Path.exists` also gives False when it may not look."""
    try:
        path.stat()
    except FileNotFoundError, NotADirectoryError:
        return False
    return True


def version() -> str:
    return str(json.loads((PLUGIN_ROOT / ".claude-plugin/plugin.json").read_bytes())["version"])


def data_home() -> Path:
    """The folder that `scripts/lib/environment.sh` calls `podium_data`."""
    base = Path(os.environ.get("XDG_DATA_HOME", ""))
    return (base if base.is_absolute() else Path.home() / ".local" / "share") / "podium"


def worktrees_home() -> Path:
    return data_home().resolve() / "worktrees"


def launcher() -> Path:
    """The shim that `scripts/podium` keeps, whose path outlasts updates, so that a permission rule can name it."""
    shim = data_home() / "bin" / "podium"
    return shim if shim.exists() else SCRIPT
