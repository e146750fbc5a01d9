"""Read the commands in tox's settings."""

import os
import re
from collections.abc import Mapping

from msgspec import Struct

from podium.gates import shell
from podium.gates.tools.python.sections import at, ini, toml

FILES = ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml")
ROOT = "{toxinidir}"
"""The one substitution that is left for the shell."""

_CONDITION = re.compile(r"([\w!{},.-]+):\s+(.*)")
# Factors that the plain test run has: Python's version, or only the lack of another.
_USUAL = re.compile(r"(?:^|,)(?:py[\d{]|py$|tests?\b|unit|![\w.]+(?:-![\w.]+)*(?:,|$))")
_PLACES = {
    r"\{(?:tox_?root|tox_ini_dir)\}": ROOT,
    r"\{(?:env_?python|base_?python)\}": "python",
    r"\{env_?bin_?dir\}(?:/|\{/\})": "",
    r"\{/\}": "/",
    r"\{:\}": ":",
    r"\{posargs\}|(?<!\S)\[\](?!\S)": "",
    r"\{(?:posargs|env:\w+):((?:[^{}]|\{\w+\})*)\}": r"\1",
}


class Environment(Struct, frozen=True):
    name: str
    """Empty for the one that the others inherit from."""
    commands: list[shell.Step]
    occasional: list[shell.Step]
    """Those that only some factor turns on."""
    variables: Mapping[str, str]
    folder: str


def environments(file: str, text: str) -> list[Environment]:
    if file.endswith(".toml"):
        settings = toml(text) if file == "tox.toml" else at(toml(text), "tool", "tox")
        if legacy := at(settings, "legacy_tox_ini"):
            return environments("tox.ini", str(legacy))
        base, others = at(settings, "env_run_base"), at(settings, "env")
        tables = {"": base} | (others if isinstance(others, dict) else {})
        return [_from_toml(name, table, base) for name, table in tables.items() if isinstance(table, dict)]
    found = ini(text)
    return [
        _from_ini(name.partition(":")[2], found.get("testenv", {}) | section, found)
        for name, section in found.items()
        if name.partition(":")[0] == "testenv"
    ]


def is_resolved(word: str) -> bool:
    """False for what names a place in tox's own environment, or a variable without a default."""
    return not re.search(r"\{.*\}", word.replace(ROOT, ""))


def _from_ini(name: str, section: Mapping[str, str], found: Mapping[str, Mapping[str, str]]) -> Environment:
    def lines(*keys: str, usual: bool = True) -> list[str]:
        text = next((section[key] for key in keys if key in section), "")
        text = re.sub(r"\{\[([^]]+)\](\w+)\}", lambda match: at(found, match[1], match[2]) or "", text)
        kept = []
        for line in re.sub(r"\s#.*", "", text).replace("\\\n", " ").splitlines():
            match = _CONDITION.fullmatch(line.strip())
            if usual == (not match or bool(_USUAL.search(match[1]))):
                kept.append(_substituted(match[2] if match else line).strip())
        return [line for line in kept if line]

    def commands(usual: bool) -> list[shell.Step]:
        return [step for line in lines("commands", usual=usual) for step in shell.split(line)]

    pairs = (line.partition("=") for line in lines("setenv", "set_env"))
    variables = {key.strip(): value.strip() for key, _, value in pairs}
    folder = _folder("".join(lines("changedir", "change_dir")[:1]))
    return Environment(name, commands(True), commands(False), variables, folder)


def _from_toml(name: str, table: dict[str, object], base: object) -> Environment:
    def words(item: object) -> list[str]:
        if isinstance(item, list):
            return [word for part in item for word in words(part)]
        if isinstance(item, dict):
            return words(item.get("default", []))
        return [word] if (word := _substituted(str(item))) else []

    commands, variables, folder = (table.get(key, at(base, key)) for key in ("commands", "set_env", "change_dir"))
    return Environment(
        name,
        [step for step in map(words, commands) if step] if isinstance(commands, list) else [],
        [],
        {key: "".join(words(value)) for key, value in variables.items()} if isinstance(variables, dict) else {},
        _folder("".join(words(folder or ""))),
    )


def _substituted(text: str) -> str:
    for pattern, replacement in _PLACES.items():
        text = re.sub(pattern, replacement, text)
    return text


def _folder(text: str) -> str:
    return os.path.normpath(text.replace(ROOT, ".")) if is_resolved(text) else "."
