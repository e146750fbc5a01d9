"""What the agents are told of a merge's conflicts."""

from podium.model.checks import Problem
from podium.model.text import line, some
from podium.workflows.actions import Conflict

_STATES = {
    "marked": "Both sides changed the same lines, which the merge put between markers.",
    "unmarked": "Git cannot merge the two versions, as with a binary file, so the merge kept one and made no markers.",
    "gone there": "The branch has deleted or moved it. The merge kept the ticket's version, and made no markers.",
    "gone here": "The ticket deleted or moved it. The merge brought back the branch's version, and made no markers.",
}


def account(conflict: Conflict) -> str:
    subjects = some([f'"{line(subject, 100)}"' for subject in conflict.subjects])
    landed = f" Landed meanwhile: {subjects}." if subjects else ""
    ours = f" `git show {conflict.ours[:12]}` prints the ticket's version from before." if conflict.ours else ""
    return f"{_STATES[conflict.kind]}{landed}{ours}"


def problem(conflict: Conflict) -> Problem:
    return Problem(
        f"conflict in {conflict.path}",
        f"Other tickets have landed, and your change was merged with theirs. {account(conflict)}\n"
        "Keep the intent of both, and leave no markers. Edit in place: there is no merge to continue.",
    )
