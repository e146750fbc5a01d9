"""A full or read-only disk: a real tmpfs, which root cannot get round, in a mount namespace of the tests' own."""

import os
import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from itertools import cycle

import pytest

from podium.demo import sample
from podium.model.text import MARKER
from support.backlog import belongings, cheap, dirty
from support.faults import chat, complaint, false_claim, finish, slash

INSIDE = "PODIUM_TESTS_MAY_MOUNT"
UNSHARE = ["unshare", "--map-root-user", "--mount"]


def mount(*arguments):
    subprocess.run(["mount", *arguments], check=True)


@contextmanager
def full(disk, spare=0):
    room = os.statvfs(disk)
    with (disk / "ballast").open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, room.f_bavail * room.f_frsize - spare)
    yield
    (disk / "ballast").unlink()


@contextmanager
def read_only(folder):
    mount("--bind", "-o", "ro", folder, folder)
    yield
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def disk(tmp_path, monkeypatch):
    """It holds the project, the home and the temporary files, so it has to be a test's first fixture."""
    mount("-t", "tmpfs", "-o", "size=8m", "tmpfs", tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def test_the_disks_in_a_namespace():
    if subprocess.run(["sh", "-c", '"$@" true', "sh", *UNSHARE], capture_output=True).returncode:
        pytest.skip("This machine allows no private mount namespace.")
    command = [*UNSHARE, sys.executable, "-I", "-m", "pytest", "-q", "--tb=short", f"{__file__}::TestDisks"]
    done = subprocess.run(command, env=os.environ | {INSIDE: "1"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


class TestDisks:
    __test__ = INSIDE in os.environ

    @pytest.mark.parametrize("fault", ["full", "read-only project", "read-only disk"])
    def test_a_session_is_told_once_and_goes_on_afterwards(self, disk, slug, driver, session, fault):
        cheap(slug)
        check = driver.start("--quick")["dispatch"][0]["step"]
        cause = "full" if fault == "full" else "read-only"

        with full(disk) if fault == "full" else read_only(slug.root if "project" in fault else disk):
            for command in (["check", "--step", check], ["tell"], ["start", "orchestrate", "More"]):
                assert cause in complaint(driver, *command).lower()
            # Where not even the session's marker can be removed, only what concerns the run is answered.
            assert [cause in text.lower() for text in chat(slug)] == ([] if fault == "read-only disk" else [True])
            assert "NOT verified" in false_claim(slug)

        assert "<podium-next>" in slash(slug, "podium", "resume").stdout
        assert finish(driver)["status"] == "verified"

    @pytest.mark.parametrize("flags", [[], ["--isolate"]], ids=["in place", "isolated"])
    @pytest.mark.parametrize("pages", [(0, 2, 5), (6, 1, 8, 3), (10, 4, 14, 7, 20)], ids=str)
    def test_a_disk_that_fills_up_during_each_command(self, disk, slug, driver, flags, pages):
        cheap(slug)
        dirty(slug)
        before, spare, failures = belongings(slug), cycle(pages), []

        def podium(*arguments, stdin=""):
            with full(disk, next(spare) * 4096):
                result = driver.podium(*arguments, stdin=stdin)
            assert result.exit_code in (0, 2), result.output
            if result.exit_code:
                failures.append(result.stderr)
                assert result.stderr.count("podium: ") == 1
            order = driver.podium("next")
            if order.exit_code == 0 and driver.json("next")["status"] == "paused":
                driver.json("resume")
            if result.exit_code and (arguments[0] != "start" or order.exit_code):
                assert driver.podium(*arguments, stdin=stdin).exit_code == 0

        podium("start", "orchestrate", "--quick", *flags, "--", sample.TASK)
        order = finish(driver, podium)

        assert MARKER in order["say"], order
        assert (slug.git("show", "podium-r1:work.txt") if flags else slug.read("work.txt").strip()) == "Right"
        assert belongings(slug).items() >= before.items()
        assert failures
        assert [text for text in failures if not re.search("disk is full|No space left|Out of diskspace", text)] == []
