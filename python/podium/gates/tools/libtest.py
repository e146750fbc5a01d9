"""Read what Rust's test programs print. Stable Rust has no format for machines."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from podium.gates.receipt import Case, Outcome
from podium.gates.tools.files import relative
from podium.gates.tools.tool import Report

_DEEPEST = 50
_BEGINNING = re.compile(r"(?m)^running (\d+) tests?$")
_SUMMARY = re.compile(r"test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured")
# What a test's child process prints can come before a name, and between it and the outcome.
_TEST = re.compile(
    r"test (\S+|(?>\S[^\n]{0,500}? - )[^\n]{0,1000}?\(line \d+\))"
    r"(?: - (?:should panic|compile|compile fail))? \.\.\. (ignored|FAILED|ok)?"
)
_NOISE = re.compile(
    r"(?m)^stack backtrace:\n(?: .*\n?)*|^note: .*RUST_BACKTRACE.*\n?|(?<=') \(\d+\)(?= panicked)|-[0-9a-f]{16}\b"
)


def read(text: str, program: str, name: Callable[[str], str]) -> Report:
    """The tests of one program. If that has a harness of its own, it is one test, called `program`."""
    failed = re.search(r"(?m)^error: (?:doc)?test failed", text) is not None
    cases: list[Case] = []
    complete = True
    for total, body, summary in _runs(text):
        progress, _, details = body.partition("\nfailures:\n")
        listed = set(re.findall(r"(?m)^    (.+)", details.rpartition("\nfailures:\n")[2]))
        parts = re.split(r"(?m)^---- (.+) stdout ----$", details.rpartition("\nfailures:\n")[0])
        messages = dict(zip(parts[1::2], parts[2::2], strict=True))
        found = dict(_TEST.findall(progress))
        outcomes: list[Outcome] = []
        for test, word in found.items():
            if test in listed or word == "FAILED":
                outcomes.append("failed")
            elif word or summary:
                outcomes.append("skipped" if word == "ignored" else "passed")
            else:
                continue
            message = _NOISE.sub("", messages.get(test, "")).strip()
            cases.append(Case(name(test), outcomes[-1], message, message))
        complete &= summary is not None and len(found) == total and outcomes.count("failed") == int(summary[2])
    if failed and all(case.outcome != "failed" for case in cases):
        message = _NOISE.sub("", re.sub(r"(?m)^(?:test .*|running .*|error: \d+ targets? failed:(?s:.*))", "", text))
        cases.append(Case(program, "failed", message, message))
    elif not _BEGINNING.search(text):
        cases.append(Case(program, "passed"))
    return Report(cases, complete)


def _runs(text: str) -> Iterator[tuple[int, str, re.Match[str] | None]]:
    """Doc tests come in several runs. A summary of another size belongs to a run that a test started."""
    position = 0
    while beginning := _BEGINNING.search(text, position):
        total = int(beginning[1])
        summaries = _SUMMARY.finditer(text, beginning.end())
        summary = next((found for found in summaries if sum(map(int, found.groups())) == total), None)
        position = summary.start() if summary else len(text)
        yield total, text[beginning.end() : position], summary


def doc_test_id(test: str, workspace: Path, root: Path) -> str:
    """Without the line, which moves with every edit above it."""
    path, _, item = re.sub(r" ?\(line \d+\)$", "", test).partition(" -")
    return f"{relative(workspace / path, root)}::doc::{item.strip() or 'crate'}"


def test_id(test: str, crate: Path, root: Path, text: Callable[[Path], str]) -> str:
    """Follow the test's modules from the crate's first file. Those without a file of their own are its groups."""
    *modules, function = test.split("::", _DEEPEST)
    file, folder = crate, crate.parent
    groups: list[str] = []
    for module in modules:
        name = module.removeprefix("r#")
        candidates = [folder / f"{name}.rs", folder / name / "mod.rs"]
        moved = f"mod {module};" in text(file) and re.search(
            rf'#\[path\s*=\s*"([^"]+)"\][^;{{]*\bmod {re.escape(module)};', text(file)
        )
        if moved:
            file = (folder if groups else file.parent) / moved[1]
            folder, groups = file.parent, []
        elif f"mod {module} {{" not in text(file) and (own := next(filter(text, candidates), None)):
            file, folder, groups = own, folder / name, []
        else:
            folder, groups = folder / name, [*groups, module]
    return "::".join([relative(file, root), *groups, function])
