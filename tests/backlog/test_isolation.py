"""A single build in a worktree: on request, or because the checkout has a build already."""

import os
import shlex

import pytest

from podium.demo import sample
from support.backlog import OBSERVED, belongings, cheap, dirty, log, module, worktrees
from support.driver import HONEST, edit


def test_isolate_leaves_a_branch_and_the_checkout_as_it_was(slug, driver):
    dirty(slug)
    before = belongings(slug)
    assert "Your uncommitted changes are not part of it." in driver.start("--isolate")["say"]
    ended = driver.play(implement=edit(HONEST, sample.DONE | {"commit": "Drop punctuation from slugs"}))
    assert ended["status"] == "verified"
    assert "git merge podium-r1" in ended["say"]
    assert log(slug) == ["Drop punctuation from slugs"]
    assert slug.git("diff", "--name-only", "main", "podium-r1").split() == sorted(HONEST)
    assert worktrees(slug) == []
    (slug.root / ".claude/team-orchestration.local.md").unlink()
    assert belongings(slug) == before


def test_an_isolated_build_that_fails_keeps_and_names_its_worktree(slug, driver):
    cheap(slug, max_iterations=1)
    ended = driver.run("--isolate", implement=edit({"a.txt": "BROKEN"}))
    (worktree,) = worktrees(slug)
    assert ended["status"] == "failed"
    assert f"The work is in {shlex.quote(str(worktree))}" in ended["say"]
    assert (worktree / "a.txt").read_text() == "BROKEN"
    assert log(slug) == []


def test_isolate_needs_a_commit_to_start_from(slug, driver):
    slug.git("switch", "--orphan", "new")
    refused = driver.podium("start", "team-orchestrate", "--isolate", "--", sample.TASK)
    assert refused.exit_code == 2
    assert "Commit first" in refused.output


@pytest.mark.parametrize("pids", [(os.getpid(), os.getppid()), ("", "")], ids=["two clients", "no client"])
def test_a_second_build_is_isolated_by_itself_and_both_finish(slug, driver, monkeypatch, pids):
    def as_client(number):
        monkeypatch.setenv("CLAUDE_PID", str(pids[number]))
        monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", f"session-{number}")

    cheap(slug)
    as_client(0)
    driver.start()
    as_client(1)
    assert "Another session is running r1 in this checkout, so this run gets a worktree." in driver.start()["say"]
    for _ in range(10):
        for number, id in enumerate(("a", "b")):
            as_client(number)
            for step in driver.json("next", f"r{number + 1}")["dispatch"]:
                driver.do(step, implement=edit(module(id)), verify=OBSERVED)

    assert [driver.json("next", id)["status"] for id in ("r1", "r2")] == ["verified"] * 2
    assert slug.git("ls-files", "--others", "--exclude-standard").split() == sorted(module("a"))
    assert slug.git("diff", "--name-only", "main", "podium-r2").split() == sorted(module("b"))
