"""Every workflow, under the name that a command's file gives it."""

from pkgutil import resolve_name

from podium.model.run import Run
from podium.workflows.flow import Flow, replay

WORKFLOWS = {
    "build": "build:build",
    "arena": "arena:arena",
    "backlog": "backlog:backlog",
    "deep-dive": "deep_dive:deep_dive",
    "squad": "squad:squad",
    "team": "team:team",
    "route": "routing:route",
}
"""By module and function, so that a hook loads only its own run's."""


def due(run: Run) -> Flow:
    """The actions that are due now, or the run's ending."""
    return replay(resolve_name(f"podium.workflows.{WORKFLOWS[run.spec.workflow]}"), run)
