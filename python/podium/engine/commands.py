"""A slash command's file is its definition: `argument-hint` gives its flags and their types, `metadata` the rest."""

import re
from typing import Any

from msgspec import Struct

from podium.engine import front_matter
from podium.model.errors import UserError
from podium.model.places import PLUGIN_ROOT
from podium.model.text import line

MAX_TASK = 200_000
_FLAG = re.compile(r"\s*--(?:([A-Za-z][\w-]*)(?:=(\S*))?)?(?=\s|$)")
_VALUE = re.compile(r"\s+(\S+)")


class Command(Struct, frozen=True):
    name: str
    hint: str
    options: dict[str, Any]

    @property
    def flags(self) -> dict[str, bool]:
        """Each flag, and whether it takes a value."""
        return {name: bool(value) for name, value in re.findall(r"\[--([\w-]+)( [A-Z]+)?\]", self.hint)}

    def parse(self, arguments: str, needs_task: bool = True) -> tuple[dict[str, str], str]:
        """Split off the leading flags. The rest is the task, exactly as typed but for the space around it."""
        flags, at = {}, 0
        while found := _FLAG.match(arguments, at):
            name, value, at = found[1], found[2], found.end()
            if name is None:
                break
            if name not in self.flags:
                raise self._misuse(f"Unknown flag --{line(name, 40)}.")
            if self.flags[name] and not value:
                if not (following := _VALUE.match(arguments, at)):
                    raise self._misuse(f"--{name} needs a value.")
                value, at = following[1], following.end()
            elif value is not None and not self.flags[name]:
                raise self._misuse(f"--{name} takes no value.")
            if f"[--{name} N]" in self.hint and not re.fullmatch(r"[1-9][0-9]{0,11}", value):
                raise self._misuse(f"--{name} takes a whole number of 1 or more, not {line(value, 40)!r}.")
            flags[name] = value or ""
        task = arguments[at:].strip()
        if needs_task and not task and "<" in self.hint and "from" not in flags:
            raise self._misuse("The task is missing.")
        if len(task) > MAX_TASK:
            raise UserError(f"The task is over {MAX_TASK:,} characters. Put the details in a file, and name that.")
        return flags, task

    def _misuse(self, what: str) -> UserError:
        return UserError(f"{what} Usage: /{self.name} {self.hint}")


def load(name: str) -> Command:
    files = {path.stem: path for path in (PLUGIN_ROOT / "commands").glob("*.md") if path.stem != "podium"}
    files |= {path.parent.name: path for path in (PLUGIN_ROOT / "skills").glob("*/SKILL.md")}
    name = name.removeprefix("/").removeprefix("podium:")
    if name not in files:
        raise UserError(f"Unknown command {line(name, 40)!r}. The commands are {', '.join(sorted(files))}.")
    fields, _ = front_matter.read(files[name])
    return Command(name, fields["argument-hint"], fields["metadata"])
