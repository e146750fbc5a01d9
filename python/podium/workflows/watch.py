"""Follow a directory through a run, and tell the implementer's edits from everyone else's."""

import math
from collections.abc import Collection

from msgspec.structs import replace

from podium.model.checks import Assessment, Problem
from podium.model.text import line, some
from podium.workflows.actions import Hold, Observation, Observe, RunChecks, Site
from podium.workflows.flow import Flow

NO_CHANGE = Problem("nothing was changed", "The tree is as it was at the start. If no change is needed, say `blocked`.")


class Watch:
    def __init__(self, flow: Flow, site: Site, check_seconds: float) -> None:
        self.flow, self.site, self.check_seconds = flow, site, check_seconds
        self.seen = Observation(site.last, (), (), None)
        self.heard = 0
        """How many notes the user had added by the latest look."""
        self.foreign: list[tuple[str, str]] = []
        """The trees before and after each edit that was not the implementer's."""
        unproven = flow.spec.earlier and flow.spec.earlier.unproven
        self._ours = set(unproven.paths if unproven and not site.isolated else ())
        self._newly_ours: set[str] = set()
        self._theirs: set[str] = set()
        self.undone: set[str] = set()

    @property
    def ours(self) -> list[str]:
        """The change: paths that the implementer touched, that nobody has undone, and that differ from the base.

        In a worktree it is all that differs, since all of that is committed.
        """
        standing = self._ours - self.undone
        return [path for path in self.seen.changed if self.site.isolated or path in standing]

    @property
    def theirs(self) -> list[str]:
        return [path for path in self.seen.changed if path in self._theirs]

    def observing(self, label: str, iteration: int, *, adopt: bool = False) -> Observe:
        id = self.flow.id(label, iteration)
        return Observe(id=id, site=self.site, adopt=adopt or self.site.isolated, wary=not adopt)

    def look(self, label: str, iteration: int, *, adopt: bool = False) -> Observation:
        """Take a snapshot. With `adopt`, whatever is different since the last one is the implementer's work.

        In a worktree every look takes in new files, since the checks see them and so the commit needs them.
        """
        observe = self.observing(label, iteration, adopt=adopt)
        seen = self.flow.do(observe)
        was, now = self.site.last.branch, seen.snapshot.branch
        if was != now:
            reason = f"The checkout moved from {_branch(was)} to {_branch(now)}. Switch back, or stay to go on there."
            self.flow.do(Hold(id=f"{observe.id}-hold", reason=reason))
            observe = replace(observe, id=f"{observe.id}-again")
            seen = self.flow.do(observe)
        self._newly_ours = set(seen.touched) - self._ours
        (self._ours if adopt else self._theirs).update(seen.touched)
        self.undone = self.undone.difference(seen.touched).union(seen.restored)
        if not (adopt or self.site.isolated) and seen.snapshot.tree != self.site.last.tree:
            self.foreign.append((self.site.last.tree, seen.snapshot.tree))
        self.seen, self.site = seen, replace(self.site, last=seen.snapshot)
        self.heard = self.flow.run.results[observe.id].heard
        return seen

    def disown(self, paths: Collection[str]) -> None:
        """These edits were taken for an agent's, and the user says that they are theirs."""
        self._theirs.update(paths)
        self._ours -= set(paths) & self._newly_ours

    def assess(self, name: str, iteration: int) -> Assessment:
        """The receipt for the tree as it is now. The checks run only if none fits."""
        tries = 0
        while self.ours and self.seen.assessment is None:
            label = name + (f"-{tries + 1}" if tries else "")
            if tries >= 2:
                reason = f"Files keep changing while the checks run ({some(self.seen.touched)}). Stop what writes them."
                self.flow.do(Hold(id=self.flow.id(f"{label}-hold", iteration), reason=reason))
            found = self.flow.do(
                RunChecks(
                    id=self.flow.id(label, iteration),
                    title="Check the change",
                    site=self.site,
                    ticket=self.flow.ticket,
                    expected_seconds=math.inf if self.site.final else self.check_seconds,
                )
            )
            known = len(self.foreign)
            self.look(f"after-{label}", iteration)
            if found.rewritten:
                # A formatter's edits belong with the change.
                del self.foreign[known:]
            if found.verdict == "failed" and not found.receipt:
                # Set-up failed, so the checks did not run.
                return found
            tries += 1
        if self.ours and self.seen.assessment:
            return self.seen.assessment
        # The change was undone since it was last seen.
        return Assessment("failed", self.site.last.tree, "", problems=(NO_CHANGE,))

    def assess_finally(self, iteration: int) -> Assessment:
        """The same, with the checks that are kept for the end."""
        self.site = replace(self.site, final=True)
        self.look("before-final", iteration)
        return self.assess("final", iteration)


def _branch(name: str | None) -> str:
    return f"branch {line(name)}" if name else "a detached HEAD"
