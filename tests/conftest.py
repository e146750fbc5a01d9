import os
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from podium.demo import sample
from podium.demo.install import CACHE, python_environment
from support.driver import Driver
from support.project import Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would the programs to which the tests send one.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home, with nothing of the developer's git, pytest or Claude Code set-up in the environment."""
    home = tmp_path / "home"
    environments = home / ".local/share/podium/envs"
    environments.mkdir(parents=True)
    (environments / python_environment().name).symlink_to(python_environment())
    for name in list(os.environ):
        if name.startswith(("GIT_", "CLAUDE", "ANTHROPIC", "PYTEST_", "XDG_", "TMUX", "VIRTUAL_ENV")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    # Sample projects find pytest here.
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return home


@pytest.fixture
def runners():
    """The folder in which `scripts/test` has run each `tests/runners/NAME/install.sh`."""
    return CACHE / "runners"


@pytest.fixture
def project(tmp_path, home):
    """A repository with no commit. Its path has a space, so that every test covers one."""
    return Project(tmp_path / "my project")


@pytest.fixture
def slug(project):
    """The demo's sample project, committed."""
    project.commit(sample.FILES)
    return project


@pytest.fixture
def driver(slug):
    return Driver(slug.root)
