"""A real project for the benchmarks, the source release of toolz 1.0.0, and scripted agents who work on it."""

import os
import subprocess
import sys
import tarfile
from pathlib import Path

from podium.demo import client, sample
from podium.demo.cast import Brief, Move, Part
from podium.demo.install import CACHE, python_environment
from podium.demo.server import call
from support.backlog import OBSERVED, ticket

RELEASE = "toolz-1.0.0"
TASK = "Add a function that counts a dictionary's values"
SMALL_AND_LARGE = ("toolz/recipes.py", "toolz/dicttoolz.py")
FURTHER = (
    *(
        f"toolz/{name}.py"
        for name in ("utils", "compatibility", "sandbox/core", "sandbox/parallel", "curried/operator")
    ),
    *(f"toolz/tests/test_{name}.py" for name in ("utils", "recipes", "curried", "tlz")),
)
"""Each read is of another file, since the client answers a repeated one with a line."""


def files() -> dict[str, str]:
    archive = CACHE / f"{RELEASE}.tar.gz"
    if not archive.exists():
        fetch = ("download", "--quiet", "--no-deps", "--no-binary", "toolz", "--dest", str(CACHE), "toolz==1.0.0")
        subprocess.run([Path(sys.base_prefix, "bin/python3"), "-m", "pip", *fetch], check=True)
    with tarfile.open(archive) as release:
        members = {one.name.partition("/")[2]: file for one in release if (file := release.extractfile(one))}
        return {name: file.read().decode() for name, file in members.items()} | {
            ".gitignore": "__pycache__/\n.*_cache/\n"
        }


def search_path() -> str:
    """Its Python has pytest and none of the plugins that Podium's own tests use."""
    return f"{python_environment('demo') / 'bin'}{os.pathsep}{client.search_path()}"


def parts(
    explore: int = 1,
    plan: int = 1,
    build: int = 1,
    review: int = 1,
    verify: int = 1,
    first: str = SMALL_AND_LARGE[0],
    riko_plans: bool = False,
) -> dict[str, Part]:
    """Each number is how many files that agent reads, one to a request."""

    def reads(brief: Brief, times: int) -> list[Move]:
        return [[call("Read", file_path=f"{brief.field('Directory')}/{path}")] for path in (first, *FURTHER)[:times]]

    def implement(brief: Brief) -> list[Move]:
        name = brief.field("Ticket") if "\nTicket: " in brief.text else "tally"
        source = f"def {name}(d):\n    return len(set(d.values()))\n"
        test = f"from toolz.{name} import {name}\n\n\ndef test_it():\n    assert {name}({{1: 2, 3: 2}}) == 1\n"
        edits = brief.write(f"toolz/{name}.py", source) + brief.write(f"toolz/tests/test_{name}.py", test)
        return [*reads(brief, build), edits, brief.check(), sample.DONE]

    tickets = {"tickets": [ticket("tally")]}
    found = {"summary": "Each family of functions has a module.", "files": [{"path": first, "why": "is alike"}]}
    return {
        "explore": lambda brief: [*reads(brief, explore), found | (tickets if riko_plans else {})],
        "plan": lambda brief: [*reads(brief, plan), {"summary": "One new module."} | tickets],
        "implement": implement,
        "review": lambda brief: [*reads(brief, review), sample.APPROVAL],
        "verify": lambda brief: [*reads(brief, verify), OBSERVED],
    }
