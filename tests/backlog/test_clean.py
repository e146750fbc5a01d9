"""Nothing unsaved goes with a worktree, whether its ticket has landed or the user runs `podium clean`."""

import os
import shlex
import shutil
import subprocess

import pytest

from support.backlog import cheap, log, loid, module, play, run, start, ticket, worktrees
from support.driver import Driver
from support.night import PODIUM
from support.project import Project


def git(directory, *arguments):
    subprocess.run(["git", *arguments], cwd=directory, check=True, capture_output=True)


def clean(driver):
    result = driver.podium("clean")
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def ignoring(slug):
    slug.write({".gitignore": "__pycache__/\n*.db\nout/\n"})
    return slug


@pytest.fixture
def left(ignoring, driver):
    """The untouched worktree of a cancelled run."""
    cheap(ignoring, setup="mkdir out && touch out/built")
    start(driver, ticket("a"))
    play(driver, until="implement")
    (worktree,) = worktrees(ignoring)
    assert str(worktree) in driver.json("cancel")["say"]
    return worktree


def test_a_project_with_no_runs_has_nothing_to_clean(driver):
    assert clean(driver) == "Nothing to clean.\n"


def test_a_worktree_that_cannot_be_read_is_not_taken_for_a_deleted_one(slug, left):
    as_user = ["unshare", "--map-user=1000"] if os.geteuid() == 0 else []
    if subprocess.run([*as_user, "true"]).returncode:
        pytest.skip("Root reads everything, and this machine allows no user namespace.")
    left.parent.chmod(0)
    done = subprocess.run([*as_user, *PODIUM, "clean"], cwd=slug.root, capture_output=True, text=True)
    left.parent.chmod(0o755)
    git(left, "status")
    assert "Permission denied" in done.stdout + done.stderr


def test_what_set_up_made_goes_with_the_worktree_and_the_users_own_worktrees_stay(slug, driver, left, tmp_path):
    for name in ("mine", "unmounted"):
        slug.git("worktree", "add", "--detach", str(tmp_path / name))
    shutil.rmtree(tmp_path / "unmounted")
    assert clean(driver) == "Removed 1 worktree with nothing unsaved.\n"
    assert not left.parent.exists()
    assert sorted(worktrees(slug)) == [tmp_path / "mine", tmp_path / "unmounted"]


def test_each_kind_of_unsaved_file_is_named_and_keeps_the_worktree(driver, left):
    for name in ("slug.py", "new.py", "prod.env", "notes.db", "out/mine"):
        path = left / name
        before = path.read_text() if path.exists() else None
        path.write_text("mine")
        assert f"Kept {shlex.quote(str(left))}, because it holds {name}." in clean(driver)
        assert path.read_text() == "mine"
        path.unlink() if before is None else path.write_text(before)
    assert "Removed 1 worktree" in clean(driver)


def test_a_change_that_is_only_staged_keeps_the_worktree(driver, left):
    before = (left / "slug.py").read_text()
    (left / "slug.py").write_text("staged")
    git(left, "add", "slug.py")
    (left / "slug.py").write_text(before)
    assert "because it holds slug.py." in clean(driver)


def test_a_commit_keeps_the_worktree_until_it_is_on_a_branch(slug, driver, left):
    git(left, "commit", "--allow-empty", "-m", "Mine")
    assert "because it holds commit " in clean(driver)
    git(left, "switch", "-c", "mine")
    assert "Removed 1 worktree" in clean(driver)
    assert log(slug, "mine") == ["Mine"]


def test_a_locked_or_unreadable_worktree_is_kept_and_a_deleted_one_forgotten(slug, driver, left):
    slug.git("worktree", "lock", str(left))
    assert "a lock" in clean(driver)
    slug.git("worktree", "unlock", str(left))
    (left / ".git").write_text("damaged")
    assert "could not be examined" in clean(driver)
    assert (left / "slug.py").exists()
    shutil.rmtree(left)
    clean(driver)
    assert worktrees(slug) == []


def test_clean_works_from_inside_the_worktree(slug, left):
    assert "Removed 1 worktree" in clean(Driver(left))
    assert worktrees(slug) == []


def test_a_live_run_keeps_its_worktrees_and_an_unmerged_branch_is_named(slug, driver):
    cheap(slug)
    start(driver, ticket("a"), ticket("b", "a"))
    play(driver, until="review")
    driver.do(driver.json("next")["dispatch"][0])
    assert clean(driver).startswith("Run r1 is live")
    assert len(worktrees(slug)) == 1
    assert "on branch podium-r1" in driver.json("cancel")["say"]
    assert "Branch podium-r1 is not merged." in clean(driver)
    assert log(slug) == ["Add a"]
    slug.git("merge", "podium-r1")
    assert clean(driver) == "Nothing to clean.\n"


def test_a_landed_ticket_keeps_its_worktree_for_an_ignored_file_of_its_own(ignoring, driver):
    cheap(ignoring, "mkdir -p out && touch out/$$")
    ended = run(driver, ticket("a"), ticket("b"), implement=loid(a=[module("a") | {"notes.db": "rows"}]))
    (worktree,) = worktrees(ignoring)
    assert ended["status"] == "verified"
    assert f"{shlex.quote(str(worktree))} is kept, because it holds notes.db" in ended["say"]
    assert "because it holds notes.db." in clean(driver)


def test_a_commit_in_a_submodule_is_neither_landed_nor_removed(slug, driver, tmp_path):
    library = Project(tmp_path / "library")
    library.commit({"lib.txt": "one"})
    slug.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "lib")
    cheap(slug, "test -e lib/lib.txt")

    def commits_inside(brief):
        identity = ("-c", "user.name=Loid", "-c", "user.email=loid@example.com")
        git(f"{brief.field('Directory')}/lib", *identity, "commit", "--allow-empty", "-m", "Inner")
        return module("a")

    ended = run(driver, ticket("a"), ticket("b"), implement=loid(a=[commits_inside]))
    assert log(slug) == ["Add b"]
    assert "It moves a submodule (lib)" in ended["say"]
    assert "Kept " in clean(driver)
    assert [path.name for path in worktrees(slug)] == ["a"]


@pytest.mark.parametrize("merge", [(), ("--squash",)], ids=["merged", "squashed"])
def test_later_edits_keep_the_worktree_of_a_ticket_that_the_user_has_merged(ignoring, driver, merge):
    cheap(ignoring)
    run(driver, ticket("a"), implement=loid(a=[module("a") | {"notes.db": "rows"}]))
    ignoring.git("merge", *merge, "podium-r1")
    ignoring.commit()
    (worktree,) = worktrees(ignoring)
    (worktree / "notes.db").unlink()
    for name in ("a.py", "new.py"):
        (worktree / name).write_text("mine")
    assert "because it holds a.py, new.py." in clean(driver)
    assert (worktree / "a.py").read_text() == (worktree / "new.py").read_text() == "mine"
