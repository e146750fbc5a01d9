"""What a case is made of."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from podium.model.team import AnyMove
from scorer.project import Files

Points = dict[str, bool]


@dataclass(frozen=True)
class Answer:
    report: Any
    """As the engine stored it, in the step's own type."""
    context: Mapping[str, Any]
    """What its brief was rendered from."""
    files: Files
    """The project afterwards."""


@dataclass(frozen=True, kw_only=True)
class Case:
    name: str
    command: str = "team-orchestrate"
    words: str
    """What follows the command: its flags and the task."""
    step: str
    """The end of the id of the step under test."""
    earlier: Mapping[str, Mapping[str, Any] | str] = field(default_factory=dict)
    """The scripted reports, by the kind of their step."""
    moves: Sequence[AnyMove] = ()
    """A team's lead makes each of these once no step is due."""
    change: Files = field(default_factory=dict)
    """What the scripted Loid writes, or where there is none, the user's uncommitted work."""
    score: Callable[[Answer], Points]


def says(pattern: str, *texts: str | None) -> bool:
    return any(re.search(pattern, text or "", re.IGNORECASE | re.DOTALL) for text in texts)


def explored(summary: str, files: Mapping[str, str], title: str = "", *criteria: str) -> dict[str, Any]:
    """Riko's report. With a title it holds the plan too."""
    tickets = [{"id": "t1", "title": title, "acceptance": criteria, "files": [*files, "tests/*"]}] if title else []
    return {"summary": summary, "files": [{"path": k, "why": v} for k, v in files.items()], "tickets": tickets}


def done(summary: str) -> dict[str, Any]:
    return {"status": "done", "summary": summary}
