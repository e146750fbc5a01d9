"""Find how a project itself calls a tool: in tox's settings, its Makefile or its workflows."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

lazy import yaml

from podium.gates import makefiles, shell
from podium.gates.shell import Step, text_of
from podium.gates.tools.python import tox
from podium.gates.tools.python.interpreter import starting
from podium.gates.tools.python.sections import at

_SHELLS_WORK = re.compile(r"[$`<>{}]")


def arguments(step: Step, program: str) -> Step | None:
    """The words after `program`, or None if `step` starts something else."""
    if not re.search(starting(program), " ".join(step)):
        return None
    ends = (n for n in range(len(step), 0, -1) if re.search(rf"(?:^|[ /])(?:{program})$", " ".join(step[:n])))
    # `uv run --with mypy mypy` names it twice, and `mypy src/mypy` does too.
    end = next((n for n in ends if re.fullmatch(starting(program), " ".join(step[:n]))), None)
    return None if end is None else step[end:]


def calls(root: Path, program: str, wanted: Callable[[Step], bool] = lambda words: True) -> list[Step]:
    """The arguments of each call of `program`, from the first file that has any."""
    for pattern in _SOURCES:
        for path in sorted(root.glob(pattern)):
            if found := [words for words in calls_in(pattern, program, text_of(path)) if wanted(words)]:
                return found
    return []


def calls_in(source: str, program: str, text: str) -> list[Step]:
    if program.partition(" ")[0] not in text:
        return []
    found = (arguments(step, program) for step in _SOURCES[source](text))
    plain = (tuple(words) for words in found if words is not None and not _SHELLS_WORK.search(" ".join(words)))
    return [list(words) for words in dict.fromkeys(plain)]


@lru_cache(8)
def from_yaml(text: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        return None


def items(data: object) -> list[Any]:
    return list(data.values()) if isinstance(data, dict) else data if isinstance(data, list) else []


def _from_tox(file: str, text: str) -> list[Step]:
    found = [one for one in tox.environments(file, text) if one.folder == "."]
    steps = [step for one in found for step in (*one.commands, *one.occasional)]
    return [[word.replace(tox.ROOT, ".") for word in step] for step in steps]


def _from_make(text: str) -> list[Step]:
    lines = [line for rule in makefiles.of_make(text, ()).targets.values() for line in rule.lines]
    return [step for line in lines if not line.endswith("|| true") for step in _from_script(line)]


def _from_workflow(text: str) -> list[Step]:
    if "working-directory" in text:
        return []
    steps = [step for job in items(at(from_yaml(text), "jobs")) for step in items(at(job, "steps"))]
    return [found for step in steps for found in _from_script(str(at(step, "run") or ""))]


def _from_script(script: str) -> list[Step]:
    steps = shell.split(re.sub(r"(?m)(?:^|\s)#.*", "", script))
    return [] if any(step[0] == "cd" for step in steps) else steps


_SOURCES: Mapping[str, Callable[[str], list[Step]]] = {
    **{file: partial(_from_tox, file) for file in tox.FILES},
    "Makefile": _from_make,
    ".github/workflows/*.y*ml": _from_workflow,
}
AT_THE_TOP = (*tox.FILES, "Makefile")
