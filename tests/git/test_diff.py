import os

import pytest

from podium.git.diff import Change, changed, patch, read, touches

LONG = "".join(f"line {number}\n" for number in range(200))


def test_changes_are_named_and_renames_followed(project):
    old = project.commit({"edited": "1", "gone": "2", "old\nnäme": LONG})
    project.git("rm", "-q", "gone", "old\nnäme")
    new = project.commit({"edited": "3", ":made R100": "4", "new name": LONG + "more\n"})
    assert changed(project.repo, old, new) == [
        Change("added", ":made R100"),
        Change("modified", "edited"),
        Change("deleted", "gone"),
        Change("renamed", "new name", "old\nnäme"),
    ]
    assert (changed(project.repo, new, new), patch(project.repo, new, new, limit=0)) == ([], "")


def test_the_users_diff_settings_change_nothing(project, tmp_path):
    old = project.commit({".gitattributes": "* diff=odd\n", "a": "1\n\n2\n", "b": LONG})
    project.git("mv", "b", "c")
    new = project.commit({"a": "1\n\n3\n"})
    plain = patch(project.repo, old, new)
    assert "--- a/a\n+++ b/a\n@@ -1,3 +1,3 @@\n 1\n \n-2\n+3\n" in plain
    for key, value in {
        "color.ui": "always",
        "core.abbrev": "20",
        "diff.context": "0",
        "diff.external": "false",
        "diff.noprefix": "true",
        "diff.odd.textconv": "false",
        "diff.orderFile": str(tmp_path / "missing"),
        "diff.renames": "false",
        "diff.suppressBlankEmpty": "true",
    }.items():
        project.git("config", key, value)
    assert patch(project.repo, old, new) == plain


def test_paths_are_files_or_folders_and_never_patterns(project):
    old = project.commit({"link": "1", "old": LONG})
    project.git("mv", "old", "new")
    (project.root / "link").unlink()
    (project.root / "link").symlink_to("new")
    new = project.commit({"[id].ts": "\rdiff --git a/x b/x\n", "i.ts": "2", "src/a": "3", "src2/a": "4"})

    def headers(*paths):
        lines = patch(project.repo, old, new, paths).split("\n")
        return [line.rpartition(" b/")[2] for line in lines if line.startswith("diff")]

    assert headers("[id].ts", "src") == ["[id].ts", "src/a"]
    assert headers("link") == ["link", "link"]
    assert headers("new") == headers("old") == ["new"]
    assert headers() == []


def test_a_limit_drops_lock_files_first_and_names_what_went(project):
    old = project.commit()
    new = project.commit({"Cargo.lock": LONG, "big.py": LONG * 9, "main.py": LONG + "x\n", "small.py": "1\n"})
    kept = patch(project.repo, old, new, ["main.py", "small.py"])
    limited = patch(project.repo, old, new, limit=len(kept) + 500)
    assert limited == kept + "[Left out for length: big.py, Cargo.lock]\n"
    whole = patch(project.repo, old, new)
    assert patch(project.repo, old, new, limit=len(whole)) == whole


@pytest.mark.parametrize("limit", [50, 300, 3000])
def test_the_note_on_many_files_keeps_within_the_limit(project, limit):
    old = project.commit()
    new = project.commit({f"src/module_{number}.py": f"{number}\n" for number in range(300)})
    limited = patch(project.repo, old, new, limit=limit)
    assert len(limited) <= limit
    assert limited.splitlines()[-1].startswith("[Left out")


@pytest.mark.parametrize("limit", [None, 100])
def test_a_patch_is_always_utf8(project, limit):
    old = project.commit()
    (project.root / os.fsdecode(b"caf\xe9\n")).write_bytes(b"caf\xe9\n")
    (project.root / "image").write_bytes(b"\0\xff")
    assert b"caf" in patch(project.repo, old, project.commit(), limit=limit).encode()


def test_many_files_are_read_and_what_is_no_file_is_left_out(project):
    texts = {"a b": "é\r\nno final newline", "empty": "", "src/b": "x missing\n", "two\nlines": "2"}
    (project.root / "latin").write_bytes(b"caf\xe9")
    tree = project.commit(texts)
    others = ["missing", "also\nmissing", "src", "../outside", "/absolute", ""]
    assert read(project.repo, tree, [*others, *texts, "latin"]) == texts | {"latin": "caf\ufffd"}
    assert read(project.repo, tree, ["missing", "src/b"]) == {"src/b": "x missing\n"}


def test_a_submodule_that_moved_is_touched_even_if_git_is_told_to_ignore_it(project):
    commits = [project.commit({".gitmodules": '[submodule "lib"]\npath = lib\nignore = all\n'}), project.commit()]
    trees = []
    for commit in commits:
        project.git("update-index", "--add", "--cacheinfo", f"160000,{commit},lib")
        trees.append(project.git("write-tree"))
    assert touches(project.repo, *trees, ["lib"])
