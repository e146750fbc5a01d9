"""The manifests, as the real client reads them, and the lock files."""

import hashlib
import json
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from podium.demo import client
from podium.demo.server import Model

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


@pytest.fixture
def plugin_command(tmp_path):
    with Model(lambda request: []) as model:
        env = client.environment(model, tmp_path / "client-home")

        def run(*arguments):
            command = [client.binary(), "plugin", *arguments]
            return subprocess.run(
                command, cwd=tmp_path, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120
            )

        yield run


def pins(name):
    text = (ROOT / "requirements" / f"{name}.txt").read_text()
    return set(re.findall(r"^([\w.-]+)==(\S+)", text, re.MULTILINE))


@pytest.mark.parametrize("manifest", ["plugin.json", "marketplace.json"])
def test_the_client_accepts_the_manifest_strictly(plugin_command, manifest):
    done = plugin_command("validate", "--strict", ROOT / ".claude-plugin" / manifest)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_plugin_installs_from_its_marketplace_into_a_clean_home(plugin_command):
    for arguments in (("marketplace", "add", ROOT), ("install", "podium@podium")):
        done = plugin_command(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
    plugin = {entry["id"]: entry for entry in json.loads(plugin_command("list", "--json").stdout)}["podium@podium"]
    assert plugin["enabled"]
    assert not plugin.get("errors")


def test_there_is_one_manifest_and_one_version():
    assert (ROOT / "plugin.json").readlink() == Path(".claude-plugin/plugin.json")
    plugin = json.loads((ROOT / "plugin.json").read_text())
    [entry] = json.loads((ROOT / ".claude-plugin" / "marketplace.json").read_text())["plugins"]
    assert plugin["version"] == entry["version"] == PYPROJECT["project"]["version"]


@pytest.mark.parametrize("name", ["runtime", "dev"])
def test_a_lock_holds_only_hashed_pins_under_their_digest(name):
    header, body = (ROOT / "requirements" / f"{name}.txt").read_bytes().split(b"\n", 1)
    digest = hashlib.sha1(b"blob %d\0%s" % (len(body), body)).hexdigest()[:16]
    assert header.decode() == f"# digest: {digest}", "run scripts/lock"
    for line in body.decode().replace("\\\n", "").splitlines():
        assert re.fullmatch(r"[\w.-]+==[^/]+?( +--hash=sha256:[0-9a-f]{64})+", line)


def test_the_locks_satisfy_pyproject():
    for name, wanted in (
        ("runtime", PYPROJECT["project"]["dependencies"]),
        ("dev", PYPROJECT["dependency-groups"]["dev"]),
    ):
        for requirement in map(Requirement, wanted):
            versions = [version for package, version in pins(name) if package == canonicalize_name(requirement.name)]
            assert versions, f"{requirement} is not locked: run scripts/lock"
            assert all(version in requirement.specifier for version in versions), "run scripts/lock"


def test_the_tests_run_on_the_versions_that_users_get():
    assert pins("runtime") <= pins("dev")


def test_every_command_follows_the_run_in_the_same_words():
    sections = {
        path.name: path.read_text().partition("\n## Following the run\n")[2].partition("\n## ")[0]
        for path in (ROOT / "commands").glob("*.md")
    }
    assert sections["orchestrate.md"].strip()
    assert sections == dict.fromkeys(sections, sections["orchestrate.md"])
