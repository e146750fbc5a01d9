"""What the formats of a backlog file share: the names of the fields, and the way from entries to tickets."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from msgspec import Struct

from podium.model.text import inert, line, some
from podium.model.work import Ticket
from podium.workflows.planning import graph_objection

MAX_TICKETS = 1000

_SPELLINGS = {
    "id": "id",
    "title": "title",
    "description": "description desc details body",
    "acceptance": "acceptance acceptancecriteria criteria ac donewhen",
    "files": "files file",
    "depends_on": "dependson depends dependon dependencies dependency deps blockedby prerequisites",
    "status": "status state done completed",
}
_FIELDS = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_CLOSED = re.compile(r"\W*(done|closed|completed?|finished|resolved|merged|cancell?ed|won.?t.?(fix|do)|true|yes)\W*")
_PATH = re.compile(r"(?:\{[^{}]*\}|[^,\n])+")
_NOTHING = {"", "-", "none", "nothing", "n/a"}


class Refusal(Exception):
    """A fault in the file, which the caller names."""

    def __init__(self, why: str, line: int | None = None) -> None:
        self.why, self.line = why, line


class Entry(Struct):
    """A ticket as typed."""

    line: int | None
    id: str = ""
    title: str = ""
    description: str = ""
    done: bool = False
    acceptance: list[str] = []
    files: list[str] = []
    depends_on: list[str] = []
    mentions: list[str] = []
    """Words in prose, which are dependencies if they name a ticket."""

    def add(self, name: str, value: str) -> None:
        if name == "status":
            self.done |= is_closed(value)
        elif name == "files":
            self.files += [path.strip(" `") for path in _PATH.findall(value) if path.strip(" `")]
        elif name == "description":
            self.description = f"{self.description}\n{value}".strip()
        elif name in ("acceptance", "depends_on"):
            getattr(self, name).append(value)
        elif getattr(self, name):
            raise Refusal(f"this ticket has more than one `{name}`. Keep one.", self.line)
        else:
            setattr(self, name, value)


def is_closed(status: str) -> bool:
    return bool(_CLOSED.fullmatch(status.lower()))


def field_of(key: str) -> str | None:
    return _FIELDS.get(_letters(key))


def refuse_typo(key: str, number: int | None) -> None:
    """For a key that is no field. Short spellings resemble too many words to be compared."""
    known = [spelling for spelling in _FIELDS if len(spelling) > 5 and spelling != "completed"]
    if close := difflib.get_close_matches(_letters(key), known, n=1, cutoff=0.8):
        raise Refusal(f"`{line(key, 60)}` is not a field. Did you mean `{_FIELDS[close[0]]}`?", number)


def tickets_from(entries: Sequence[Entry]) -> tuple[Ticket, ...]:
    """Those that are not done. A dependency on one that is done is met, and so is left out."""
    left = sum(not entry.done for entry in entries)
    if not left:
        raise Refusal("every ticket is done already." if entries else "there are no tickets in it.")
    if left > MAX_TICKETS:
        raise Refusal(f"there are {left:,} tickets, and a backlog takes at most {MAX_TICKETS:,}. Split the file.")
    by_id = _by_id(entries)
    names = defaultdict(list)
    for id, entry in by_id.items():
        for name in {id.casefold(), f"#{id.casefold()}", entry.title.casefold()}:
            names[name].append(id)
    known = {name: ids[0] for name, ids in names.items() if len(ids) == 1} | {id: id for id in by_id}
    tickets = tuple(_ticket(id, by_id, known) for id, entry in by_id.items() if not entry.done)

    shown = {id: f"{id} (line {entry.line})" if entry.line else id for id, entry in by_id.items()}
    located = [Ticket(shown[t.id], t.title, depends_on=tuple(shown[id] for id in t.depends_on)) for t in tickets]
    if objection := graph_objection(located):
        raise Refusal(objection[0].lower() + objection[1:])
    return tickets


def _by_id(entries: Sequence[Entry]) -> dict[str, Entry]:
    """A default id counts the done entries too, so that ticking one renames no other."""
    typed = {entry.id for entry in entries}
    spare = (f"t{number}" for number in count(len(entries) + 1) if f"t{number}" not in typed)
    by_id: dict[str, Entry] = {}
    for number, entry in enumerate(entries, 1):
        id = entry.id or (next(spare) if f"t{number}" in typed else f"t{number}")
        if first := by_id.get(id):
            both = f"`{line(first.title, 60)}`{f' (line {first.line})' if first.line else ''}"
            raise Refusal(f"{both} and `{line(entry.title, 60)}` both have the id {line(id)}. Change one.", entry.line)
        by_id[id] = entry
    return by_id


def _ticket(id: str, by_id: Mapping[str, Entry], known: Mapping[str, str]) -> Ticket:
    entry = by_id[id]
    title = " ".join(inert(entry.title).split())
    if not title:
        raise Refusal(f"ticket {line(id)} has no title. Give it one, or remove it.", entry.line)
    needs = [name for text in entry.depends_on for name in _names(text, known)]
    if unknown := [name for name in needs if name not in by_id]:
        raise Refusal(
            f"ticket {line(id)} (`{line(entry.title, 60)}`) depends on {some(unknown)}, and no ticket has that id. "
            f"The ids are {some(by_id, 10)}.",
            entry.line,
        )
    needs += [name for text in entry.mentions for name in _names(text, known) if name in by_id and name != id]
    depends_on = tuple(name for name in dict.fromkeys(needs) if not by_id[name].done)
    return Ticket(id, title, tuple(entry.acceptance), entry.description, tuple(entry.files), depends_on)


def _names(text: str, known: Mapping[str, str], separators: Sequence[str] = (r"[,;\n]", r" and | & ")) -> Iterator[str]:
    """The ids in a text such as `a, b and c`. What names no ticket comes as typed."""
    bare = text.strip(" \t`*\"'[].")
    if id := known.get(text) or known.get(bare) or known.get(bare.casefold()):
        yield id
    elif separators:
        for part in re.split(separators[0], text):
            yield from _names(part, known, separators[1:])
    elif bare.lower() not in _NOTHING:
        yield bare


def _letters(key: str) -> str:
    return re.sub(r"[\W_]", "", key.lower())
