"""`kill -9` at a git call, then `resume`, gives the same branch. With KILL_EVERYWHERE=1, every call is tried."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from podium.demo import sample
from podium.model.places import PLUGIN_ROOT
from support.backlog import cheap, log, play, play_to, start, ticket, worktrees

# A kill at a line of the log: each call has one before it and one after it.
WRAPPER = """#!/bin/sh
mark() {{
    echo "$1" >>"$CALLS"
    [ "$(wc -l <"$CALLS")" -ne "$KILL_AT" ] || {{ kill -9 $PPID; exit 1; }}
}}
mark "before $9 ${{10}}"
{git} "$@"
code=$?
mark "after $9 ${{10}}"
exit $code
"""


class Scene:
    """One command, which can be run again and again from the same state."""

    def __init__(self, project, driver, folder, arguments, stdin=""):
        self.project, self.driver, self.arguments, self.stdin = project, driver, arguments, stdin
        self.folder, self.live = folder, [project.root, driver.directory.parent / "home/.local/share/podium/worktrees"]
        self.live[1].mkdir(exist_ok=True)
        for path in self.live:
            shutil.copytree(path, folder / path.name, symlinks=True)
        (folder / "git").write_text(WRAPPER.format(git=shutil.which("git")))
        (folder / "git").chmod(0o755)
        self.calls = self.run(kill_at=0)
        self.expected = self.finish()

    def run(self, kill_at):
        for path in self.live:
            shutil.rmtree(path)
            shutil.copytree(self.folder / path.name, path, symlinks=True)
        calls = self.folder / "calls"
        calls.write_text("")
        env = os.environ | {"CALLS": str(calls), "KILL_AT": str(kill_at), "PYTHONPATH": str(PLUGIN_ROOT / "python")}
        env["PATH"] = f"{self.folder}{os.pathsep}{env['PATH']}"
        command = [sys.executable, "-m", "podium", *self.arguments]
        done = subprocess.run(command, cwd=self.project.root, env=env, input=self.stdin, text=True, capture_output=True)
        assert done.returncode == (-9 if kill_at else 0), done.stderr
        return calls.read_text().splitlines()

    def kill(self, call):
        self.run(self.calls.index(call) + 1)

    def finish(self):
        if "no run" in self.driver.podium("resume").output:
            self.driver.json(*self.arguments)
        assert play(self.driver)["status"] == "verified"
        assert worktrees(self.project) == []
        assert list(self.live[1].iterdir()) == []
        assert self.project.git("status", "--porcelain") == ""
        assert self.project.git("for-each-ref", "--format=%(refname:short)", "refs/heads") == "main\npodium-r1"
        return log(self.project, format="%s %T %an")

    def sweep(self, *sample):
        everywhere = range(1, len(self.calls) + 1)
        for number in everywhere if "KILL_EVERYWHERE" in os.environ else [self.calls.index(c) + 1 for c in sample]:
            print(number, self.run(number)[-1], flush=True)
            assert self.finish() == self.expected


@pytest.fixture
def scene(slug, driver, tmp_path):
    cheap(slug)
    return lambda *arguments, stdin="": Scene(slug, driver, tmp_path / "scene", arguments, stdin)


@pytest.fixture
def starting(scene, tmp_path):
    """It makes the branch and cuts a worktree."""
    (tmp_path / "tickets.json").write_text(json.dumps({"tickets": [ticket("a")]}))
    return scene("start", "backlog", "--", str(tmp_path / "tickets.json"))


@pytest.fixture
def catching_up(scene, driver):
    start(driver, ticket("a"), ticket("b"))
    play_to(driver, "r1.b.review.1")
    return scene("report", "r1.b.review.1", stdin=json.dumps(sample.APPROVAL))


@pytest.fixture
def landing(scene, driver):
    """It checks the merged tree, moves the branch and removes the worktree."""
    start(driver, ticket("a"), ticket("b"))
    return scene(*shlex.split(play_to(driver, "r1.b.check-merged.1")["input"]["command"])[1:])


def test_a_kill_while_a_worktree_is_cut(starting, slug):
    starting.sweep("after worktree add")

    starting.kill("after worktree add")
    record = slug.repo.common / "worktrees/a"
    for name, text in {"locked": "initializing", "commondir": "", "index.lock": ""}.items():
        (record / name).write_text(text)
    (record / "HEAD").unlink()
    (worktrees_folder,) = starting.live[1].iterdir()
    (worktrees_folder / "a/slug.py").write_text("def slu")
    assert starting.finish() == starting.expected


def test_a_kill_while_a_change_is_merged_with_the_branch(catching_up, slug):
    catching_up.sweep("after read-tree --reset")

    catching_up.kill("after read-tree --reset")
    for name in ("index.lock", "HEAD.lock"):
        (slug.repo.common / "worktrees/b" / name).touch()
    (worktrees(slug)[0] / "a.py").write_text("NAM")
    assert catching_up.finish() == catching_up.expected


def test_a_kill_while_a_ticket_lands(landing, slug):
    landing.sweep("after update-ref --no-deref")

    landing.kill("before update-ref --no-deref")
    (slug.repo.common / "refs/heads/podium-r1.lock").touch()
    assert landing.finish() == landing.expected

    landing.kill("after for-each-ref --count=1")
    (worktree,) = worktrees(slug)
    (worktree.rename(worktree.with_name(".b.gone")) / "slug.py").unlink()
    assert landing.finish() == landing.expected
