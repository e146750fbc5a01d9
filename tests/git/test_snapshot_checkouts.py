"""Snapshots of checkouts that are set up in less usual ways."""

import os
import shutil
import subprocess

import pytest

from podium.git import diff
from podium.git.repo import Repo
from podium.git.snapshot import differing, take, untracked
from support.project import Project


def since(project, before):
    return differing(project.repo, before, take(project.repo, before, adopt=True))


@pytest.fixture
def submodule(project, tmp_path):
    library = Project(tmp_path / "library")
    library.commit({"lib.py": "1"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "sub")
    project.commit()
    return Project(project.root / "sub")


def test_a_linked_worktree_is_read_through_its_own_index(project, tmp_path):
    project.commit({"a": "1"})
    project.git("worktree", "add", "-q", "-b", "topic/one", str(tmp_path / "linked"))
    project.commit({"only-in-main": "1"})
    (tmp_path / "linked/only-in-main").write_text("untracked here")
    linked = Repo.find(tmp_path / "linked")
    snapshot = take(linked)
    assert (snapshot.branch, untracked(linked, snapshot)) == ("topic/one", ["only-in-main"])


def test_a_conflicted_file_is_taken_as_it_is_on_disk(project):
    project.commit({"a": "base\n"})
    project.git("checkout", "-q", "-b", "side")
    project.commit({"a": "side\n"})
    project.git("checkout", "-q", "main")
    project.commit({"a": "main\n"})
    with pytest.raises(subprocess.CalledProcessError):
        project.git("merge", "side")
    assert diff.read(project.repo, take(project.repo).tree, ["a"]) == {"a": project.read("a")}
    assert project.git("status", "--porcelain") == "UU a"


@pytest.mark.parametrize(
    "flags", [["--assume-unchanged"], ["--skip-worktree"], ["--assume-unchanged", "--skip-worktree"]]
)
def test_files_that_git_is_told_to_overlook_still_count(project, flags):
    project.commit({"edited": "1", "deleted": "1", "same": "1"})
    before = take(project.repo)
    for flag in flags:
        project.git("update-index", flag, "edited", "deleted", "same")
    project.write({"edited": "2"})
    (project.root / "deleted").unlink()
    assert since(project, before) == ["deleted", "edited"]


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_is_no_deletion(project, index):
    project.commit({"in/a": "1", "out/b": "1", "out/c": "1"})
    before = take(project.repo)
    project.git("sparse-checkout", "set", "--cone", index, "in")
    assert since(project, before) == []
    project.write({"in/a": "2", "out/b": "2", "out/new": "2"})
    assert since(project, before) == ["in/a", "out/b", "out/new"]


def test_a_split_index_gains_no_shared_file(project):
    project.git("config", "core.splitIndex", "true")
    project.commit({"a": "1"})
    shared, before = set(project.repo.common.glob("sharedindex.*")), take(project.repo)
    project.write({"a": "2", "b": "2"})
    assert since(project, before) == ["a", "b"]
    assert set(project.repo.common.glob("sharedindex.*")) == shared


def test_another_git_command_may_hold_the_index_lock(project):
    project.commit({"a": "1"})
    before = take(project.repo)
    project.write({"a": "2", ".git/index.lock": ""})
    assert since(project, before) == ["a"]


def test_line_endings_follow_the_repository_and_never_stop_a_snapshot(project):
    project.commit({"a": "1\n", "b": "1\n"})
    before = take(project.repo)
    project.git("config", "core.autocrlf", "input")
    project.git("config", "core.safecrlf", "true")
    project.write({"a": "1\r\n", "b": "2\r\n"})
    assert since(project, before) == ["b"]


@pytest.mark.parametrize("committed", [False, True])
def test_a_nested_repository_stays_aside_and_its_edits_are_noticed(project, committed):
    nested = Project(project.root / "nested")
    nested.write({"a": "1"})
    if committed:
        nested.commit()
    before = take(project.repo, adopt=True)
    assert "nested/" in untracked(project.repo, before)
    nested.write({"a": "2"})
    after = take(project.repo, before, adopt=True)
    assert (after.tree, differing(project.repo, before, after)) == (before.tree, ["nested/a"])


def test_every_edit_in_a_submodule_changes_the_snapshot(project, submodule):
    seen = [take(project.repo)]
    assert untracked(project.repo, seen[0]) == []
    for text in "23":
        submodule.write({"lib.py": text})
        seen.append(take(project.repo, seen[-1], adopt=True))
        submodule.git("add", "-A")
        assert take(project.repo) == seen[-1]
        assert differing(project.repo, *seen[-2:]) == ["sub/lib.py"]
    assert len({snapshot.tree for snapshot in seen}) == 1


def test_a_commit_in_a_submodule_changes_the_tree(project, submodule):
    project.git("config", "submodule.sub.ignore", "all")
    before = take(project.repo)
    submodule.commit({"lib.py": "2"})
    assert since(project, before) == ["sub"]
    assert "+Subproject commit" in diff.patch(project.repo, before.tree, take(project.repo).tree)


def test_what_a_check_writes_in_a_submodule_can_be_left_out(project, submodule):
    before = take(project.repo)
    submodule.write({"report.xml": "1"})
    assert take(project.repo, leave_out=since(project, before)) == before


def test_an_uninitialised_submodule_is_no_change_but_a_deleted_one_is(project, submodule):
    before = take(project.repo)
    project.git("submodule", "deinit", "-f", "sub")
    assert since(project, before) == []
    shutil.rmtree(submodule.root)
    assert since(project, before) == ["sub"]


@pytest.mark.parametrize("kind", ["clean", "process"])
def test_no_filter_or_hook_runs_here_or_in_a_submodule(project, submodule, tmp_path, kind):
    ran = tmp_path / "ran"
    for checkout, driver in ((submodule, "Inner"), (project, "outer.v=1")):
        checkout.commit({".gitattributes": f"*.txt filter={driver}\n", "edited.txt": "1", "touched.txt": "1"})
    before = take(project.repo)
    for checkout, driver in ((submodule, "Inner"), (project, "outer.v=1")):
        checkout.git("config", f"filter.{driver}.{kind}", f"touch '{ran}'; cat")
        checkout.git("config", f"filter.{driver}.required", "true")
        checkout.write({"edited.txt": "2", "new.txt": "2"})
        os.utime(checkout.root / "touched.txt", (1, 1))
    project.write({".git/hooks/post-index-change": f"#!/bin/sh\ntouch '{ran}'\n"})
    (project.root / ".git/hooks/post-index-change").chmod(0o755)
    assert since(project, before) == ["edited.txt", "new.txt", "sub/edited.txt", "sub/new.txt"]
    assert not ran.exists()


def test_git_settings_from_the_environment_still_apply(project, tmp_path, monkeypatch):
    (tmp_path / "ignore").write_text("*.log\n")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", "core.excludesFile")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", str(tmp_path / "ignore"))
    project.write({"a.log": "1", "b": "1"})
    assert untracked(project.repo, take(project.repo)) == ["b"]
