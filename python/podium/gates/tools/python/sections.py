"""Read parts of TOML and INI files."""

import tomllib
from collections.abc import Callable
from fnmatch import fnmatch
from functools import lru_cache
from typing import Any
lazy import configparser

Part = Callable[[str], object]


@lru_cache(8)
def toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return {}


@lru_cache(8)
def ini(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        return {}
    return {name: dict(parser[name]) for name in parser.sections()}


def at(data: object, *keys: str) -> Any:
    """What is nested under `keys`, or None."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def tables(*names: str) -> Part:
    """The tables of `pyproject.toml` under `tool` with these names."""
    return lambda text: {name: table for name in names if (table := at(toml(text), "tool", name)) is not None}


def sections(*patterns: str) -> Part:
    return lambda text: {name: body for name, body in ini(text).items() if any(fnmatch(name, p) for p in patterns)}
