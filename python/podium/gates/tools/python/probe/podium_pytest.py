"""A pytest plugin that gives each start a report of its own, beside any that the project asks for.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import os
import time
from typing import Any

_REPORTS = "PODIUM_PROBE_REPORTS"


def pytest_configure(config: Any) -> None:
    # Withheld while the tests run, so that neither workers nor the runs that tests start report.
    folder = os.environ.pop(_REPORTS, None)
    if folder is None:
        return
    from _pytest.junitxml import LogXML

    config.add_cleanup(lambda: os.environ.update({_REPORTS: folder}))
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    coverage = getattr(config.pluginmanager.get_plugin("_cov"), "options", None)
    if coverage:
        # Or an old failure would keep pytest-cov from checking its threshold.
        coverage.no_cov_on_fail = False
    stem = os.path.join(folder, f"pytest-{time.time():.6f}-{os.getpid()}")
    # Only the xunit1 format names each test's file.
    config.pluginmanager.register(LogXML(stem + ".xml", None, family="xunit1"))
    config.pluginmanager.register(_Progress(stem + ".unfinished"))


class _Progress:
    """Keeps a file for as long as a session has not reached its end."""

    def __init__(self, path: str) -> None:
        self.path, self.stopped = path, False

    def pytest_sessionstart(self) -> None:
        open(self.path, "w").close()

    def pytest_keyboard_interrupt(self) -> None:
        self.stopped = True

    def pytest_internalerror(self) -> None:
        self.stopped = True

    def pytest_sessionfinish(self, session: Any) -> None:
        if not (self.stopped or session.shouldstop or session.shouldfail):
            os.remove(self.path)
