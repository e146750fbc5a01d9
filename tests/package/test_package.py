"""What the package holds, and that it works away from the checkout."""

import os
import sys
import tomllib
import zipfile
from pathlib import Path

from packaging.requirements import Requirement

from podium.demo import sample
from podium.model.text import MARKER
from support.night import link_extras
from support.package import ROOT, TOOLS, call, install_with_uv, offline, output

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
FOLDERS = (".claude-plugin", "agents", "commands", "hooks", "python/podium", "requirements", "scripts", "skills")
WHERE = "from podium.model.places import PLUGIN_ROOT; print(PLUGIN_ROOT)"


def plugin_files(source):
    return set(output(call("git", "ls-files", "LICENSE", *FOLDERS, cwd=source, env=offline(source))).splitlines())


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {one.filename: (one.CRC, one.external_attr) for one in archive.infolist()}


def test_the_wheel_holds_the_whole_plugin_and_nothing_else(wheel, source):
    held = {name for name in contents(wheel) if ".dist-info/" not in name}
    assert held == {"podium_plugin.pth", *(f"podium_plugin/{name}" for name in plugin_files(source))}


def test_the_sdist_builds_the_same_wheel(wheel, source, tmp_path):
    env, python = offline(tmp_path), TOOLS / "bin/python"
    output(call(python, "-m", "hatchling", "build", "--target", "sdist", "--directory", tmp_path, cwd=source, env=env))
    [sdist] = tmp_path.glob("*.tar.gz")
    output(call(python, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", sdist, cwd=tmp_path, env=env))
    assert contents(tmp_path / wheel.name) == contents(wheel)


def test_no_extra_asks_an_index_for_podium_and_a_cluster_has_the_client():
    extras = PROJECT["optional-dependencies"]
    assert "podium" not in {Requirement(one).name for listed in extras.values() for one in listed}
    assert set(extras["headless"]) < set(extras["cluster"])


def test_the_program_runs_from_the_installed_plugin(either, user):
    assert output(user.run(either.program, "--version")) == f"podium {PROJECT['version']}\n"
    assert output(user.run(either.python, "-I", "-c", WHERE)) == f"{either.root}\n"


def test_scripts_stay_executable(either, source):
    def executable(root):
        return {name for name in plugin_files(source) if os.access(root / name, os.X_OK)}

    assert executable(either.root) == executable(source) >= {"scripts/podium", "hooks/gate"}


def test_only_the_headless_extra_brings_the_sdk(installed, installed_from_git):
    assert (installed.root.parent / "claude_agent_sdk").is_dir()
    assert not (installed_from_git.root.parent / "claude_agent_sdk").exists()


def test_the_demo_ends_verified(either, user):
    assert MARKER in output(user.run(either.program, "demo"))


def test_an_editable_install_runs_the_checkout(source, user, tmp_path):
    editable = install_with_uv(tmp_path / "venv", "--editable", source)
    assert output(user.run(editable.program, "--version")) == f"podium {PROJECT['version']}\n"
    assert output(user.run(editable.python, "-I", "-c", WHERE)) == f"{source.resolve()}\n"


def test_a_build_runs_headless(either, user, slug):
    """The install without the extra starts again in the pinned environment that has it."""
    link_extras(user.home)
    path = f"{user.env['PATH']}:{Path(sys.executable).parent}"

    page = output(user.run(either.program, "run", "orchestrate", sample.TASK, cwd=slug.root, PATH=path))

    assert MARKER in page
    assert slug.git("show", "podium-r1:slug.py") == sample.RIGHT.strip()
    [verify] = [brief for brief in user.model.policy.briefs if brief.field("Kind") == "verify"]
    assert "Checks passed" in verify.replies[0]
