"""Python's test runners, linters and type checkers."""

from podium.gates.tools.python.linters import FLAKE8, MYPY, PYRIGHT, RUFF, RUFF_FORMAT
from podium.gates.tools.python.runners import PYTEST, UNITTEST
from podium.gates.tools.python.suites import SUITES

__all__ = ["PYTEST", "TOOLS", "UNITTEST"]

TOOLS = (SUITES, PYTEST, UNITTEST, MYPY, PYRIGHT, RUFF, RUFF_FORMAT, FLAKE8)
