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
_MOST_CASES = 200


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
    cases = gate_of(effect.site, repo, run.id, run.spec.settings).cases(effect.assessment)
    trials = {}
    for name, named in cases_named(cases, effect.names).items():
        # A test is frozen with all its cases, so it is tried and judged with all of them.
        functions = {case.function for case in named}
        fitting = [case for case in cases if case.function in functions]
        if outcome := outcome_of(fitting):
            failing = [case for case in fitting if case.outcome == "failed"]
            first, ids = (failing or fitting)[0], tuple(case.id for case in failing[:_MOST_CASES])
            trials[name] = a.Trial(first.function, first.path, outcome, first.message[:_LONGEST_MESSAGE], ids)
    return trials


@perform.register
def _weigh(effect: a.Weigh, repo: Repo, run: Run) -> object:
    trials = {attack.id: (attack.trial, attack.tree) for attack in effect.attacks if attack.trial}
    names = [name for trial, _ in trials.values() for name in (trial.test, *trial.failing)]
    outcomes = gate_of(effect.site, repo, run.id, run.spec.settings).outcomes(effect.assessment, names)

    def standing(trial: a.Trial, tree: str) -> a.Standing:
        if diff.touches(repo, tree, effect.site.last.tree, [f":(literal){trial.path}"]):
            return "altered"
        return "fixed" if all(outcomes[name] == "passed" for name in (trial.test, *trial.failing)) else "open"

    return {id: standing(trial, tree) for id, (trial, tree) in trials.items()}


@perform.register
def _put_back(effect: a.PutBack, repo: Repo, run: Run) -> object:
    checkout, now = Repo(Path(effect.site.directory), repo.common), effect.site.last
    keep(repo, now, effect)
    for path in _added(repo, effect.to, now):
        if readable(path) in effect.paths:
            _remove(checkout.root, checkout.root / path)
    linked.restore(checkout, effect.to.tree, now.tree, effect.paths, inert_env(checkout.root))
    return [path for path in map(readable, snapshot.untracked(repo, effect.to)) if path in effect.paths]


def _remove(root: Path, path: Path) -> None:
    """With its bytecode, and the folders that this leaves empty."""
    cache = path.parent / "__pycache__"
    for file in (path, *(one for one in cache.glob("*.pyc") if one.name.startswith(f"{path.stem}."))):
        file.unlink(missing_ok=True)
    for folder in (cache, *path.parents[: len(path.relative_to(root).parts) - 1]):
        with suppress(OSError):
            folder.rmdir()


@perform.register
def _prune(effect: a.Prune, repo: Repo, run: Run) -> object:
    root = Path(effect.site.directory)
    keep(repo, effect.site.last, effect)
    texts = diff.read(repo, effect.site.last.tree, effect.tests)
    pruned = {path: _only(path, text, effect.tests[path]) for path, text in texts.items()}
    for path, text in pruned.items():
        if text != texts[path]:
            (root / path).write_bytes(text.encode())
    words = set(re.findall(r"[\w-]+", "\n".join(pruned.values())))
    staying = [path for path in effect.files if path in pruned or _is_helper(repo, effect, path, words)]
    for path in set(effect.files).difference(staying):
        _remove(root, root / path)
    return staying


def _is_helper(repo: Repo, effect: a.Prune, path: str, words: Collection[str]) -> bool:
    """Whether it is data or a module with no tests, which a test that stays names."""
    if Path(path).stem not in words:
        return False
    text = diff.read(repo, effect.site.last.tree, [path]).get(path, "")
    return not any(function.is_test for function in outline(path, text))


@perform.register
def _freeze(effect: a.Freeze, repo: Repo, run: Run) -> bool:
    listing = "".join(f"{Path(effect.site.directory, path)}\n" for path in effect.paths)
    (repo.run_folder(run.id) / FROZEN_FILE).write_text(listing, encoding="utf-8")
    return True


def _only(path: str, text: str, wanted: Collection[str]) -> str:
    """The file with no tests but those. It is left whole unless each of them can be found in it."""
    tests = [function for function in outline(path, text) if function.is_test]
    if not set(wanted) <= {test.id for test in tests}:
        return text
    for test in reversed(tests):
        if test.id not in wanted:
            before, after = text[: test.span[0]], re.sub(r"\A;?\s*\n", "", text[test.span[1] :])
            text = before.rstrip(" \t") + after if after.strip() else f"{before.rstrip()}\n"
    return text
