"""The engine's work on a run's branch and worktrees. Each effect can be cut short at any point and done again."""

import shutil
from dataclasses import replace as changed
from pathlib import Path

from msgspec.structs import replace

from podium.engine import worktrees
from podium.engine.effects import gate_of, keep, perform
from podium.git import branch, diff, linked, snapshot
from podium.git.names import readable
from podium.git.repo import Repo
from podium.model.run import Run
from podium.model.text import some
from podium.workflows import worktree_actions as a
from podium.workflows.actions import Site

LOCAL_INSTRUCTIONS = ("CLAUDE.local.md", ".claude/settings.local.json")


@perform.register
def _create_branch(effect: a.CreateBranch, repo: Repo, run: Run) -> str:
    return branch.create(repo, f"podium-{run.id}", effect.start)


@perform.register
def _cut(effect: a.CutWorktree, repo: Repo, run: Run) -> a.Worktree:
    worktree = linked.cut(repo, worktrees.folder_of(run) / effect.name, branch.tip(repo, effect.branch))
    for name in LOCAL_INSTRUCTIONS:
        if (repo.root / name).is_file() and not (worktree.root / name).exists():
            (worktree.root / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(repo.root / name, worktree.root / name)
    return a.Worktree(str(worktree.root), snapshot.take(worktree))


@perform.register
def _catch_up(effect: a.CatchUp, repo: Repo, run: Run) -> Site:
    site, tip = effect.site, branch.tip(repo, effect.branch)
    if tip == site.base.head:
        return site
    assert site.base.head
    worktree = Repo(Path(site.directory), repo.common)
    ours = branch.with_change(repo, site.base.head, site.base.tree, site.last.tree)
    merged, conflicts = branch.merge(worktree, tip, site.base.head, ours)
    linked.rewrite(worktree, ours, merged, tip)
    last = gate_of(site, repo, run).snapshot(changed(site.last, tree=branch.as_snapshot(repo, merged)))
    keep(repo, last, effect)
    base = changed(last, tree=branch.as_snapshot(repo, tip))
    return replace(site, base=base, last=last, conflicts=tuple(map(readable, conflicts)))


@perform.register
def _land(effect: a.Land, repo: Repo, run: Run) -> a.Landing:
    site, worktree = effect.site, Repo(Path(effect.site.directory), repo.common)
    assert site.base.head
    changes = diff.changed(repo, site.base.tree, site.last.tree)
    # A snapshot holds such a file raw: a large file outside LFS, or a secret that should have been encrypted.
    if raw := linked.filtered(worktree, [change.path for change in changes if change.status != "deleted"]):
        return a.Landing(
            None, f"It is verified, but changes files that need a git filter ({some(raw)}). Commit it yourself."
        )
    if inner := [change.path for change in changes if (worktree.root / change.path / ".git").exists()]:
        return a.Landing(
            None, f"It is verified, but moves a submodule ({some(inner)}). Push that, then commit it yourself."
        )
    if not changes:
        return a.Landing(None)
    tree = branch.with_change(repo, site.base.head, site.base.tree, site.last.tree)
    commit = branch.commit(repo, tree, site.base.head, effect.message, effect.at)
    gate_of(site, repo, run).promote(site.last)
    branch.move(repo, effect.branch, commit, site.base.head)
    linked.rest_on(worktree, commit)
    return a.Landing(commit)


@perform.register
def _remove(effect: a.RemoveWorktree, repo: Repo, run: Run) -> list[str]:
    return worktrees.remove_if_saved(repo, run, Path(effect.directory))
