"""Keep the state file in step with the journal, and take in what the user did to it."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from podium.engine import front_matter, state_view
from podium.git.exclude import exclude
from podium.git.repo import Repo
from podium.model import events as e
from podium.model.errors import UserError
from podium.model.run import Run
from podium.workflows import catalog
from podium.workflows.flow import Flow

VERDICTS = {
    **dict.fromkeys(("passed", "pass", "approved", "verified"), True),
    **dict.fromkeys(("failed", "fail", "rejected"), False),
}


class StateFile:
    def __init__(self, repo: Repo, name: str, run: Run) -> None:
        self.repo, self.name, self.path = repo, name, repo.root / name
        self.written = repo.run_folder(run.id) / "state.md"
        """A hard link to the file as Podium made it. Editors save by renaming, and `tail -f` follows the old one."""
        self.shown = repo.run_folder(run.id) / "state.shown"

    @classmethod
    def of(cls, repo: Repo, run: Run) -> Self | None:
        return cls(repo, run.spec.state_file, run) if run.spec.state_file else None

    def read_back(self, flow: Flow, status: str) -> list[e.AnyEvent]:
        """What the user's edit, or their deleting the file, means for a live run."""
        if not self.path.exists():
            if not self.shown.exists():
                return []
            self.shown.unlink()
            return [] if flow.run.paused else [e.Paused(f"{self.name} was deleted.")]
        if self.path.read_bytes().startswith(state_view.front_matter(flow, status)):
            return []
        try:
            fields, _ = front_matter.read(self.path)
        except UserError:
            return []
        return list(_overrides(fields, flow))

    def is_behind(self, run: Run) -> bool:
        """Whether a crash came between an event and the writing of the file."""
        try:
            found = re.search(rb'run: "(\w+)"\nrev: (\d+)', self.path.read_bytes())
        except FileNotFoundError:
            return not run.ending
        return bool(found and found[1].decode() == run.id and int(found[2]) < len(run.events))

    def write(self, flow: Flow, status: str) -> None:
        if not self._is_wanted(flow.run):
            return
        if not self.shown.exists():
            self.path.parent.mkdir(exist_ok=True)
            exclude(self.repo, self.name)
        target = self.written if self.written.exists() else self.path
        content = state_view.front_matter(flow, status) + state_view.log(flow.run)
        # In place and without truncating first, so that a reader never sees half a file, nor `tail -f` a line twice.
        with os.fdopen(os.open(target, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o644), "wb") as file:
            file.write(content)
            file.truncate()
        if target == self.path:
            with suppress(OSError):  # a worktree may be on another file system
                self.written.hardlink_to(self.path)
        elif not (self.path.exists() and self.path.samefile(target)):
            spare = self.path.with_name(self.path.name + ".new")
            spare.unlink(missing_ok=True)
            spare.hardlink_to(target)
            spare.replace(self.path)
        self.shown.touch()

    def _is_wanted(self, run: Run) -> bool:
        """A deleted file stays away until the run goes on, and an ended run leaves the next one's file alone."""
        if not self.path.exists():
            return not (run.paused or run.ending) or len(run.events) == 1
        return not run.ending or f'run: "{run.id}"'.encode() in self.path.read_bytes()[:64]


def statuses(fields: dict[str, Any], judge: str) -> list[str]:
    """A judge's status, from both of the places where the file has it."""
    places = (("parallel_groups", state_view.GROUP, judge, "status"), ("gates", judge, "status"))
    return [str(front_matter.dig(fields, *place)).strip().lower() for place in places]


def _overrides(fields: dict[str, Any], flow: Flow) -> list[e.Overridden]:
    """The buffer may be older than the run, so it is compared with the file as it was at its own `rev`."""
    run, rev = flow.run, str(fields.get("rev"))
    if fields.get("run") != run.id or not rev.isdecimal() or not 0 < int(rev) <= len(run.events):
        return []
    if not any(step in flow.due for step in flow.board.steps.values()):
        return []
    then, now = catalog.due(Run(run.id, run.events[: int(rev)])).board, flow.board
    found = []
    for judge, step in now.steps.items():
        edits = {
            VERDICTS[word] for word in statuses(fields, judge) if word in VERDICTS and word != then.gates.get(judge)
        }
        if edits and then.steps.get(judge) == step:
            found.append(e.Overridden(step, passed=all(edits)))
    return found


def group_result(path: Path, group: str) -> dict[str, Any]:
    """How a parallel group stands, by the file alone."""
    fields, _ = front_matter.read(path)
    members = front_matter.dig(fields, "parallel_groups", group)
    if not isinstance(members, dict):
        raise UserError(f"{path} has no parallel group {group!r} under `parallel_groups`.")
    names = [*(state_view.JUDGES if group == state_view.GROUP else ())]
    names += [name for name, value in members.items() if isinstance(value, dict) and name not in names]
    words = {name: str(front_matter.dig(members, name, "status") or "missing").strip().lower() for name in names}
    return {
        "group": group,
        "all_passed": bool(words) and all(VERDICTS.get(word) for word in words.values()),
        "failed_phases": [name for name, word in words.items() if VERDICTS.get(word) is False],
        "summary": ", ".join(f"{name}: {word}" for name, word in words.items()),
        "missing": [name for name, word in words.items() if word not in VERDICTS],
    }
