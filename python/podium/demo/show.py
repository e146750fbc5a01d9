"""`podium demo`: one whole run of the sample, printed as it happens."""

import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from podium.demo import client, sample
from podium.demo.cast import Cast
from podium.demo.install import HOST_VERSION, python_environment
from podium.demo.server import Model
from podium.git.repo import git
from podium.hosts.claude.client import TEAMS_VARIABLE
from podium.model.places import PLUGIN_ROOT
from podium.model.text import MARKER

INTRODUCTION = f"""\
Podium demo. The model is SCRIPTED, so no account is used and nothing leaves this machine.
Claude Code {HOST_VERSION}, git and pytest are real. Loid's first attempt breaks a test, and he says that all pass.

> /team-orchestrate {sample.TASK}
"""


def show(echo: Callable[[str], None]) -> int:
    path = f"{python_environment('demo') / 'bin'}{os.pathsep}{client.search_path()}"
    client.binary()
    echo(INTRODUCTION)
    cast = Cast(sample.PARTS | {"implement": sample.wrong_at_first})
    with tempfile.TemporaryDirectory(prefix="podium-demo-") as scratch, Model(cast) as model:
        project, home = Path(scratch, "project"), Path(scratch, "home")
        _create(project)
        flags = ("--plugin-dir", str(PLUGIN_ROOT), *client.allowing_checks(home))
        env = {TEAMS_VARIABLE: "1", "PATH": path}
        shown = ""
        with client.start(model, f"/team-orchestrate {sample.TASK}", project, *flags, home=home, env=env) as process:
            try:
                for text in what_the_user_sees(process.stdout or ()):
                    echo(text + "\n")
                    shown = text
            finally:
                client.kill(process)
            if MARKER not in shown:
                echo(f"The demo did not end verified. {process.stderr.read() if process.stderr else ''}")
                return 1
    return 0


def what_the_user_sees(stream: Iterable[str]) -> Iterator[str]:
    """Hooks' messages and the lead's last reply, from a headless client's stream-json."""
    reply = ""
    for entry in map(json.loads, stream):
        if entry.get("subtype") == "informational":
            yield "\n".join(row.partition(" says: ")[2] or row for row in entry["content"].splitlines())
        elif entry["type"] == "result":
            reply = entry.get("result", "")
    yield reply


def _create(project: Path) -> None:
    for name, text in sample.FILES.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    identity = {f"GIT_{who}_{what}": "demo" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    git(project, "init", "-q")
    git(project, "add", "-A")
    git(project, "commit", "-q", "--no-gpg-sign", "-m", "Add slugify", env=identity)
