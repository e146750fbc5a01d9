"""`podium check` outside a run."""

from __future__ import annotations

import shutil

from podium.gates.discover import find_checks
from podium.gates.gate import Gate, Progress
from podium.gates.settings import load_settings
from podium.git.repo import Repo
from podium.model.checks import Assessment

_SCOPE = "no-run"
_LOGS_KEPT = 10


def check_tree(repo: Repo, progress: Progress) -> Assessment:
    """Nothing is reused, and with no base any failure fails."""
    settings = load_settings(repo.root)
    gate = Gate(repo, _SCOPE, find_checks(repo.root, settings), settings, None, final=True)
    logs = sorted(gate.store.folder.glob("*/"), key=lambda folder: folder.stat().st_mtime)
    for folder in logs[:-_LOGS_KEPT]:
        shutil.rmtree(folder, ignore_errors=True)
    for key in gate.store.folder.glob("files-*"):
        key.unlink(missing_ok=True)
    return gate.check(None, adopt=True, progress=progress)
