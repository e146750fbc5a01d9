"""`podium status --watch` as a process: in a pipe and on a terminal."""

import json
import os
import pty
import re
import select
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

from podium.engine.live import opened
from podium.model.events import Nudged
from podium.model.places import PLUGIN_ROOT


@contextmanager
def watching(project, *flags, stdout=subprocess.PIPE, **env):
    command = [PLUGIN_ROOT / "scripts/podium", "status", "--watch", *flags]
    env = os.environ | {"TERM": "xterm-256color", "NO_COLOR": ""} | env
    # A shell starts a background job with Ctrl-C ignored, and children inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, cwd=project.root, env=env, stdout=stdout, stderr=subprocess.PIPE) as process:
        signal.signal(signal.SIGINT, before)
        try:
            yield process
        finally:
            process.kill()


def read_until(descriptor, text):
    seen = b""
    while text.encode() not in seen:
        assert select.select([descriptor], [], [], 30)[0], seen
        seen += (more := os.read(descriptor, 65536))
        assert more, seen
    return seen.decode()


def test_in_a_pipe_it_prints_only_changes_needs_no_lock_and_ends_with_the_run(slug, driver):
    driver.start()
    driver.podium("brief", "r1.explore.1")
    with watching(slug) as process:
        first = read_until(process.stdout.fileno(), "Tokens")
        with opened(slug.repo) as live:
            live.append(Nudged())
            time.sleep(1.5)
            live.cancel()
            rest, errors = process.communicate(timeout=30)

    assert (process.returncode, errors) == (0, b"")
    assert re.findall(r"Run r1 is (\w+)", first + rest.decode()) == ["running", "cancelled"]
    assert "\x1b" not in first


def test_with_json_each_change_is_a_line(slug, driver):
    driver.start()
    with watching(slug, "--json") as process:
        first = read_until(process.stdout.fileno(), "\n")
        driver.play()
        rest, _ = process.communicate(timeout=30)

    statuses = [json.loads(text) for text in (first + rest.decode()).splitlines()]
    assert (statuses[0]["status"], statuses[-1]["status"]) == ("running", "verified")
    assert statuses[-1]["since_verdict"]["state"] == "unchanged"


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_on_a_terminal_ctrl_c_ends_it_cleanly(slug, driver, no_colour):
    driver.start()
    ours, theirs = pty.openpty()
    with watching(slug, stdout=theirs, NO_COLOR=no_colour) as process:
        seen = read_until(ours, "Tokens")
        process.send_signal(signal.SIGINT)
        seen += "" if no_colour else read_until(ours, "\x1b[?25h")  # the cursor is back
        assert process.communicate(timeout=30) == (None, b"")
    os.close(ours)
    os.close(theirs)

    assert process.returncode == 0
    assert ("\x1b" in seen) != bool(no_colour)
