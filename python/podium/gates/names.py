"""Match tests with the names that people and models give them. Pure."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from podium.gates.receipt import Case, Outcome


def outcomes(cases: Sequence[Case], names: Iterable[str]) -> dict[str, Outcome | None]:
    return {name: outcome_of(fitting) for name, fitting in cases_named(cases, names).items()}


def outcome_of(cases: Sequence[Case]) -> Outcome | None:
    """None unless they are of one test. A function passes only if no case of it fails."""
    if len({case.function for case in cases}) != 1:
        return None
    seen = {case.outcome for case in cases}
    return "failed" if "failed" in seen else "passed" if "passed" in seen else "skipped"


def cases_named(cases: Sequence[Case], names: Iterable[str]) -> dict[str, list[Case]]:
    exact, loose = defaultdict(list), defaultdict(list)
    for case in cases:
        for name in {case.id, case.function}:
            exact[name].append(case)
            for spelling in _spellings(name):
                loose[spelling].append(case)
    found = {}
    for name in names:
        tidy = name.strip().strip("`").removeprefix("./").removesuffix("()")
        found[name] = exact.get(tidy) or loose.get(tidy) or loose.get(_as_id(tidy), [])
    return found


def _spellings(name: str) -> set[str]:
    path, *parts = name.split("::")
    ends = ["::".join(parts[start:]) for start in range(len(parts))]
    found = {*ends, ".".join(parts)}
    if path.endswith(".go"):
        packages = tails(path.rpartition("/")[0])
        found |= {f"{package}{mark}{'::'.join(parts)}" for package in packages for mark in (".", "::")}
    elif path.endswith(".rs"):
        modules = _rust_modules(path)
        ends += ["::".join([*modules[start:], *parts]) for start in range(len(modules))]
    return {*found, *ends, *(f"{tail}::{end}" for tail in tails(path) for end in ends)}


def _rust_modules(path: str) -> list[str]:
    """The folders and the file as a path of modules. A crate mostly has the name of the folder above `src`."""
    names = path.removesuffix(".rs").replace("-", "_").split("/")
    return [name for name in names if name not in ("src", "lib", "main", "mod")]


def _as_id(name: str) -> str:
    """Put what a runner prints in the form of a case's id."""
    if subtest := re.fullmatch(r"((?:\S*?(?:\.|::))?(?:Test|Fuzz)\w*)/(.+)", name):
        return f"{subtest[1]}[{subtest[2].replace(' ', '_')}]"
    if example := re.fullmatch(r"(\S+\.rs) - (\S+?)(?: \(line \d+\))?", name):
        return f"{example[1]}::doc::{example[2]}"
    return name.replace(" > ", "::").removeprefix("crate::")


def tails(path: str) -> list[str]:
    """The path as seen from each of its folders."""
    folders = path.split("/")
    return ["/".join(folders[start:]) for start in range(len(folders))]


def is_named(case: Case, text: str) -> bool:
    """Whether `text` speaks of this test. Naming its file is not enough: a plan names every file that it adds to."""
    path, _, name = case.function.rpartition("::")
    if not path:
        return _holds(text, case.path.rpartition("/")[2])
    if _holds(text, name, before="::"):
        files = re.findall(rf"([^\s`'\"(]+?)::(?:\w+::)*{re.escape(name)}(?!\w)", text)
        if any(f"/{case.path}".endswith(f"/{file.removeprefix('./')}") or "." not in file for file in files):
            return True
    # A name such as "adds" is also an ordinary word.
    if re.fullmatch(r"[a-z]+", name):
        return any(f"{quote}{name}{quote}" in text for quote in "`'\"")
    return _holds(text, name)


def _holds(text: str, name: str, before: str = "") -> bool:
    start = before or r"(?<!\w)(?<!::)"
    return name in text and re.search(rf"{start}{re.escape(name)}(?!\w|\.(?:py|[cm]?[jt]s)\b)", text) is not None
