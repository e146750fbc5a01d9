import pytest

from podium.gates.discover import find_checks
from podium.gates.gate import Gate
from podium.gates.settings import load_settings
from podium.git.snapshot import take
from podium.model.checks import Check
from podium.model.settings import Settings


class Run:
    """A gate whose base is committed and checked."""

    def __init__(self, project, files, checks=None, mentions="", timeout=60):
        project.commit(files)
        if isinstance(checks, str):
            checks = (Check("test", checks),)
        checks = checks or find_checks(project.root, load_settings(project.root))
        self.project, self.progress = project, []
        self.gate = Gate(
            project.repo, "r1", checks, Settings(timeout=timeout), base=take(project.repo), mentions=mentions
        )
        self.base = self.gate.baseline.check(self.progress.append)

    def check(self, files=None):
        self.project.write(files or {})
        return self.gate.check(self.gate.base, adopt=True, progress=self.progress.append)

    def snapshot(self):
        return self.gate.snapshot(self.gate.base, adopt=True)

    @property
    def executions(self):
        return sum(": running " in line for line in self.progress)


@pytest.fixture
def start(project, monkeypatch):
    # The plugins of Podium's own environment would double the time that each sample suite takes.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return lambda files, checks=None, **options: Run(project, files, checks, **options)
