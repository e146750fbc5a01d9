"""JUnit XML: what all its dialects share, and any runner that a check's `junit` setting points to."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
lazy from glob import glob
lazy from xml.etree.ElementTree import Element, ParseError, parse

from podium.gates.receipt import Case
from podium.gates.tools.files import relative, sources
from podium.gates.tools.tool import Launch, Report, Runner, Tool

_FAILURES = ("failure", "error")
_RETRIES = ("flakyFailure", "flakyError")
_DEEPEST = 50
_NOT_SOURCE = (".xml", ".class", ".o", ".md", ".txt", ".json", ".log")


def load(path: Path) -> Element | None:
    try:
        return parse(path).getroot()
    except OSError, ParseError, ValueError, LookupError:
        return None


def case_of(test: Element, name: str, explain: Callable[[list[Element]], tuple[str, str]]) -> Case:
    """`explain` gives the message and the signature for the test's failures."""
    if failures := _failures(test):
        return Case(name, "failed", *explain(failures))
    if test.find("skipped") is not None or test.get("status") in ("notrun", "skipped", "disabled"):
        return Case(name, "skipped")
    return Case(name, "passed", retried=any(child.tag in _RETRIES for child in test))


def _failures(node: Element) -> list[Element]:
    return [child for child in node if child.tag in _FAILURES]


def _read(launch: Launch) -> Report | None:
    if not launch.check.junit:
        return None
    found = glob(launch.check.junit, root_dir=launch.root, recursive=True, include_hidden=True)  # noqa: PTH207
    paths = [path for name in sorted(found) if (path := launch.root / name).is_file()]
    # The second time cannot be set, so an old report with a date in the future stays old.
    fresh = [path for path in paths if min(path.stat().st_mtime, path.stat().st_ctime) >= launch.began]
    if not fresh:
        return None
    tops, place = list(map(load, fresh)), _places(launch.root)
    cases = [case for top in tops if top is not None for case in _cases(top, "", "", place)]
    return Report(cases, None not in tops, last=_comes_last(launch))


def _comes_last(launch: Launch) -> bool:
    """Whether the step that writes the report is the last: it is the only one, or the only one to name the report."""
    steps = [step for step in launch.steps if step[0] != "cd"]
    stem = re.split(r"[*?\[]", launch.check.junit)[0].rstrip("/")
    naming = [step for step in steps if step[0] not in ("rm", "mkdir") and stem and stem in " ".join(step)]
    return len(steps) == 1 or naming == steps[-1:]


def _cases(node: Element, suite: str, file: str, place: Callable[[str, str], str]) -> Iterator[Case]:
    name, file = node.get("name", ""), node.get("file", file)
    if node.tag == "testcase":
        # TAP numbers its tests, and a new one moves the numbers of the rest.
        name = re.sub(r"^\d+ - |\(\)$", "", name)
        yield case_of(node, f"{place(file, node.get('classname') or suite)}::{name}", _explain)
        return
    inner = [case for child in node if child.tag.startswith("test") for case in _cases(child, name, file, place)]
    yield from inner
    counted = any(node.get(key, "").strip("0") for key in ("failures", "errors"))
    if (failures := _failures(node)) or (counted and all(case.outcome != "failed" for case in inner)):
        message, reasons = _explain(failures)
        # Its numbers often count the failed tests, so they change when one is fixed.
        message = message or "The report counts a failure outside any test."
        yield Case(place(file, name), "failed", message, re.sub(r"\d+", "", reasons))


def _explain(failures: list[Element]) -> tuple[str, str]:
    texts = dict.fromkeys(text.strip() for one in failures for text in (one.get("message"), one.text) if text)
    # The text holds a stack, which changes with any edit, so it is the signature only where there is no message.
    return "\n".join(texts), "\n".join(one.get("message") or one.text or "" for one in failures)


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
