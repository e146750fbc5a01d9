"""A run's own change, without what others did before it or meanwhile."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from podium.engine.live import Live
from podium.git import aside, branch, diff
from podium.git.names import readable
from podium.git.repo import GitError, Repo
from podium.model.errors import UserError
from podium.model.events import WRITERS, Change
from podium.model.record import Record
from podium.model.text import some
from podium.views.alerts import unfinished
from podium.views.view import standing

NAMED = 50


class Patch(NamedTuple):
    content: bytes
    remarks: list[str]


def patch_of(live: Live) -> Patch:
    run = live.run
    change, record = standing(live)
    if change is None:
        if run.spec.workflow not in WRITERS:
            raise UserError(f"Run {run.id} is a /{run.spec.command}, which changes no code. See `podium show`.")
        return Patch(b"", [f"Run {run.id} has no change on record."])
    record = record or Record()
    if untracked := _untracked_before(live, change):
        change = replace(change, paths=tuple(path for path in change.paths or () if path not in untracked))
    try:
        content, mixed = _own(live.repo, change, record)
    except GitError as error:
        raise UserError(f"Run {run.id}'s change cannot be read, and may have been cleaned away. {error}") from None
    remarks = [f"Edits by others overlap the run's, and are included: {some(mixed)}."] if mixed else []
    if untracked:
        remarks.append(f"Changed, but left out as they were untracked before the run: {some(untracked, NAMED)}.")
    if ignored := _ignored(record):
        remarks.append(f"New, but left out as git ignores them: {some(ignored, NAMED)}.")
    if live.status in ("running", "paused", "cancelled"):
        extent = "what has landed" if change.branch else "its change up to the last finished step"
        remarks.append(f"Run {run.id} is {live.status}. This is {extent}.")
        remarks += filter(None, [unfinished(run)])
    elif not (content or untracked or ignored):
        remarks.append(f"Run {run.id} changed nothing." if not change.branch else f"Run {run.id} landed nothing.")
    return Patch(content, remarks)


def _untracked_before(live: Live, change: Change) -> list[str]:
    """A patch would show each of these whole, as a file that the run made."""
    try:
        marks = aside.load(live.repo, change.aside)
    except UserError:
        raise UserError(
            f"Run {live.run.id}'s list of your untracked files is gone, so its change cannot be told from them. "
            "See `git diff`."
        ) from None
    return sorted(set(map(readable, marks)).intersection(change.paths or ()))


def _ignored(record: Record) -> list[str]:
    works = (record.work, *(ticket.work for ticket in record.tickets if ticket.commit))
    ids = {weakening.id for work in works if work for weakening in work.weakenings}
    return sorted(id.removeprefix("ignored:") for id in ids if id.startswith("ignored:"))


def _own(repo: Repo, change: Change, record: Record) -> tuple[bytes, list[str]]:
    """The diff, and the files in which others' edits could not be taken out."""
    new, mixed = change.new, set()
    for before, after in [*reversed(change.foreign), *_foreign_commits(repo, change, record)]:
        if shared := [one.path for one in diff.changed(repo, before, after) if diff.is_under(one.path, change.paths)]:
            if tree := branch.without(repo, new, before, after):
                new = tree
            else:
                mixed.update(shared)
    return diff.applicable(repo, change.old, new, change.paths), sorted(mixed)


def _foreign_commits(repo: Repo, change: Change, record: Record) -> Iterator[tuple[str, str]]:
    """What others added to a backlog's branch between its tickets, latest first."""
    if own := {ticket.commit for ticket in record.tickets if ticket.commit}:
        commits = repo.git("rev-list", "--first-parent", f"{change.old}..{change.new}", "--").split()
        yield from ((f"{commit}^", commit) for commit in commits if commit not in own)
