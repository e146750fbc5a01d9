"""Squads and lenses are Markdown files: the plugin's own, and those that a project adds or lays over them."""

import re
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from podium.engine import front_matter
from podium.engine.commands import Command
from podium.engine.target import target_of
from podium.git import diff, spans
from podium.git.repo import Repo
from podium.model.errors import UserError
from podium.model.places import PLUGIN_ROOT
from podium.model.squad import MOST_PARTS, NAME, Assignment, Lens, Squad
from podium.model.text import line, some

OWN_LENSES = ".claude/podium/specialists"
OWN_SQUADS = ".claude/podium/squads"
LONGEST_LENS = 20_000
_LISTS = ("files", "words", "specialists", "more", "scope")
_OF_AN_AGENT = ("name", "tools", "disallowedTools", "model", "color")
"""These are passed over, so that the file of a Claude Code agent serves as a lens."""


def assignment(
    repo: Repo, directory: Path, command: Command, flags: Mapping[str, str], words: str, doubtful: Collection[Path]
) -> Assignment:
    library = Library(repo.root, doubtful)
    if command.options["workflow"] == "route":
        squads, wanted = library.squads(), list(library.lenses)
    else:
        name = command.name
        if "squad" not in command.options:
            name, words = [*re.split(r"(?<![,\s])\s+", words, maxsplit=1), ""][:2]
            more, words = command.parse(words, needs_task=False)
            flags = {**flags, **more}
        squads = {name: _adjusted(library.pick(name), flags)}
        wanted = []
    names = dict.fromkeys([*wanted, *(name for squad in squads.values() for name in squad.specialists)])
    lenses = {name: library.lens(name) for name in names}
    target = target_of(repo, directory, words, flags.get("base"))
    if (late := re.match(r"--([\w-]+)", target.goal)) and late[1] in command.flags:
        raise UserError(f"Put {late[0]} before the scope. Usage: /{command.name} {command.hint}")
    return Assignment(squads, lenses, target, tuple(library.set_aside))


def from_the_branch(repo: Repo) -> set[Path]:
    """The files that the branch's commits change. They are under review, so they must not steer it."""
    span = spans.branch_span(repo) if (repo.root / OWN_LENSES).parent.is_dir() else None
    return {repo.root / change.path for change in diff.changed(repo, span.old, "HEAD")} if span else set()


def _adjusted(squad: Squad, flags: Mapping[str, str]) -> Squad:
    everyone = squad.specialists + (squad.more if "all" in flags else ())
    if (parts := int(flags.get("parts", squad.parts))) > MOST_PARTS:
        raise UserError(f"--parts can be {MOST_PARTS} at most. To read more, name one part of the scope at a time.")
    return replace(
        squad, specialists=tuple(dict.fromkeys(everyone)), parts=parts, thorough=squad.thorough or "parts" in flags
    )


class Library:
    def __init__(self, root: Path, doubtful: Collection[Path] = ()) -> None:
        """A doubtful file may add a name, which the user then has to call, but replaces none of the plugin's."""
        self.set_aside: list[str] = []

        def own(folder: str, ours: Collection[str]) -> dict[str, Path]:
            files = front_matter.files(root / folder)
            aside = [name for name, path in files.items() if name in ours and path in doubtful]
            self.set_aside += [f"{folder}/{name}.md" for name in aside]
            return {name: path for name, path in files.items() if name not in aside}

        self.lenses = front_matter.files(PLUGIN_ROOT / "agents/specialists")
        self._commands = front_matter.files(PLUGIN_ROOT / "commands")
        self.lenses |= own(OWN_LENSES, self.lenses)
        self._own = own(OWN_SQUADS, self._commands)

    def lens(self, name: str) -> Lens:
        if name not in self.lenses:
            raise _unknown("specialist", name, self.lenses, f"Your own go in {OWN_LENSES}/NAME.md.")
        path = self.lenses[name]
        fields, text = front_matter.read(path, needs_fields=False)
        if not 0 < len(text.strip()) <= LONGEST_LENS:
            raise UserError(f"{path} must say what the specialist looks for, in {LONGEST_LENS:,} characters at most.")
        if not re.match(NAME, name):
            raise UserError(f"Rename {path}: a specialist's name is up to 40 small letters, digits and hyphens.")
        fields = {key: value for key, value in fields.items() if key not in _OF_AN_AGENT}
        return _checked({**fields, "text": text.strip()}, Lens, str(path))

    def squad(self, name: str) -> Squad | None:
        fields, place = {}, self._commands.get(name)
        if place:
            fields = front_matter.read(place)[0].get("metadata", {}).get("squad", {})
        if name in self._own:
            own, purpose = front_matter.read(place := self._own[name])
            fields = {**fields, **own, **({"purpose": purpose.strip()} if purpose.strip() else {})}
        elif not fields:
            return None
        squad = _checked(fields, Squad, str(place))
        for lens in (*squad.specialists, *squad.more):
            if lens not in self.lenses:
                raise UserError(f"{place}: {_unknown('specialist', lens, self.lenses, '')}")
        return squad

    def squads(self) -> dict[str, Squad]:
        return {name: squad for name in self._commands | self._own if (squad := self.squad(name))}

    def pick(self, name: str) -> Squad:
        """A squad by its name, or one made of the specialists in a list with commas."""
        if squad := self.squad(name):
            return squad
        names = tuple(name.replace(",", " ").split())
        if squads := [one for one in names if one not in self.lenses and self.squad(one)]:
            raise UserError(f"{squads[0]} is a squad, and a list holds only specialists. Name it alone.")
        if len(names) < 2 and name.strip(", ") not in self.lenses:
            where = f"Your own go in {OWN_SQUADS}/NAME.md and {OWN_LENSES}/NAME.md."
            raise _unknown("squad or specialist", name, [*self.squads(), *self.lenses], where)
        return Squad(names)


def _checked[T: (Lens, Squad)](fields: Mapping[str, Any], kind: type[T], place: str) -> T:
    if unknown := sorted(fields.keys() - set(kind.__struct_fields__)):
        known = ", ".join(key for key in kind.__struct_fields__ if key != "text")
        raise UserError(f"{place} has the unknown key {some(unknown)}. The keys are {known}.")
    lists = {key for key, value in fields.items() if isinstance(value, str) and key in _LISTS}
    fields = {**fields, **{key: [item.strip() for item in fields[key].split(",") if item.strip()] for key in lists}}
    try:
        return msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        advice = " A scope is change, release or project." if "$.scope" in str(error) else ""
        raise UserError(f"{place} is not valid: {line(str(error).replace('$.', ''))}.{advice}") from None


def _unknown(what: str, name: str, known: Iterable[str], advice: str) -> UserError:
    names = sorted(known)
    close = get_close_matches(name[:40].lower(), names, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"There are {', '.join(names)}. {advice}"
    return UserError(f"There is no {what} {line(name, 40)!r}. {hint}")
