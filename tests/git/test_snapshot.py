import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from podium.git import diff
from podium.git.aside import HUGE
from podium.git.snapshot import differing, keep, take, untracked
from podium.model.errors import UserError
from support.project import Project


def files(project, snapshot):
    names = project.repo.git("ls-tree", "-r", "-z", "--name-only", snapshot.tree).split("\0")[:-1]
    return diff.read(project.repo, snapshot.tree, names)


def test_a_clean_checkout_has_the_tree_of_its_commit(project):
    head = project.commit({"a.py": "a", "src/b.py": "b"})
    snapshot = take(project.repo)
    assert (snapshot.tree, snapshot.head, snapshot.branch) == (project.git("rev-parse", "HEAD^{tree}"), head, "main")
    assert untracked(project.repo, snapshot) == []


def test_tracked_files_are_as_on_disk_whatever_is_staged(project):
    project.commit({"edited": "old", "deleted": "old"})
    project.write({"edited": "staged", "new": "staged", "intended": "disk"})
    project.git("add", "edited", "new")
    project.git("add", "-N", "intended")
    project.write({"edited": "disk"})
    (project.root / "deleted").unlink()
    assert files(project, take(project.repo)) == {"edited": "disk", "new": "staged", "intended": "disk"}


def test_untracked_files_are_noticed_but_never_stored(project):
    project.commit({".gitignore": "ignored\n"})
    project.write({"prod.env": "TOKEN=1", "ignored": "x"})
    objects = project.git("count-objects")
    before = take(project.repo)
    project.write({"prod.env": "TOKEN=2"})
    after = take(project.repo, before)
    assert untracked(project.repo, after) == differing(project.repo, before, after) == ["prod.env"]
    assert before.tree == after.tree
    assert project.git("count-objects") == objects


def test_touching_a_file_changes_nothing(project):
    project.commit({"tracked": "a"})
    project.write({"loose": "b"})
    before = take(project.repo)
    for name in ("tracked", "loose"):
        os.utime(project.root / name, (1, 1))
    assert take(project.repo, before, adopt=True) == before


def test_an_edit_in_the_instant_of_the_last_git_command_is_seen(project):
    project.git("config", "core.trustctime", "false")
    project.write({"a": "old"})
    os.utime(project.root / "a", (1000, 1000))
    project.commit()
    project.write({"a": "new"})
    for name in ("a", ".git/index"):
        os.utime(project.root / name, (1000, 1000))
    assert files(project, take(project.repo)) == {"a": "new"}


def test_only_what_an_agent_made_or_edited_is_adopted(project):
    project.write({"untouched": "u", "edited": "old"})
    before = take(project.repo)
    project.write({"edited": "new", "made": "m", "tests/sample.pem": "k"})
    after = take(project.repo, before, adopt=True)
    assert files(project, after) == {"edited": "new", "made": "m", "tests/sample.pem": "k"}
    assert untracked(project.repo, after) == ["untouched"]
    assert differing(project.repo, before, after) == ["edited", "made", "tests/sample.pem"]


def test_adopted_files_stay_while_they_exist_even_if_ignored_later(project):
    project.write({"kept": "1", "hidden": "1", "deleted": "1"})
    before = take(project.repo, adopt=True)
    project.write({"kept": "2", "hidden": "2", ".gitignore": "hidden\n"})
    (project.root / "deleted").unlink()
    assert files(project, take(project.repo, before)) == {"kept": "2", "hidden": "2"}


def test_losing_an_ignore_rule_does_not_sweep_in_a_secret(project):
    project.commit({".gitignore": ".env\n", ".env": "TOKEN=1"})
    before = take(project.repo)
    project.write({".gitignore": "dist\n", "made": "m"})
    after = take(project.repo, before, adopt=True)
    assert set(files(project, after)) == {".gitignore", "made"}
    assert take(project.repo, after, adopt=True) == after


def test_outside_a_run_everything_is_adopted_but_secrets_and_huge_files(project):
    secrets = [".env", ".env.local", "config/secrets.yaml", "id_rsa", "prod.env", "tls/server.key"]
    sources = [".env.example", "secrets.py", "src/env.ts", "tokens.json"]
    project.write(dict.fromkeys(secrets + sources, "x") | {"video.mp4": "x" * (HUGE + 1)})
    snapshot = take(project.repo, adopt=True)
    assert list(files(project, snapshot)) == sources
    assert untracked(project.repo, snapshot) == [*secrets, "video.mp4"]


def test_a_touched_huge_file_is_noticed_but_not_adopted(project):
    project.write({"data": "x" * (HUGE + 1)})
    before = take(project.repo)
    os.utime(project.root / "data", (1, 1))
    after = take(project.repo, before, adopt=True)
    assert (after.tree, differing(project.repo, before, after)) == (before.tree, ["data"])


def test_what_checks_write_counts_nowhere_unless_it_is_tracked(project):
    project.commit({"tracked.xml": "old"})
    project.write({".coverage": "1"})
    before = take(project.repo, adopt=True)
    project.write({"tracked.xml": "new", "report.xml": "1", "htmlcov/index.html": "1"})
    after = take(project.repo, before, adopt=True, leave_out=["tracked.xml", ".coverage", "report.xml", "htmlcov/"])
    assert files(project, after) == {"tracked.xml": "new"}
    assert untracked(project.repo, after) == []


@pytest.mark.parametrize("tracked", [False, True])
def test_state_files_are_dropped_by_name(project, tracked):
    state = ["a.local.md", ".a.local.md.swp", "a.local.md~", "#a.local.md#", ".#a.local.md", "settings.local.json"]
    project.commit({".claude/settings.json": "{}"})
    before = take(project.repo)
    project.write({f".claude/{name}": "x" for name in [*state, "worktrees/w/a.py"]} | {".podium/log": "x"})
    if tracked:
        project.commit()
    after = take(project.repo, before, adopt=True)
    assert after.same_files(before)
    assert diff.changed(project.repo, "HEAD", after.tree) == []


def test_before_the_first_commit_and_on_a_detached_head(project):
    snapshot = take(project.repo)
    assert (snapshot.head, snapshot.branch, files(project, snapshot)) == (None, "main", {})
    head = project.commit({"HEAD": "a file of that name"})
    project.git("tag", "main")
    assert take(project.repo).branch == "main"
    project.git("checkout", "-q", "--detach")
    snapshot = take(project.repo)
    assert (snapshot.head, snapshot.branch) == (head, None)


def test_awkward_names_and_links(project):
    names = ["-rf", ":(top)*", "naïve 日本.py", "tab\tname", "two\nlines", os.fsdecode(b"latin\xe9")]
    project.write(dict.fromkeys(names, "x"))
    (project.root / "link").symlink_to("nowhere")
    before = take(project.repo)
    assert untracked(project.repo, before) == sorted([*names, "link"])
    assert files(project, take(project.repo, adopt=True)) == dict.fromkeys(names, "x") | {"link": "nowhere"}


def test_files_folders_and_links_may_replace_each_other(project):
    project.commit({"file": "1", "folder/a": "1", "linked/a": "1", "target/a": "2"})
    before = take(project.repo)
    (project.root / "file").unlink()
    shutil.rmtree(project.root / "folder")
    shutil.rmtree(project.root / "linked")
    (project.root / "linked").symlink_to("target")
    project.write({"file/a": "3", "folder": "4"})
    after = take(project.repo, before, adopt=True)
    project.commit()
    assert after.tree == project.git("rev-parse", "HEAD^{tree}")


def test_lost_fingerprints_stop_adoption(project):
    project.write({"notes": "mine"})
    before = take(project.repo)
    shutil.rmtree(project.repo.home)
    with pytest.raises(UserError, match="podium cancel"):
        take(project.repo, before, adopt=True)


@pytest.mark.parametrize("committed", [False, True])
def test_a_kept_snapshot_survives_gc_with_no_identity_or_signing_key(project, committed):
    head = project.commit() if committed else ""
    project.git("config", "--remove-section", "user")
    project.git("config", "user.useConfigOnly", "true")
    project.git("config", "commit.gpgSign", "true")
    project.write({"work": "w"})
    snapshot, ref = take(project.repo, adopt=True), "refs/podium/r7/implement.1"
    keep(project.repo, snapshot, ref)
    first = project.git("rev-parse", ref)
    keep(project.repo, snapshot, ref)
    (project.root / "work").unlink()
    project.git("gc", "-q", "--prune=now")
    project.git("checkout", ref, "--", ".")
    assert project.read("work") == "w"
    assert project.git("log", "-1", "--format=%H %P", ref) == f"{first} {head}".strip()


def everything_of_the_users(root):
    ours = (".git/objects/", ".git/podium/", ".git/refs/podium/")
    paths = (path for path in root.rglob("*") if path.is_file() and not str(path.relative_to(root)).startswith(ours))
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


contents = st.dictionaries(st.sampled_from(["a", "b c", "d/é", "d/e/f"]), st.text("xy\r\n", max_size=3))


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(committed=contents, staged=contents, written=contents)
def test_nothing_of_the_users_changes_and_equal_content_is_an_equal_snapshot(home, committed, staged, written):
    with tempfile.TemporaryDirectory() as scratch:
        project, twin = Project(Path(scratch, "one")), Project(Path(scratch, "two"))
        project.commit(committed)
        project.write({"stashed": "s"})
        project.git("stash", "-u")
        project.write(staged)
        project.git("add", "-A")
        project.write(written)
        before = everything_of_the_users(project.root)
        plain, adopting = take(project.repo), take(project.repo, adopt=True)
        keep(project.repo, adopting, "refs/podium/r1/start")
        assert everything_of_the_users(project.root) == before

        twin.commit(dict.fromkeys(committed | staged, "other"))
        twin.write(committed | staged | written)
        assert take(twin.repo).same_files(plain)
        assert take(twin.repo, adopt=True).same_files(adopting)
