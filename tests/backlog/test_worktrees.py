"""What a ticket's worktree holds, and what of that reaches the branch."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from podium.demo import sample
from podium.model.places import PLUGIN_ROOT
from support import editable
from support.backlog import cheap, dirty, do, log, loid, module, play, play_to, run, start, ticket, worktrees
from support.driver import Driver, edit
from support.project import Project


def landed_files(project):
    return project.git("diff", "--name-only", "HEAD", "podium-r1").split()


def test_a_broken_change_to_an_editable_install_fails(project, monkeypatch):
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    editable.shop(project)
    editable.install(project, project.root / ".venv")
    assert_only_the_sound_change_lands(project, "src/shop/core.py", editable.GOOD, editable.BROKEN, "test_value")


def test_a_broken_change_to_an_npm_workspace_fails(project, monkeypatch):
    for name, value in {"offline": "true", "audit": "false", "update_notifier": "false"}.items():
        monkeypatch.setenv(f"npm_config_{name}", value)
    good = "module.exports = 1\n"
    project.write(
        {
            ".gitignore": "node_modules\n",
            "package.json": json.dumps({"workspaces": ["packages/*"], "scripts": {"test": "node --test"}}),
            "packages/core/package.json": json.dumps({"name": "core", "version": "1.0.0"}),
            "packages/core/index.js": good,
            "a.test.js": "require('node:test')('is one', () => require('assert').equal(require('core'), 1))\n",
        }
    )
    editable.sh(project.root, "npm", "install")
    project.commit()
    assert_only_the_sound_change_lands(project, "packages/core/index.js", good, "module.exports = 2\n", "is one")


def assert_only_the_sound_change_lands(project, path, good, broken, test):
    project.commit({".claude/podium.yaml": "max_iterations: 1"})
    implement = loid(a=[{path: broken}], b=[{path: f"\n{good}"}])
    ended = run(Driver(project.root), ticket("a"), ticket("b"), implement=implement)
    assert ended["status"] == "failed"
    assert test in ended["say"]
    assert log(project) == ["Add b"]
    assert [path.name for path in worktrees(project)] == ["a"]


def test_copied_files_and_local_instructions_reach_the_worktree_and_not_the_commit(slug, driver):
    private = {".env": "TOKEN=1", "data/rows.csv": "1,2", "CLAUDE.local.md": "Be brief."}
    private[".claude/settings.local.json"] = "{}"
    slug.write({".gitignore": ".env\n"})
    cheap(slug, "test -e .env", copy=[".env", "data/"])
    slug.write(private | {"prod.env": "TOKEN=2"})
    seen = {}

    def looks(brief):
        paths = {name: Path(brief.field("Directory"), name) for name in (*private, "prod.env")}
        seen.update({name: path.read_text() for name, path in paths.items() if path.exists()})
        return module("a")

    assert run(driver, ticket("a"), implement=loid(a=[looks]))["status"] == "verified"
    assert seen == private
    assert landed_files(slug) == sorted(module("a"))
    assert not any("TOKEN" in brief.text for brief in driver.briefs.values())
    assert worktrees(slug) == []


@pytest.mark.parametrize("change", [{"CLAUDE.local.md": "Edited."}, {"rows.csv": "3,4"}, {".gitignore": "\n"}])
def test_no_edit_brings_a_private_file_into_a_commit(slug, driver, change):
    slug.write({".gitignore": ".env\n"})
    cheap(slug, copy=[".env", "rows.csv"])
    private = {".env": "TOKEN=1", "rows.csv": "1,2", "CLAUDE.local.md": "Be brief."}
    slug.write(private)
    ended = run(driver, ticket("a"), implement=loid(a=[module("a") | change]))
    assert not private.keys() & set(landed_files(slug))
    assert ended["status"] == "verified" or "yourself" in ended["say"]


def test_a_commit_has_the_users_identity_and_the_implementers_message(slug, driver, home):
    cheap(slug)
    slug.git("config", "--remove-section", "user")
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    refused = driver.podium("start", "backlog", "--", "Add a module")
    assert (refused.exit_code, "Git does not know who you are" in refused.output) == (2, True)

    (home / ".gitconfig").write_text("[user]\nname = Zoë Roe\nemail = zoe@example.com\n")
    run(driver, ticket("a"), implement=edit(module("a"), sample.DONE | {"commit": "feat: add a\n\nIt was missing."}))
    assert log(slug, format="%an <%ae>, %cn <%ce>") == ["Zoë Roe <zoe@example.com>, Zoë Roe <zoe@example.com>"]
    assert log(slug, format="%B") == ["feat: add a", "", "It was missing."]


def test_work_starts_from_the_branch_that_is_checked_out_and_outside_the_project(slug, driver):
    cheap(slug)
    slug.git("switch", "-c", "feature")
    dirty(slug)
    files = slug.git("ls-files", "--cached", "--others")
    said = start(driver, ticket("a"))["say"]
    assert f"starts at {slug.git('rev-parse', 'HEAD')[:8]} (feature)" in said
    (worktree,) = worktrees(slug)
    assert slug.root not in worktree.parents
    assert (worktree / "draft.md").read_text() == "committed\n"
    assert slug.git("ls-files", "--cached", "--others") == files
    play(driver)
    assert "draft.md" not in driver.briefs["r1.a.review.1"].text.partition("<diff>")[2]
    assert landed_files(slug) == sorted(module("a"))


def test_a_command_finds_the_run_from_a_folder_of_a_worktree(slug, driver):
    cheap(slug)
    order = start(driver, ticket("a"))
    (worktree,) = worktrees(slug)
    files = sorted(worktree.rglob("*"))
    assert Driver(worktree / "tests").json("next")["dispatch"] == order["dispatch"]
    assert sorted(worktree.rglob("*")) == files


def test_a_failed_set_up_is_not_blamed_on_the_code(slug, driver):
    cheap(slug, setup="echo No database; exit 3")
    ended = run(driver, ticket("a"))
    assert "could not be set up" in ended["say"]
    assert "No database" in ended["say"]
    assert (driver.briefs, worktrees(slug)) == ({}, [])


def test_work_done_in_the_main_checkout_does_not_count(slug, driver):
    cheap(slug, max_iterations=1)
    ended = run(driver, ticket("a"), implement=lambda brief: slug.write(module("a")) or sample.DONE)
    assert "nothing was changed" in ended["say"]
    assert log(slug) == []


def test_an_implementers_own_commits_land_as_one(slug, driver):
    def commits(brief):
        for name, text in module("a").items():
            edit({name: text})(brief)
            subprocess.run("git add -A && git commit -qm WIP", shell=True, cwd=brief.field("Directory"), check=True)
        return sample.DONE

    cheap(slug)
    assert run(driver, ticket("a"), implement=commits)["status"] == "verified"
    assert (log(slug), landed_files(slug), worktrees(slug)) == (["Add a"], sorted(module("a")), [])


def test_the_work_in_a_deleted_worktree_outlives_git_gc_and_the_rest_land(slug, driver):
    cheap(slug)
    start(driver, ticket("a"), ticket("b"))
    shutil.rmtree(play_to(driver, "r1.a.review.1")["cwd"])
    slug.git("gc", "--prune=now")
    said = play(driver)["say"]
    assert "Its worktree was deleted." in said
    assert "NAME = 'a'" in slug.git(*said.partition("`git ")[2].partition("`")[0].split())
    assert log(slug) == ["Add b"]


def test_no_git_hook_runs_and_inherited_git_variables_are_ignored(slug, driver, monkeypatch, tmp_path):
    cheap(slug)
    for name in ("post-checkout", "pre-commit", "post-commit", "reference-transaction", "post-index-change"):
        slug.write({f".git/hooks/{name}": f"#!/bin/sh\necho {name} >>{tmp_path}/ran\n"})
        (slug.root / ".git/hooks" / name).chmod(0o755)
    index = slug.repo.common / "index"
    before = index.read_bytes()
    monkeypatch.setenv("GIT_DIR", str(slug.repo.common))
    monkeypatch.setenv("GIT_INDEX_FILE", str(index))
    assert run(driver, ticket("a"), ticket("b"))["status"] == "verified"
    assert not (tmp_path / "ran").exists()
    assert index.read_bytes() == before


def test_filtered_files_are_checked_out_and_a_change_to_one_is_left_to_the_user(slug, driver):
    for way in ("clean", "smudge"):
        slug.git("config", f"filter.rot.{way}", "tr a-z n-za-m")
    slug.write({".gitattributes": "*.rot filter=rot\n", "x.rot": "plain\n"})
    cheap(slug, "grep -q plain x.rot")
    ended = run(driver, ticket("a"), ticket("b"), ticket("c"), implement=loid(b=[{"x.rot": "plain and more\n"}]))
    assert log(slug) == ["Add a", "Add c"]
    assert "need a git filter (x.rot)" in ended["say"]
    assert [path.name for path in worktrees(slug)] == ["b"]


def test_the_branch_is_not_moved_while_the_user_has_it_checked_out(slug, driver):
    cheap(slug)
    start(driver, ticket("a"))
    last = play_to(driver, "r1.a.review.1")
    slug.git("switch", "podium-r1")
    do(driver, last)
    assert "is checked out" in driver.json("next")["reason"]
    slug.commit({"mine.txt": "mine"}, "Mine")
    slug.git("switch", "main")
    driver.json("resume")
    assert play(driver)["status"] == "verified"
    assert log(slug) == ["Mine", "Add a"]


def test_a_worktree_that_loses_its_link_never_writes_to_a_repository_around_it(slug, driver, home):
    dotfiles = Project(home)
    dotfiles.write({".profile": "committed\n"})
    dotfiles.git("add", ".profile")
    dotfiles.git("commit", "-m", "Dotfiles")
    dotfiles.write({".profile": "edited\n"})

    def state():
        return {path: path.read_bytes() for path in (home / ".git").rglob("*") if path.is_file()}

    before = state()
    cheap(slug)
    ended = run(driver, ticket("a"), ticket("b"), implement=loid(b=[module("b") | {".git": None}]))
    driver.podium("clean")
    assert ended["status"] != "verified"
    assert (state(), dotfiles.read(".profile")) == (before, "edited\n")
    assert list(home.glob(".local/share/podium/worktrees/*/b/b.py"))


def test_an_exclusive_check_never_runs_in_two_worktrees_at_once(slug, driver, tmp_path):
    tally = tmp_path / "tally"
    cheap(slug, {"run": f"printf '(' >>{tally}; sleep 1; printf ')' >>{tally}", "exclusive": True})
    start(driver, ticket("a"), ticket("b"))
    while others := [step for step in driver.json("next")["dispatch"] if not step["step"].endswith(".check.1")]:
        do(driver, others[0])
    tally.write_text("")
    commands = [shlex.split(step["input"]["command"])[1:] for step in driver.json("next")["dispatch"]]
    checks = [subprocess.Popen(["sh", PLUGIN_ROOT / "scripts/podium", *words], cwd=slug.root) for words in commands]
    assert [check.wait() for check in checks] == [0, 0]
    assert tally.read_text() == "()()"
