"""scripts/podium, in a copy of the plugin whose lock names one local wheel and whose program reports what it got."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parents[1]
PROGRAM = """
import json, os, sys
import pinned

def main():
    seen = {"arguments": sys.argv[1:], "stdin": sys.stdin.read(), "cwd": os.getcwd(), "env": dict(os.environ)}
    print(json.dumps({**seen, "program": __file__, "prefix": sys.prefix, "pinned": pinned.VALUE}))
    return 3 if "fail" in sys.argv else 0
"""


def write(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(text)
    path.chmod(mode)


class Machine:
    """A home, a project and a plugin, all at awkward paths, and a PATH with only what the launcher may need."""

    def __init__(self, folder):
        self.plugin, self.project = folder / "it's a $plugin", folder / "my project"
        self.bin, self.wheels = folder / "bin", folder / "wheels"
        self.env = {"HOME": str(folder / "my home"), "PATH": str(self.bin)}
        self.data = folder / "my home" / ".local" / "share" / "podium"
        self.launcher, self.shim = self.plugin / "scripts" / "podium", self.data / "bin" / "podium"
        for path in (self.project, self.bin, self.wheels):
            path.mkdir()
        for tool in ("chmod", "mkdir", "mv", "readlink", "rm", "sed"):
            (self.bin / tool).symlink_to(shutil.which(tool))
        (self.bin / "python3").symlink_to(Path(sys.executable).resolve())
        (self.bin / "uv").symlink_to(find_uv_bin())
        shutil.copytree(ROOT / "scripts", self.plugin / "scripts")
        write(self.plugin / "python" / "podium" / "__init__.py", "")
        write(self.plugin / "python" / "podium" / "__main__.py", PROGRAM)
        self.lock(1)

    def lock(self, version, checksum=None):
        wheel, info = self.wheels / f"pinned-{version}-py3-none-any.whl", f"pinned-{version}.dist-info"
        with zipfile.ZipFile(wheel, "w") as archive:
            archive.writestr("pinned.py", f"VALUE = {version}")
            archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: pinned\nVersion: {version}\n")
            archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            archive.writestr(f"{info}/RECORD", f"pinned.py,,\n{info}/METADATA,,\n{info}/WHEEL,,\n{info}/RECORD,,\n")
        pin = f"pinned=={version} --hash=sha256:{checksum or hashlib.sha256(wheel.read_bytes()).hexdigest()}"
        text = f"# digest: v{version}\n--no-index\n--find-links {self.wheels.as_uri()}\n{pin}\n"
        write(self.plugin / "requirements" / "runtime.txt", text)

    def start(self, *command):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            command or [self.launcher], cwd=self.project, env=self.env, text=True, start_new_session=True, **pipes
        )

    def run(self, *command, stdin=""):
        process = self.start(*command)
        stdout, stderr = process.communicate(stdin, timeout=120)
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)

    def seen(self, *command):
        done = self.run(*command)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path.resolve())


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_first_use_builds_an_environment_whatever_the_project_has_set(machine, installer):
    if installer == "pip":
        pytest.importorskip("ensurepip")
        (machine.bin / "uv").unlink()
    write(machine.project / "uv.toml", "not [toml")
    write(machine.project / ".python-version", "2.7")
    for module in ("pinned", "podium", "json", "venv", "sitecustomize"):
        write(machine.project / f"{module}.py", "raise SystemExit('the project was imported')")
    before = sorted(machine.project.iterdir())
    for name in ("PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV", "UV_PYTHON", "UV_PROJECT", "PIP_TARGET"):
        machine.env[name] = str(machine.project)

    first, second = machine.run(), machine.run()

    assert first.returncode == 0, first.stderr
    assert "first use" in first.stderr
    assert json.loads(first.stdout)["prefix"] == str(machine.data / "envs" / "v1")
    assert (machine.data / "envs" / "v1" / "bin" / "pip").exists() == (installer == "pip")
    assert (second.stdout, second.stderr) == (first.stdout, "")
    assert sorted(machine.project.iterdir()) == before


def test_arguments_input_directory_and_status_pass_through_even_on_first_use(machine):
    arguments = ["fail", "", "-c", "a 'b' \"c\" $(d) *\n🎉"]
    done = machine.run(machine.launcher, *arguments, stdin="a report\n")
    seen = json.loads(done.stdout)
    assert (seen["arguments"], seen["stdin"], seen["cwd"]) == (arguments, "a report\n", str(machine.project))
    assert done.returncode == 3


@pytest.mark.parametrize("locale", [{}, {"LC_CTYPE": "C"}])
def test_nothing_leaks_into_the_environment_of_checks(machine, locale):
    machine.env |= {"PYTHONPATH": "src", "root": "mine", "data": "mine", **locale}
    for _ in ("first use", "warm"):
        env = machine.seen()["env"]
        set_by_the_system = {"PWD", "SHLVL", "_", "__CF_USER_TEXT_ENCODING"}
        assert {name: env[name] for name in env.keys() - set_by_the_system} == machine.env


def test_a_warm_start_needs_no_other_program_and_writes_nothing(machine):
    plugin = machine.plugin.rename(machine.plugin.with_name("plain plugin"))
    machine.env["PYTHONDONTWRITEBYTECODE"] = "1"
    machine.seen(plugin / "scripts" / "podium")
    assert list(plugin.glob("python/podium/__pycache__/__main__.*.pyc"))
    for tool in machine.bin.iterdir():
        write(tool, f"#!/bin/sh\n: >'{machine.data}/{tool.name} was run'\n", 0o755)
    before = {path: path.lstat().st_mtime_ns for path in machine.data.rglob("*")}
    assert machine.seen(plugin / "scripts" / "podium")["pinned"] == 1
    assert {path: path.lstat().st_mtime_ns for path in machine.data.rglob("*")} == before


def test_it_runs_through_symlinks_and_without_exec_bits(machine):
    (machine.bin / "relative").symlink_to(os.path.relpath(machine.launcher, machine.bin))
    (machine.project / "link").symlink_to(machine.bin / "relative")
    for path in (machine.plugin / "scripts").rglob("*"):
        path.chmod(0o644 if path.is_file() else 0o755)
    assert machine.seen("/bin/sh", "link")["pinned"] == 1
    assert machine.seen(machine.shim, "a b")["arguments"] == ["a b"]


def test_the_shim_follows_the_copy_used_last(machine):
    other = shutil.copytree(machine.plugin, machine.plugin.with_name("newer"))
    for plugin in (machine.plugin, other, machine.plugin):
        machine.seen(plugin / "scripts" / "podium")
        assert Path(machine.seen(machine.shim)["program"]).is_relative_to(plugin)
    shutil.rmtree(machine.plugin)
    done = machine.run(machine.shim)
    assert done.returncode == 1
    assert "moved or is gone" in done.stderr


def test_a_shim_that_cannot_be_written_is_skipped_silently(machine):
    machine.seen()
    shutil.rmtree(machine.shim.parent)
    machine.shim.parent.touch()
    done = machine.run()
    assert (done.returncode, done.stderr) == (0, "")


def test_a_new_lock_gets_a_new_environment_under_xdg_data_home(machine, tmp_path):
    machine.env["XDG_DATA_HOME"] = str(tmp_path / "data")
    machine.seen()
    machine.lock(2)
    assert machine.seen()["pinned"] == 2
    assert sorted(path.parent.name for path in tmp_path.glob("data/podium/envs/*/ready")) == ["v1", "v2"]


def test_simultaneous_first_uses_build_once(machine):
    processes = [machine.start() for _ in range(4)]
    outputs = [process.communicate(timeout=120) for process in processes]
    assert [json.loads(stdout)["pinned"] for stdout, _ in outputs] == [1] * 4
    assert sum("first use" in stderr for _, stderr in outputs) == 1


def test_a_set_up_that_was_killed_is_done_again(machine):
    started = machine.bin / "started"
    write(machine.bin / "uv", f"#!/bin/sh\n: >'{started}'\nexec {shutil.which('sleep')} 60\n", 0o755)
    with machine.start() as process:
        deadline = time.monotonic() + 60
        while not started.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGKILL)
    assert (machine.data / "envs" / "v1" / "bin" / "python").exists()
    (machine.bin / "uv").unlink()
    (machine.bin / "uv").symlink_to(find_uv_bin())
    assert machine.seen()["pinned"] == 1


def test_an_environment_whose_python_was_removed_is_rebuilt(machine):
    python = Path(machine.seen()["prefix"]) / "bin" / "python"
    python.unlink()
    python.symlink_to("gone")
    assert machine.seen()["pinned"] == 1


@pytest.mark.parametrize("style", ["--symlinks", "--copies"])
def test_the_environment_outlives_the_project_venv_that_was_active(machine, style):
    venv = machine.project / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", style, venv], check=True)
    machine.env["PATH"] = f"{venv / 'bin'}:{machine.bin}"
    machine.seen()
    assert not list(venv.rglob("pinned*"))
    shutil.rmtree(venv)
    done = machine.run()
    assert (done.returncode, done.stderr) == (0, "")


def test_an_old_default_python_is_passed_over(machine):
    (machine.bin / "python3").rename(machine.bin / "python3.15")
    write(machine.bin / "python3", "#!/bin/sh\nexit 1\n", 0o755)
    assert machine.seen()["pinned"] == 1


def test_no_fitting_python_is_one_line_and_exit_1(machine):
    (machine.bin / "uv").unlink()
    write(machine.bin / "python3", "#!/bin/sh\necho broken >&2\nexit 2\n", 0o755)
    done = machine.run()
    assert (done.returncode, done.stdout) == (1, "")
    [line] = done.stderr.splitlines()
    assert "Python 3.15 or newer" in line


def test_a_package_with_the_wrong_hash_fails_the_set_up_until_it_is_right(machine):
    machine.lock(1, checksum="0" * 64)
    done = machine.run()
    assert (done.returncode, done.stdout) == (1, "")
    log = machine.data / "envs" / "v1.log"
    assert done.stderr.splitlines()[1:] == [f"podium: could not install its dependencies. See {log}, then retry."]
    assert "hash mismatch" in log.read_text().lower()
    machine.lock(1)
    assert machine.seen()["pinned"] == 1


@pytest.mark.parametrize(("blocked", "advice"), [("data", "XDG_DATA_HOME"), ("lock", "Install the plugin again")])
def test_a_damaged_install_is_one_line_and_exit_1(machine, blocked, advice):
    write(machine.data if blocked == "data" else machine.plugin / "requirements" / "runtime.txt", "")
    done = machine.run()
    assert (done.returncode, done.stdout) == (1, "")
    [line] = done.stderr.splitlines()
    assert advice in line
