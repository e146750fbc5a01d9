"""In an arena, attackers add tests and nothing else, and nobody edits the test of an attack that has landed."""

from pathlib import Path

from podium.git.names import is_attack, is_test
from podium.hosts.claude.confinement import directory_of
from podium.hosts.claude.payload import EDIT_TOOLS, Agent, Answer, Payload
from podium.hosts.claude.shell_text import located
from podium.model.places import FROZEN_FILE, is_there


def inspect(payload: Payload, agent: Agent, folder: Path) -> Answer | None:
    """`folder` is the run's."""
    if payload.tool not in EDIT_TOOLS:
        return None
    frozen, directory = folder / FROZEN_FILE, directory_of(folder / f"{agent.step}.md")
    if not directory or not (agent.role == "attacker" or is_there(frozen)):
        return None
    path = located(payload.input.get("file_path") or payload.input.get("notebook_path", ""), directory).resolve()
    if is_there(frozen) and str(path) in frozen.read_text(encoding="utf-8").splitlines():
        reason = "that file holds an attack that has landed. A fix counts only if it passes unchanged."
    elif agent.role == "attacker" and path.is_relative_to(directory) and not _may_add(path, directory):
        reason = "attackers only add tests. Write a new test file named as your brief says, and change nothing else."
    else:
        return None
    return payload.decide("deny", f"Podium: {reason}")


def _may_add(path: Path, directory: Path) -> bool:
    name = path.relative_to(directory).as_posix()
    return is_attack(name) or (is_test(name) and not path.exists() and path.name != "conftest.py")
