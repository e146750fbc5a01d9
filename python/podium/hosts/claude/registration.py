"""Register this copy of the plugin with the user's client, which then runs it in place."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

from podium.model.errors import UserError
from podium.model.places import PLUGIN_ROOT, SCRIPT, version
from podium.model.text import line, some

MARKETPLACE = "podium"
PLUGIN = f"podium@{MARKETPLACE}"
_SECONDS = 120


def register() -> str | None:
    """Returns where the marketplace pointed before, if that was somewhere else."""
    former = _source()
    if former == str(PLUGIN_ROOT):
        former = None
    # The client moves a marketplace without asking, which would strand whatever else came from it.
    others = [one["id"] for one in _listed() if one["id"].endswith(f"@{MARKETPLACE}") and one["id"] != PLUGIN]
    if former and others:
        raise UserError(
            f"Another marketplace named {MARKETPLACE} provides {line(some(others))}, so nothing was changed: "
            f"if you can do without it, run `claude plugin marketplace remove {MARKETPLACE}`, then retry."
        )
    _prepare()
    _plugin("marketplace", "add", str(PLUGIN_ROOT))
    _plugin("install", PLUGIN)
    if _entry().get("version") != version():
        # Installing again leaves the old version on record.
        _plugin("update", PLUGIN)
    _confirm()
    return former


def _source() -> str | None:
    for one in _listed("marketplace"):
        if one["name"] == MARKETPLACE:
            return str(one.get("path") or one.get("repo") or one.get("url") or one["source"])
    return None


def _prepare() -> None:
    """Have the launcher build the hooks' environment and the shim now, while a failure is there for the user to see."""
    command = ["/bin/sh", str(SCRIPT), "--version"]
    if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL).returncode:
        raise UserError("The plugin cannot start, for the reason given above, so it was not registered.")


def _entry() -> dict[str, Any]:
    return next((one for one in _listed() if one["id"] == PLUGIN and one.get("scope") == "user"), {})


def _confirm() -> None:
    entry = _entry()
    if entry.get("errors") or not entry.get("enabled"):
        reason = "; ".join(map(str, entry.get("errors") or ["it is not enabled"]))
        raise UserError(f"Claude Code does not load {PLUGIN} ({line(reason, 600)}): see `/plugin` there, then retry.")


def _listed(*kind: str) -> list[dict[str, Any]]:
    try:
        return list(json.loads(_plugin(*kind, "list", "--json")))
    except ValueError:
        raise UserError("The `claude` on PATH gave no list of its plugins: run `claude update`, then retry.") from None


def _plugin(*arguments: str) -> str:
    program = shutil.which("claude")
    if not program:
        raise UserError("There is no `claude` on PATH: install Claude Code, then run `podium install` again.")
    name = " ".join(["claude", "plugin", *arguments])
    try:
        # Away from the project, whose settings have no say in what is installed for the user.
        done = subprocess.run(
            [Path(program).absolute(), "plugin", *arguments],
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise UserError(f"`{name}` did not end within {_SECONDS} s: run it yourself to see why.") from None
    if done.returncode:
        raise UserError(f"`{name}` failed: {line(done.stderr.strip() or done.stdout, 600)}")
    return done.stdout
