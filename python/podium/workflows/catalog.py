"""Every workflow, under the name that a command's file gives it."""

from podium.model.run import Run
from podium.workflows.backlog import backlog
from podium.workflows.build import build
from podium.workflows.deep_dive import deep_dive
from podium.workflows.flow import Flow, Workflow, replay

WORKFLOWS: dict[str, Workflow] = {"build": build, "backlog": backlog, "deep-dive": deep_dive}


def due(run: Run) -> Flow:
    """The actions that are due now, or the run's ending."""
    return replay(WORKFLOWS[run.spec.workflow], run)
