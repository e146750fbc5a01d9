"""Attach to pytest and unittest if they are imported."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any


def _add_plugin(module: Any) -> None:
    module.default_plugins += ("podium_pytest",)
    options = os.environ.get("PYTEST_ADDOPTS", "")
    os.environ["PYTEST_ADDOPTS"] = options.replace(os.environ.get("PODIUM_PROBE_OPTIONS", ""), "")
    _load("podium_pytest")


def _watch_runner(module: Any) -> None:
    _load("podium_unittest").watch(module.TextTestRunner)


def _load(name: str) -> Any:
    """By its path, since the project may have changed `sys.path` by now."""
    from importlib.util import module_from_spec, spec_from_file_location

    spec: Any = spec_from_file_location(name, os.path.join(os.path.dirname(__file__), name + ".py"))
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class _AfterImport:
    def __init__(self, actions: dict[str, Callable[[Any], None]]) -> None:
        self.actions = actions

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> Any:
        if name not in self.actions:
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, path)
        if spec:
            execute = spec.loader.exec_module

            def exec_module(module: Any) -> None:
                execute(module)
                self.actions[name](module)

            spec.loader.exec_module = exec_module
        return spec


sys.meta_path.insert(0, _AfterImport({"_pytest.config": _add_plugin, "unittest.runner": _watch_runner}))
