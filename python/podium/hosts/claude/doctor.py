"""What Podium finds on this machine and in this project, and how to call it."""

import shlex
import shutil
from pathlib import Path

from podium.gates.discover import find_checks
from podium.gates.settings import load_settings
from podium.git.repo import Repo
from podium.hosts.claude import client
from podium.model.errors import UserError
from podium.model.places import PLUGIN_ROOT, launcher
from podium.model.text import line


def examine(directory: Path) -> str:
    scripts = PLUGIN_ROOT / "scripts"
    lines = [
        f"Teams: {client.teams().message}",
        "tmux: found" if shutil.which("tmux") else "tmux: not found, so teammates cannot have panes",
        *_project(directory),
        f"To let checks run unprompted, add this rule with /permissions: Bash({launcher()} check *)",
        "From a shell:",
        f"  {shlex.quote(str(launcher()))} --help",
        f"  bash {shlex.quote(str(scripts / 'check-team-availability.sh'))}",
        f"  bash {shlex.quote(str(scripts / 'merge-parallel-results.sh'))} --parallel-group review_verification",
    ]
    return "\n".join(lines)


def _project(directory: Path) -> list[str]:
    try:
        root = Repo.find(directory).root
        checks = find_checks(root, load_settings(root))
    except UserError as error:
        return [f"Problem: {error}"]
    if not checks:
        return ["Problem: no checks were found. List them under `checks:` in .claude/podium.yaml."]
    return [f"Check {line(check.name)}: {line(check.withheld or check.run, 400)}" for check in checks]
