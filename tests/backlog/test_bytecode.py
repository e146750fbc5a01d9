"""A worktree keeps Python's bytecode between checks, and no stale file of it decides a verdict."""

import os
from pathlib import Path

import pytest

from podium.demo import sample
from support.backlog import loid, module, run, ticket

FAILING = {"tests/test_later.py": "def test_it():\n    assert False\n"}
MENDED = {"tests/test_later.py": "def test_it():\n    assert True\n"}


@pytest.fixture(autouse=True)
def bytecode_is_on(monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


def test_an_unchanged_file_is_compiled_once_and_no_bytecode_is_committed(slug, driver):
    slug.commit({".gitignore": ""})
    seen = []

    def notes(files):
        def attempt(brief):
            (compiled,) = Path(brief.field("Directory")).glob("__pycache__/slug.*.pyc")
            seen.append(compiled.stat().st_mtime_ns)
            return files

        return attempt

    assert run(driver, ticket("a"), implement=loid(a=[notes(FAILING), notes(MENDED)]))["status"] == "verified"
    assert seen[0] == seen[1]
    assert slug.git("diff", "--name-only", "HEAD", "podium-r1") == "tests/test_later.py"


def test_an_edit_that_keeps_a_files_size_and_time_is_seen(slug, driver):
    def breaks_it_unseen(brief):
        source = Path(brief.field("Directory"), "a.py")
        before = source.stat()
        source.write_text("NAME = ''\n\n")
        os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert source.stat().st_size == before.st_size
        return MENDED

    run(driver, ticket("a"), implement=loid(a=[module("a") | FAILING, breaks_it_unseen, module("a")]))
    assert "tests/test_a.py::test_it" in driver.briefs["r1.a.implement.3"].text


def test_a_deleted_package_no_longer_imports(slug, driver):
    slug.commit({"old/__init__.py": "", "tests/test_old.py": "def test_it():\n    import old\n"})
    run(driver, ticket("a"), implement=loid(a=[{"old/__init__.py": None}, {"old/__init__.py": "# Stays.\n"}]))
    assert "No module named 'old'" in driver.briefs["r1.a.implement.2"].text


def test_the_users_own_checkout_gets_no_bytecode(slug, driver):
    driver.start(task=sample.TASK)
    assert driver.play()["status"] == "verified"
    assert not list(slug.root.rglob("*.pyc"))
