"""The engine's work for an arena. It removes and restores files only after a snapshot has kept them."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from podium.engine.effects import gate_of, keep, perform
from podium.gates.names import cases_named, outcome_of
from podium.gates.weakenings.outline import outline
from podium.git import diff, linked, snapshot, spans
from podium.git.names import readable
from podium.git.repo import Repo
from podium.git.survey import inert_env
from podium.model.places import FROZEN_FILE
from podium.model.run import Run
from podium.model.snapshot import Snapshot
from podium.workflows import arena_actions as a

_LONGEST_MESSAGE = 2_000


@perform.register
def _find_fork(effect: a.FindFork, repo: Repo, run: Run) -> str:
    span = spans.branch_span(repo)
    return span.old if span else ""


@perform.register
def _list_added(effect: a.ListAdded, repo: Repo, run: Run) -> object:
    return list(map(readable, _added(repo, effect.since, effect.site.last)))


def _added(repo: Repo, old: Snapshot, new: Snapshot) -> list[str]:
    """A file that was untracked enters the tree when it is edited, and is not new for that."""
    added = {change.path for change in diff.changed(repo, old.tree, new.tree) if change.status in ("added", "renamed")}
    return sorted(added.difference(snapshot.untracked(repo, old)))


@perform.register
def _try(effect: a.Try, repo: Repo, run: Run) -> object:
    cases = gate_of(effect.site, repo, run).cases(effect.assessment)
    trials = {}
    for name, fitting in cases_named(cases, effect.names).items():
        if outcome := outcome_of(fitting):
            worst = next((case for case in fitting if case.outcome == "failed"), fitting[0])
            trials[name] = a.Trial(worst.function, worst.path, outcome, worst.message[:_LONGEST_MESSAGE])
    return trials


@perform.register
def _weigh(effect: a.Weigh, repo: Repo, run: Run) -> object:
    trials = {attack.id: (attack.trial, attack.tree) for attack in effect.attacks if attack.trial}
    outcomes = gate_of(effect.site, repo, run).outcomes(effect.assessment, [t.test for t, _ in trials.values()])
    return {
        id: "altered"
        if diff.touches(repo, tree, effect.site.last.tree, [f":(literal){trial.path}"])
        else "fixed"
        if outcomes[trial.test] == "passed"
        else "open"
        for id, (trial, tree) in trials.items()
    }


@perform.register
def _put_back(effect: a.PutBack, repo: Repo, run: Run) -> bool:
    checkout, now = Repo(Path(effect.site.directory), repo.common), effect.site.last
    keep(repo, now, effect)
    for path in _added(repo, effect.to, now):
        if readable(path) in effect.paths:
            _remove(checkout.root, checkout.root / path)
    linked.restore(checkout, effect.to.tree, now.tree, effect.paths, inert_env(checkout.root))
    return True


def _remove(root: Path, path: Path) -> None:
    """With its bytecode, and the folders that this leaves empty."""
    cache = path.parent / "__pycache__"
    for file in (path, *(one for one in cache.glob("*.pyc") if one.name.startswith(f"{path.stem}."))):
        file.unlink(missing_ok=True)
    for folder in (cache, *path.parents[: len(path.relative_to(root).parts) - 1]):
        with suppress(OSError):
            folder.rmdir()


@perform.register
def _freeze(effect: a.Freeze, repo: Repo, run: Run) -> bool:
    root = Path(effect.site.directory)
    for path, text in diff.read(repo, effect.site.last.tree, effect.tests).items():
        if (pruned := _only(path, text, effect.tests[path])) != text:
            (root / path).write_bytes(pruned.encode())
    with (repo.run_folder(run.id) / FROZEN_FILE).open("a", encoding="utf-8") as listing:
        listing.writelines(f"{root / path}\n" for path in effect.tests)
    return True


def _only(path: str, text: str, wanted: Collection[str]) -> str:
    """The file with no tests but those. It is left whole unless each of them can be found in it."""
    tests = [function for function in outline(path, text) if function.is_test]
    names = {test.rpartition("::")[2] for test in wanted}
    if not names <= {test.name for test in tests}:
        return text
    for test in reversed(tests):
        if test.name not in names:
            before, after = text[: test.span[0]], re.sub(r"\A;?\s*\n", "", text[test.span[1] :])
            text = before.rstrip(" \t") + after if after.strip() else f"{before.rstrip()}\n"
    return text
