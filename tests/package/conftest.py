import shutil
import sys
from pathlib import Path

import pytest

from podium.demo import sample
from podium.demo.cast import Cast
from podium.demo.server import Model
from podium.model.locks import locked
from support.package import TOOLS, Installed, User, call, commit_work_tree, install_with_uv, offline, output
from support.workflow import run_step


@pytest.fixture(scope="session")
def once(tmp_path_factory, worker_id):
    """Gives a folder that `fill` has filled, once for all workers. Tests must leave it as it is."""
    base = tmp_path_factory.getbasetemp()
    shared = base if worker_id == "master" else base.parent

    def filled(name, fill):
        folder, done = shared / name, shared / f"{name}.done"
        with locked(shared / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fill(folder)
                done.touch()
        return folder

    return filled


@pytest.fixture(scope="session")
def source(once):
    return once("source", commit_work_tree)


@pytest.fixture(scope="session")
def wheel(once, source):
    def build(folder):
        command = (TOOLS / "bin/python", "-m", "hatchling", "build", "--target", "wheel", "--directory", folder)
        output(call(*command, cwd=source, env=offline(folder)))

    [found] = once("wheel", build).glob("*.whl")
    return found


@pytest.fixture(scope="session")
def installed(once, wheel):
    """Podium with the `headless` extra, from the wheel, by uv."""
    folder = once("from wheel", lambda folder: install_with_uv(folder / "venv", f"{wheel}[headless]"))
    return Installed(folder / "venv")


@pytest.fixture(scope="session")
def installed_from_git(once, source):
    """Podium with no extra, from a git URL, by pip. The example workflow's own step installs it."""

    def install(folder):
        env = offline(folder) | {"RUNNER_TEMP": str(folder), "PODIUM_SOURCE": f"git+{source.as_uri()}"}
        env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
        output(run_step("Install Podium", folder, env))

    return Installed(once("from-git", install) / "podium")


@pytest.fixture(params=["installed", "installed_from_git"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def user(tmp_path):
    """Set `user.model.policy` for another script than the sample's build."""
    with Model(Cast(sample.PARTS)) as model:
        yield User(tmp_path / "user", model)
