"""The example workflow for GitHub Actions, and its steps run as a runner would."""

import subprocess
from pathlib import Path

import yaml

from support.package import ROOT, Installed, call

FILE = ROOT / "examples/github/podium.yml"
WORKFLOW = yaml.safe_load(FILE.read_text())
STEPS = [step for job in WORKFLOW["jobs"].values() for step in job["steps"]]


def script(name: str) -> str:
    """The `run` script of the step with this name."""
    [found] = [step["run"] for step in STEPS if step.get("name") == name]
    return found


def run_step(name: str, cwd: Path, env: dict[str, str]) -> subprocess.CompletedProcess[str]:
    return call("/bin/bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script(name), cwd=cwd, env=env)


def runner_variables(temp: Path, installed: Installed) -> dict[str, str]:
    """What the steps after the install have, for a pull request to `main`."""
    temp.mkdir()
    (temp / "podium").symlink_to(installed.venv)
    return {"RUNNER_TEMP": str(temp), "GITHUB_BASE_REF": "main", "GITHUB_STEP_SUMMARY": str(temp / "summary.md")}
