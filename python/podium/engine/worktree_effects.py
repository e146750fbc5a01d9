"""The engine's work on a run's branch and worktrees. Each effect can be cut short at any point and done again."""

from pathlib import Path

from msgspec.structs import replace

from podium.engine import removal, worktrees
from podium.engine.effects import MARKER, gate_of, keep, perform
from podium.gates import made
from podium.gates.gate import Gate
from podium.git import aside, branch, diff, linked, snapshot
from podium.git.names import readable
from podium.git.repo import Repo
from podium.model.run import Run
from podium.model.text import some
from podium.workflows import worktree_actions as a
from podium.workflows.actions import Conflict, ConflictKind, Site


@perform.register
def _create_branch(effect: a.CreateBranch, repo: Repo, run: Run) -> str:
    repo.update_ref(_left_at(run), effect.start)
    return branch.create(repo, f"podium-{run.id}", effect.start)


@perform.register
def _cut(effect: a.CutWorktree, repo: Repo, run: Run) -> a.Worktree:
    worktree = linked.cut(repo, worktrees.folder_of(run) / effect.name, _tip(repo, run, effect.branch))
    return a.Worktree(str(worktree.root), snapshot.take(worktree))


@perform.register
def _catch_up(effect: a.CatchUp, repo: Repo, run: Run) -> Site:
    site, tip = effect.site, _tip(repo, run, effect.branch)
    if tip == site.base.head:
        return site
    assert site.base.head
    worktree = Repo(Path(site.directory), repo.common)
    ours = branch.with_change(repo, site.base.head, site.base.tree, site.last.tree)
    merged, conflicts = branch.merge(worktree, tip, site.base.head, ours, f"podium/{run.id}/{worktree.root.name}")
    linked.rewrite(worktree, ours, merged, tip)
    last = gate_of(site, repo, run.id, run.spec.settings).snapshot(
        replace(site.last, tree=branch.as_snapshot(repo, merged))
    )
    keep(repo, last, effect)
    base = replace(last, tree=branch.as_snapshot(repo, tip), aside=site.base.aside)
    texts = diff.read(repo, merged, list(conflicts))
    found = [
        Conflict(
            readable(path),
            _kind(sides, texts.get(path, "")),
            sides.ours,
            tuple(map(readable, branch.subjects(repo, site.base.head, tip, path))),
        )
        for path, sides in conflicts.items()
    ]
    return replace(site, base=base, last=last, conflicts=tuple(found))


def _kind(sides: branch.Sides, text: str) -> ConflictKind:
    if not sides.ours:
        return "gone here"
    if not sides.landed:
        return "gone there"
    return "marked" if MARKER.search(text) else "unmarked"


@perform.register
def _land(effect: a.Land, repo: Repo, run: Run) -> a.Landing:
    site, gate = effect.site, gate_of(effect.site, repo, run.id, run.spec.settings)
    assert site.base.head
    changes = diff.changed(repo, site.base.tree, site.last.tree)
    obstacle = _unfit(gate, repo, [change.path for change in changes if change.status != "deleted"]) or _lack(
        repo, site
    )
    if obstacle or not changes:
        return a.Landing(None, obstacle)
    tree = branch.with_change(repo, site.base.head, site.base.tree, site.last.tree)
    commit = branch.commit(repo, tree, site.base.head, effect.message, effect.at)
    tip = _tip(repo, run, effect.branch)
    if tip == site.base.head:
        gate.baseline.promote(site.last)
        branch.move(repo, effect.branch, commit, tip)
    elif not branch.contains(repo, tip, commit):
        return a.Landing(None, overtaken=True)
    repo.update_ref(_left_at(run), commit)
    linked.rest_on(gate.repo, commit)
    return a.Landing(commit)


def _unfit(gate: Gate, project: Repo, paths: list[str]) -> str | None:
    """Why Podium must not be the one to commit these files."""
    # A snapshot holds such a file raw: a large file outside LFS, or a secret that should have been encrypted.
    if raw := linked.filtered(gate.repo, paths):
        return f"It changes files that need a git filter ({some(raw)}). Commit it yourself."
    if inner := [path for path in paths if (gate.repo.root / path / ".git").exists()]:
        return f"It moves a submodule ({some(inner)}). Push that, then commit it yourself."
    assert gate.base
    touched = made.private(gate.store, paths)
    if leaked := [path for path in touched if not project.git("ls-tree", gate.base.tree, "--", f":(literal){path}")]:
        return f"It would commit files that you keep out of git ({some(leaked)}). Commit the rest yourself."
    return None


def _lack(repo: Repo, site: Site) -> str | None:
    """Why the commit would not be what was checked. What set-up left aside is in every worktree, and so no lack."""
    before, now = (aside.load(repo, taken.aside) for taken in (site.base, site.last))
    if paths := sorted(readable(path) for path, _ in now.items() - before.items()):
        return (
            f"Its checks saw files that may be secret, are huge or are in another repository ({some(paths)}). "
            "Commit it yourself, with those that belong."
        )
    return None


def _left_at(run: Run) -> str:
    """The ref that says where the run last left its branch."""
    return f"refs/podium/{run.id}/tip"


def _tip(repo: Repo, run: Run, name: str) -> str:
    return branch.tip(repo, name, repo.git("rev-parse", "--verify", _left_at(run)).strip())


@perform.register
def _remove(effect: a.RemoveWorktree, repo: Repo, run: Run) -> list[str]:
    return removal.remove_if_saved(repo, run.id, Path(effect.directory))
