"""Keep an agent in its worktree. The client starts every agent in the project, so each call is redirected or refused.

Like the guard, this runs before every tool call, and imports next to nothing.
"""

import os
import re
from pathlib import Path
from typing import NamedTuple

from podium.hosts.claude import path_rules, shell_text
from podium.hosts.claude.payload import EDIT_TOOLS, Answer, Payload
from podium.hosts.claude.session import Marker
from podium.model.places import data_home, is_there, worktrees_home

_PATH_FIELDS = {"NotebookEdit": "notebook_path", "Glob": "path", "Grep": "path"}
_CHECK = re.compile(r"[^;&|\n]*/podium'? check --step \S+ --dir [^;&|\n>]+")
_GOES_BACK = re.compile(r"\bcd +-(?:$|[\s;&|)])|\bOLDPWD\b")
_SPACES = (" ", "\\ ")
_CLIMBING = re.compile(r"(?<![\w./-])(?:[\w.-]+/)*\.\.(?:/[\w.-]+)+")


class Confinement(NamedTuple):
    worktree: Path
    project: Path
    records: Path
    """Briefs and check logs, which are inside the project and yet for everyone to read."""

    @classmethod
    def of(cls, marker: Marker | None, step: str | None) -> Confinement | None:
        if not (marker and step):
            return None
        records = Path(marker.common, "podium")
        directory = directory_of(records / "runs" / step.partition(".")[0] / f"{step}.md") or Path(marker.root)
        return cls(directory, Path(marker.root), records) if worktrees_home() in directory.parents else None

    def before(self, payload: Payload) -> Answer | None:
        return self._command(payload) if payload.tool == "Bash" else self._file(payload)

    def trespass(self, payload: Payload) -> Answer | None:
        """Only the refusals, for an agent that was started in its worktree."""
        answer = self.before(payload)
        return answer if answer and answer["hookSpecificOutput"].get("permissionDecision") == "deny" else None

    def _file(self, payload: Payload) -> Answer | None:
        field, edits = _PATH_FIELDS.get(payload.tool, "file_path"), payload.tool in EDIT_TOOLS
        given = payload.input.get(field) or "."
        path = shell_text.located(given, self.worktree).resolve()
        if path.is_relative_to(self.worktree):
            return self._own_file(payload, path.relative_to(self.worktree), {field: str(path)}, edits)
        own = self.worktree / path.relative_to(self.project) if path.is_relative_to(self.project) else None
        # A file that git does not track is only in the project, and may be what the task refers to.
        if not self._is_foreign(path) or (own and not own.exists() and not edits):
            return None
        return payload.decide("deny", f"Podium: {given} is outside your worktree. Use {own or self.worktree}.")

    def _own_file(self, payload: Payload, name: Path, fields: dict[str, str], edits: bool) -> Answer:
        input = payload.input | fields
        for rule in path_rules.restrictions(self.project):
            if rule.covers(name, edits):
                return payload.decide(rule.decision, f"Podium: the permission rule {rule.text}", updatedInput=input)
        # Auto mode asks no hook, so the worktree is never opened. In the project it lets these through unexamined.
        if payload.mode == "auto" and not (edits and any(part.startswith(".") for part in name.parts)):
            return payload.decide("allow", "It is in the agent's worktree", updatedInput=input)
        return payload.change(**fields)

    def _command(self, payload: Payload) -> Answer:
        directory, command = shell_text.split_cd(payload.input.get("command", ""), self.worktree)
        paths = (directory, *self._paths_in(command, directory))
        if any(map(self._is_foreign, paths)) or _GOES_BACK.search(command):
            advice = f"Commands run in {self.worktree}, so use relative paths."
            return payload.decide("deny", f"Podium: that command reaches outside your worktree. {advice}")
        # After a `cd` that fails, the rest of the command would run in the project.
        if not directory.is_dir():
            return payload.decide("deny", f"Podium: there is no folder {directory}.")
        if _CHECK.fullmatch(command):
            return payload.change(command=command)
        moved = payload.input | {"command": shell_text.run_in(directory, command)}
        # After a `cd` the client asks about every git command, even those that it never asks about otherwise.
        if directory.is_relative_to(self.worktree) and shell_text.only_reads_git(command, self.worktree):
            return payload.decide("allow", "It only reads the worktree", updatedInput=moved)
        return payload.change(**moved)

    def instead_of_prompt(self, payload: Payload) -> Answer | None:
        """Spare the user a prompt that only the `cd` has caused: the agent can say the same thing another way."""
        _, command = shell_text.split_cd(payload.input.get("command", ""), self.worktree)
        advice = shell_text.rewording(command)
        return payload.permit(behavior="deny", message=f"Podium: in a worktree, {advice}") if advice else None

    def _is_foreign(self, path: Path) -> bool:
        if path.is_relative_to(self.worktree) or path.is_relative_to(self.records):
            return False
        if path.is_relative_to(data_home().resolve()):
            return path.is_relative_to(worktrees_home())
        return path.is_relative_to(self.project)

    def _paths_in(self, command: str, directory: Path) -> list[Path]:
        roots = "|".join(
            re.escape(spelling) for root in (self.project, worktrees_home()) for spelling in _spellings(root)
        )
        named = re.finditer(rf"""(?<![\w./-])(?:{roots})[^\s'";|&):,]*""", command)
        absolute = [found[0].replace("\\ ", " ").replace("$HOME", "~", 1) for found in named]
        climbing = (shell_text.located(text, directory) for text in _CLIMBING.findall(command))
        return [*(shell_text.located(text, directory) for text in absolute), *filter(_is_a_real_place, climbing)]


def directory_of(brief: Path) -> Path | None:
    """A step's, from its brief, which is far quicker to read than the journal."""
    found = is_there(brief) and re.search(rb"^Directory: (.*)$", brief.read_bytes(), re.MULTILINE)
    return Path(os.fsdecode(found[1])) if found else None


def _is_a_real_place(path: Path) -> bool:
    """`../utils` is more often an import in a pattern than a path, unless a ticket's worktree has that name."""
    root = worktrees_home()
    return not path.is_relative_to(root) or root.joinpath(*path.relative_to(root).parts[:2], ".git").exists()


def _spellings(root: Path) -> set[str]:
    home = f"{Path.home()}/"
    return {
        str(root).replace(home, start, 1).replace(" ", space) for start in (home, "~/", "$HOME/") for space in _SPACES
    }
