import json
import os
import shutil
from pathlib import Path

import pytest

from podium.gates.execute import run_checks
from podium.gates.provision import provision
from podium.model.checks import Check
from podium.model.settings import Settings
from support.editable import BROKEN, GOOD, install, sh, shop
from support.project import Project


@pytest.fixture(autouse=True)
def offline(home, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("npm_config_offline", "true")
    monkeypatch.setenv("npm_config_audit", "false")
    monkeypatch.setenv("npm_config_update_notifier", "false")
    monkeypatch.setenv("YARN_DISABLE_SELF_UPDATE_CHECK", "true")


@pytest.fixture
def cut(project, tmp_path):
    def cut(revision="HEAD", name="a checkout"):
        project.git("worktree", "add", "-q", "--detach", str(tmp_path / name), revision)
        return tmp_path / name

    return cut


def passes(root, command):
    (result,) = run_checks([Check("test", command)], root, 60, root.parent / "logs", root.parent / "lock", print)
    assert result.state != "missing", result.tail
    return result.state == "green"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path: path.read_bytes() for path in files}


def assert_independent(project, root, command, path, good, broken):
    project.write({path: broken})
    assert passes(root, command)
    project.write({path: good})
    (root / path).write_text(broken)
    assert not passes(root, command)


@pytest.mark.parametrize("package", ["shop", "src/shop"])
@pytest.mark.parametrize(
    ("place", "command"),
    [
        ("my project/.venv", ".venv/bin/python -m pytest"),
        ("my project/.venv", "pytest"),
        ("outside", "pytest"),
        ("outside", "{venv}/bin/python -P -m pytest"),
    ],
)
def test_an_editable_install_imports_the_checkout(project, cut, tmp_path, monkeypatch, package, place, command):
    shop(project, package)
    venv = tmp_path / place
    install(project, venv)
    if command == "pytest" or place == "outside":
        monkeypatch.setenv("PATH", f"{venv}/bin{os.pathsep}{os.environ['PATH']}")
    root, before = cut(), (contents(project.root), contents(venv))

    assert provision(root, project.root, Settings(), print) is None

    assert (contents(project.root), contents(venv)) == before
    assert not (root / ".venv").is_symlink()
    assert sh(root, "git", "status", "--porcelain") == ""
    assert_independent(project, root, command.format(venv=venv), f"{package}/core.py", GOOD, BROKEN)
    (root / package / "core.py").unlink()
    assert not passes(root, command.format(venv=venv))


def test_an_editable_install_that_redirects_by_code_imports_the_checkout(project, cut):
    shop(project, "lib/shop")
    site = install(project, project.root / ".venv")
    (site / "shop.pth").write_text("import __editable___shop_finder\n")
    (site / "__editable___shop_finder.py").write_text(f"import sys\nsys.path.append('{project.root}/lib')\n")
    root = cut()
    assert provision(root, project.root, Settings(), print) is None
    assert_independent(project, root, ".venv/bin/pytest", "lib/shop/core.py", GOOD, BROKEN)


def test_a_package_that_hooks_pythons_start_does_so_in_the_checkout(project, cut):
    shop(project)
    site = install(project, project.root / ".venv")
    (site / "hook.start").write_text("hook:go\n")
    (site / "hook.py").write_text("def go():\n    print('hooked')\n")
    root = cut()
    assert provision(root, project.root, Settings(), print) is None
    assert "hooked" in sh(root, ".venv/bin/python", "-c", "")


def test_a_checkout_of_a_checkout_imports_its_own_code(project, cut, tmp_path, monkeypatch):
    shop(project)
    install(project, tmp_path / "outside")
    monkeypatch.setenv("PATH", f"{tmp_path}/outside/bin{os.pathsep}{os.environ['PATH']}")
    first, second = cut(), cut(name="second")
    assert provision(first, project.root, Settings(), print) is None
    assert provision(second, first, Settings(), print) is None
    (first / "src/shop/core.py").write_text(BROKEN)
    assert_independent(project, second, "pytest", "src/shop/core.py", GOOD, BROKEN)


def test_a_generated_version_file_comes_along(project, cut):
    shop(project)
    project.commit({"src/shop/__init__.py": "from . import _version\n", "src/shop/_version.py": ""})
    install(project, project.root / ".venv")
    root = cut()
    assert provision(root, project.root, Settings(), print) is None
    assert passes(root, ".venv/bin/python -m pytest")


def test_setup_cannot_repoint_the_environment_on_path(project, cut, tmp_path, monkeypatch):
    shop(project)
    venv = tmp_path / "outside"
    install(project, venv)
    monkeypatch.setenv("PATH", f"{venv}/bin{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("VIRTUAL_ENV", str(venv))
    root, before = cut(), contents(venv)
    assert provision(root, project.root, Settings(setup="uv pip install -e ."), print) is None
    assert contents(venv) == before
    assert_independent(project, root, "pytest", "src/shop/core.py", GOOD, BROKEN)


def test_uv_installs_from_the_lock_where_the_source_has_nothing(project, cut):
    shop(project)
    sh(project.root, "uv", "lock")
    project.commit()
    root = cut()
    assert provision(root, project.root, Settings(), print) is None
    assert sh(root, ".venv/bin/python", "-c", "import shop; print(shop.__file__)").startswith(str(root))
    assert not (project.root / ".venv").exists()


@pytest.mark.parametrize("installed", [True, False])
@pytest.mark.parametrize("manager", ["npm", "pnpm", "yarn", "bun"])
def test_a_workspace_imports_the_checkout(project, cut, runners, monkeypatch, manager, installed):
    monkeypatch.setenv("PATH", f"{runners}/node/node_modules/.bin{os.pathsep}{os.environ['PATH']}")
    needs = {"core": "workspace:*" if manager in ("pnpm", "bun") else "*"}
    package = {"private": True, "workspaces": ["packages/*"], "dependencies": needs, "scripts": {"test": "node --test"}}
    good, broken = "module.exports = 1\n", "module.exports = 2\n"
    project.write(
        {
            ".gitignore": "node_modules\n",
            "package.json": json.dumps(package),
            "pnpm-workspace.yaml": "packages: [packages/*]\n",
            "packages/core/package.json": json.dumps({"name": "core", "version": "1.0.0"}),
            "packages/core/index.js": good,
            "a.test.js": "require('node:test')('one', () => require('assert').equal(require('core'), 1))\n",
        }
    )
    sh(project.root, manager, "install")
    project.commit()
    if not installed:
        shutil.rmtree(project.root / "node_modules")
    root, before, said = cut(), contents(project.root), []

    assert provision(root, project.root, Settings(), said.append) is None

    assert any(f"running {manager} " in line for line in said) != installed
    assert contents(project.root) == before
    assert not (root / "node_modules").is_symlink()
    assert_independent(project, root, "npm test", "packages/core/index.js", good, broken)


def test_links_in_node_modules_lead_into_the_checkout_or_stay_outside(project, cut, tmp_path):
    project.commit({".gitignore": "node_modules\n", "package.json": "{}", "lib/index.js": ""})
    project.write({"node_modules/.bin/tool": f'NODE_PATH="{project.root}/node_modules"', "../sibling/index.js": ""})
    (project.root / "node_modules/lib").symlink_to(project.root / "lib")
    (project.root / "node_modules/sibling").symlink_to("../../sibling")
    root = cut(name="deeper/down")
    assert provision(root, project.root, Settings(), print) is None
    assert (root / "node_modules/lib").resolve() == root / "lib"
    assert (root / "node_modules/sibling").resolve() == tmp_path / "sibling"
    assert (root / "node_modules/.bin/tool").read_text() == f'NODE_PATH="{root}/node_modules"'


def test_copy_brings_the_named_files_before_setup_and_overwrites_nothing(project, cut):
    project.commit({".gitignore": ".env*\ndata\n", "kept.txt": "committed"})
    project.write({".env": "A=1", "app/.env": "B=2", ".env.prod": "", "data/a/b": "rows", "kept.txt": "edited"})
    root, settings = cut(), Settings(copy=("**/.env", "data/", "*.txt", "absent"), setup="cp .env seen")
    assert provision(root, project.root, settings, print) is None
    found = {str(path.relative_to(root)): text for path, text in contents(root).items() if path.name != ".gitignore"}
    assert found == {".env": b"A=1", "seen": b"A=1", "app/.env": b"B=2", "data/a/b": b"rows", "kept.txt": b"committed"}


def test_a_submodule_is_filled_at_the_recorded_commit_without_its_remote(project, cut, tmp_path):
    library = Project(tmp_path / "library")
    first = library.commit({"a.txt": "one"})
    library.commit({"a.txt": "two"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "lib")
    project.git("-C", "lib", "checkout", first)
    project.commit()
    project.git("-C", "lib", "checkout", "main")
    shutil.rmtree(library.root)
    root = cut()
    assert provision(root, project.root, Settings(), print) is None
    assert ((root / "lib/a.txt").read_text(), project.read("lib/a.txt")) == ("one", "two")
    assert sh(root, "git", "status", "--porcelain") == ""


def test_a_failed_setup_gives_the_end_of_its_redacted_log(project, cut, monkeypatch):
    monkeypatch.setenv("REGISTRY_TOKEN", "hunter2hunter2")
    project.commit()
    problem = provision(cut(), project.root, Settings(setup='seq 1000; echo "bad $REGISTRY_TOKEN"; exit 7'), print)
    assert "exited with 7" in problem
    assert problem.endswith("1000\nbad [redacted]")
    assert len(problem.splitlines()) < 20


def test_a_setup_that_hangs_is_ended(project, cut):
    project.commit()
    root = cut()
    problem = provision(root, project.root, Settings(setup="echo $$ >pid; echo waiting; sleep 600", timeout=2), print)
    assert problem.startswith("Set-up timed out after 2 s")
    assert problem.endswith("waiting")
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path(root, "pid").read_text()), 0)
