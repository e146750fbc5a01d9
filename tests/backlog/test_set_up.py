"""A worktree's dependencies follow the branch, and what set-up does is no part of a ticket."""

import json
from pathlib import Path

from support import editable
from support.backlog import cheap, log, loid, run, ticket, worktrees

INSTALLED = "cmp deps.lock installed/deps.lock"
INSTALL = "mkdir -p installed && cp deps.lock installed/"
NEW_DEPENDENCY = {"deps.lock": "one\ntwo\n", "installed/deps.lock": "one\ntwo\n"}


def test_set_up_runs_again_after_a_merge_and_adds_nothing_to_the_commit(slug, driver):
    slug.write({".gitignore": "installed/\n", "deps.lock": "one\n", "NEWS": "Changes\n"})
    cheap(slug, INSTALLED, setup=f"{INSTALL} && echo $$ | tee -a NEWS stamp >stamp-$$")
    ended = run(driver, ticket("a"), ticket("b"), implement=loid(a=[NEW_DEPENDENCY], b=[{"NEWS": "Changes\nb\n"}]))
    assert ended["status"] == "verified"
    assert "r1.b.implement.2" not in driver.done
    assert slug.git("diff", "--name-only", "HEAD", "podium-r1").split() == ["NEWS", "deps.lock"]
    assert (slug.git("show", "podium-r1:NEWS"), worktrees(slug)) == ("Changes\nb", [])


def test_a_set_up_that_fails_after_a_merge_goes_back_to_the_implementer(slug, driver):
    cheap(slug, setup="! { test -e a.txt && test -e b.txt; } || { echo Versions clash; exit 1; }")
    attempts = [{"b.txt": ""}, {"b.txt": None, "c.txt": ""}]
    run(driver, ticket("a"), ticket("b"), implement=loid(a=[{"a.txt": ""}], b=attempts))
    assert "Versions clash" in driver.briefs["r1.b.implement.2"].text
    assert log(slug) == ["Add a", "Add b"]


def test_a_dependency_that_another_ticket_adds_is_installed(slug, driver, monkeypatch):
    for name, value in {"offline": "true", "audit": "false", "update_notifier": "false"}.items():
        monkeypatch.setenv(f"npm_config_{name}", value)
    slug.write({".gitignore": "node_modules\n", "package.json": json.dumps({"name": "app"})})
    slug.write({"lib/package.json": json.dumps({"name": "lib", "version": "1.0.0"})})
    editable.sh(slug.root, "npm", "install")
    cheap(slug, "! test -e a.txt || test -e node_modules/lib/package.json")

    def installs(brief):
        editable.sh(Path(brief.field("Directory")), "npm", "install", "./lib")
        return {"a.txt": ""}

    assert run(driver, ticket("a"), ticket("b"), implement=loid(a=[installs]))["status"] == "verified"
    assert "r1.b.implement.2" not in driver.done


def test_tracked_files_that_set_up_rewrites_are_put_back(slug, driver):
    slug.write({"deps.lock": "one\n", "old.txt": ""})
    cheap(slug, setup="echo two >>deps.lock; rm old.txt")
    assert run(driver, ticket("a"), implement=loid(a=[{"a.txt": ""}]))["status"] == "verified"
    assert slug.git("diff", "--name-only", "HEAD", "podium-r1") == "a.txt"
