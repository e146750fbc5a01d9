"""JUnit XML, for any runner that a check's `junit` setting points to."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from podium.gates.receipt import Case, Outcome
from podium.gates.tools.files import relative, sources
from podium.gates.tools.tool import Launch, Report, Runner, Tool

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_FAILURES = ("failure", "error")
_DEEPEST = 50
_NOT_SOURCE = (".xml", ".class", ".o", ".md", ".txt", ".json", ".log")


def _read(launch: Launch) -> Report | None:
    from glob import glob
    from xml.etree.ElementTree import ParseError, parse

    if not launch.check.junit:
        return None
    found = glob(launch.check.junit, root_dir=launch.root, recursive=True, include_hidden=True)  # noqa: PTH207
    paths = [path for name in sorted(found) if (path := launch.root / name).is_file()]
    # The second time cannot be set, so an old report with a date in the future stays old.
    fresh = [path for path in paths if min(path.stat().st_mtime, path.stat().st_ctime) >= launch.began]
    if not fresh:
        return None
    cases: list[Case] = []
    complete, place = True, _places(launch.root)
    for path in fresh:
        try:
            cases += _cases(parse(path).getroot(), "", "", place)
        except (OSError, ParseError, ValueError, LookupError):
            complete = False
    return Report(cases, complete, last=_comes_last(launch))


def _comes_last(launch: Launch) -> bool:
    """Whether the step that writes the report is the last: it is the only one, or the only one to name the report."""
    steps = [step for step in launch.steps if step[0] != "cd"]
    stem = re.split(r"[*?\[]", launch.check.junit)[0].rstrip("/")
    naming = [step for step in steps if step[0] not in ("rm", "mkdir") and stem and stem in " ".join(step)]
    return len(steps) == 1 or naming == steps[-1:]


def _cases(node: Element, suite: str, file: str, place: Callable[[str, str], str]) -> Iterator[Case]:
    name, file = node.get("name", ""), node.get("file", file)
    failures = [child for child in node if child.tag in _FAILURES]
    # The text holds a stack, which changes with any edit, so it is the signature only where there is no message.
    reasons = "\n".join(one.get("message") or one.text or "" for one in failures)
    message = "\n".join(
        dict.fromkeys(text.strip() for one in failures for text in (one.get("message"), one.text) if text)
    )
    if node.tag == "testcase":
        skipped = node.find("skipped") is not None or node.get("status") in ("notrun", "skipped", "disabled")
        outcome: Outcome = "failed" if failures else "skipped" if skipped else "passed"
        # TAP numbers its tests, and a new one moves the numbers of the rest.
        name = re.sub(r"^\d+ - |\(\)$", "", name)
        yield Case(f"{place(file, node.get('classname') or suite)}::{name}", outcome, message, reasons)
        return
    inner = [case for child in node if child.tag.startswith("test") for case in _cases(child, name, file, place)]
    yield from inner
    counted = any(node.get(key, "").strip("0") for key in ("failures", "errors"))
    if failures or (counted and all(case.outcome != "failed" for case in inner)):
        # Its numbers often count the failed tests, so they change when one is fixed.
        message = message or "The report counts a failure outside any test."
        yield Case(place(file, name), "failed", message, re.sub(r"\d+", "", reasons))


def _places(root: Path) -> Callable[[str, str], str]:
    """Give `PATH::GROUP` for a file and a class name, either of which a report may leave out."""

    def key(name: str) -> str:
        return re.sub(r"[\W_]+", "/", name).strip("/")

    @cache
    def index() -> dict[str, set[str]]:
        files = defaultdict(set)
        for path in (path.relative_to(root) for path in sources(root) if path.suffix not in _NOT_SOURCE):
            for parts in (path.parts, (*path.parts[:-1], path.stem)):
                for start in range(len(parts)):
                    files[key("/".join(parts[start:]))].add(str(path))
        return files

    @cache
    def place(file: str, group: str) -> str:
        if file and (root / file).is_file():
            path = relative(root / file, root)
            inner = group.rpartition(".")[2]
            return path if f"/{key(group)}/" in f"/{key(path)}/" or not inner else f"{path}::{inner}"
        parts = re.split(r"[.$]", group)
        for length in range(min(len(parts), _DEEPEST), 0, -1):
            if len(found := index().get(key("/".join(parts[:length])), ())) == 1:
                return "::".join([*found, *parts[length:]])
        return "::".join(filter(None, (file, group))) or "tests"

    return place


JUNIT = Tool(runner=Runner(command=r"(?!)", read=_read, reads_junit=True))
TOOLS = (JUNIT,)
