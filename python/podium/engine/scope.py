"""What is in a squad's scope, and which of it nobody read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from podium.engine.material import Material
from podium.git import diff, snapshot, spans
from podium.git.names import is_secret_like, readable
from podium.git.repo import Repo
from podium.model.snapshot import Snapshot
from podium.model.squad import Span, Squad, Target
from podium.model.text import some
from podium.workflows.squad_actions import Portion, Sitting
from podium.workflows.squad_outcome import GENERATED, OVER_BUDGET


class Scope(NamedTuple):
    checkout: Snapshot
    span: Span | None
    """None where whole files are read."""
    paths: Sequence[str]
    material: Material

    @classmethod
    def of(cls, repo: Repo, checkout: Snapshot, target: Target, squad: Squad) -> Scope:
        paths = () if "" in target.paths else target.paths
        for span in _candidates(repo, target, squad):
            old, commit = (span.old, span.new) if span else (None, None)
            material = Material(repo, old, commit or checkout.tree, paths, squad.tokens)
            if material.sizes:
                break
        return cls(checkout, span, paths, material)

    @property
    def label(self) -> str:
        span, head, where = self.span, self.checkout.head, some(list(map(readable, self.paths)), 3)
        if not span:
            return where or "the whole project"
        is_mixed = not span.new and head and head != span.old
        more = is_mixed and head and diff.changed(self.material.repo, head, self.checkout.tree)
        return f"{f'{where} in ' if where else ''}{span.label}{' with its uncommitted work' if more else ''}"

    def inventory(self) -> dict[str, str]:
        """Every path, with the reason to give if nobody reads it. Call it once the material is shared out."""
        material = self.material
        found = dict.fromkeys(material.sizes, OVER_BUDGET) | dict.fromkeys(material.generated, GENERATED)
        found |= material.skipped
        for path in () if self.span and self.span.new else snapshot.untracked(material.repo, self.checkout):
            if diff.is_under(path, self.paths or None):
                secret = is_secret_like(path)
                found[path] = "untracked, and may hold secrets" if secret else "huge, or another repository"
        for named in () if self.span else self.paths:
            if not any(diff.is_under(path, [named]) for path in found):
                found[named] = "git ignores it, or it is empty"
        return found


def _candidates(repo: Repo, target: Target, squad: Squad) -> Iterator[Span | None]:
    """What to try in turn, until there is something to read."""
    if target.span or target.paths:
        yield target.span
        return
    for extent in (*squad.scope, *(["project"] if target.goal or "change" not in squad.scope else [])):
        if extent == "release":
            yield from filter(None, [spans.release_span(repo)])
        else:
            yield spans.branch_span(repo) if extent == "change" else None


def unread(sitting: Sitting, inventory: Mapping[str, str]) -> dict[str, list[str]]:
    """The paths that no specialist has reported on, by the reason."""
    read, given = (_whole(portions.values()) for portions in (sitting.read, sitting.reading.portions))
    found = defaultdict(list)
    for name, reason in inventory.items():
        if (path := readable(name)) not in read:
            found["its specialist failed" if path in given else reason].append(path)
    return found


def _whole(portions: Iterable[Sequence[Portion]]) -> set[str]:
    """The files of which these hold every piece."""
    pieces = {piece for several in portions for portion in several for piece in portion.pieces}
    return {path for path, _, total in pieces if all((path, n, total) in pieces for n in range(1, total + 1))}
