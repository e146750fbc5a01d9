"""Write the reference pages into the folder given. A field's meaning is the docstring under it."""

import ast
import inspect
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import click
import msgspec
import msgspec.inspect as types

from podium.engine import front_matter
from podium.engine.squad_files import Library
from podium.gates.settings_file import KIND_WORDS, MODELS
from podium.model.checks import Check
from podium.model.places import PLUGIN_ROOT
from podium.model.settings import PRESETS, SETTINGS_FILE, ArenaSettings, Settings
from podium.model.squad import Deliverable, Squad
from podium.ui.cli import cli
from podium.workflows import arena_actions, reports, routing, squad_actions

Blocks = Iterator[str]
NOTICE = "<!-- Written by scripts/reference. Edit the source, and run that. -->"
GUIDES = {
    "build": "build.md",
    "deep-dive": "build.md#reusing-a-survey",
    "backlog": "backlog.md",
    "arena": "arena.md",
    "squad": "squads.md",
    "route": "squads.md#routing",
    "team": "teams.md",
    None: "runs.md",
}
REPORTS = (
    ("explore", "riko", reports.Exploration),
    ("plan", "senku", reports.Plan),
    ("implement", "loid", reports.Implementation),
    ("review", "lawliet", reports.Review),
    ("verify", "alphonse", reports.Verification),
    ("inspect", "specialist", squad_actions.Inspection),
    ("judge", "specialist, in a squad", squad_actions.Judgement),
    ("route", "specialist", routing.Triage),
    ("attack", "attacker", arena_actions.Attacks),
    ("judge", "specialist, in an arena", arena_actions.Refereeing),
)


def command_line() -> Blocks:
    yield "# The command line"
    yield "Every command takes `--help`, and exits 2 for a usage error. `RUN` is an id such as `r3`."
    yield from _subcommands(click.Context(cli, info_name="podium"))


def _subcommands(parent: click.Context) -> Blocks:
    assert isinstance(parent.command, click.Group)
    for name in parent.command.list_commands(parent):
        command = parent.command.get_command(parent, name)
        if not command or command.hidden:
            continue
        context = click.Context(command, parent, info_name=name)
        yield f"## {context.command_path}"
        if usage := [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]:
            yield f"`{context.command_path} {' '.join(usage)}`"
        for paragraph in inspect.cleandoc(command.help or "").split("\n\n"):
            is_example = paragraph.startswith("\b")
            yield f"```sh\n{inspect.cleandoc(paragraph[1:])}\n```" if is_example else paragraph
        records = (param.get_help_record(context) for param in command.params if isinstance(param, click.Option))
        if options := list(filter(None, records)):
            yield _table(("option", "effect"), ((f"`{flag}`", text.replace("  [", " [")) for flag, text in options))
        if isinstance(command, click.Group):
            yield from _subcommands(context)


def slash_commands() -> Blocks:
    yield "# Slash commands"
    yield "Flags come before the task. Each command's name links to its guide, which explains them."
    rows = []
    for path in (*sorted(PLUGIN_ROOT.glob("commands/*.md")), *sorted(PLUGIN_ROOT.glob("skills/*/SKILL.md"))):
        fields, _ = front_matter.read(path)
        guide = GUIDES[front_matter.dig(fields, "metadata", "workflow")]
        rows.append((f"[`/{fields['name']}`](../{guide})", f"`{fields['argument-hint']}`", fields["description"]))
    yield _table(("command", "arguments", "what it does"), rows)

    squads = _library().squads()
    yield "## Rosters"
    yield "A squad reads the first of its [scopes](../squads.md#scope) that is not empty."
    yield _table(
        ("squad", "[specialists](agents.md#specialists)", "delivers, with its findings", "scope", "tokens", "parts"),
        (
            (
                f"`/{name}`",
                ", ".join(squad.specialists) + (f"; with `--all`, also {', '.join(squad.more)}" if squad.more else ""),
                squad.deliverable.title if squad.deliverable else "",
                ", ".join(squad.scope),
                f"{squad.tokens:,}",
                str(squad.parts),
            )
            for name, squad in squads.items()
        ),
    )
    yield "## Signals"
    yield "[`/route`](../squads.md#routing) calls a squad for a request that shows two of its signals."
    yield _table(
        ("squad", "signals"),
        (
            (f"`/{name}`", "<br>".join(f"`{signal}`: {meaning}" for signal, meaning in squad.signals.items()))
            for name, squad in squads.items()
        ),
    )


def agents() -> Blocks:
    yield "# Agents"
    yield "Each name links to the prompt. [Guards](../safety.md#guards) narrow what an agent may do with its tools."
    rows = []
    for name, path in front_matter.files(PLUGIN_ROOT / "agents").items():
        fields, _ = front_matter.read(path)
        tools = f"Only {fields['tools']}" if "tools" in fields else f"All but {fields['disallowedTools']}"
        kinds = dict.fromkeys(f"`{kind}`" for kind, role, _ in REPORTS if role.partition(",")[0] == name)
        rows.append((_link(name, path), ", ".join(kinds), tools))
    yield _table(("agent", "[reports](reports.md)", "tools"), rows)
    yield "The `custom` agents stand in for a role whose prompt a project [replaces](../roles.md#instructions)."
    yield "## Specialists"
    library = _library()
    rows_of_lenses = ((_link(name, path), library.lens(name).description) for name, path in library.lenses.items())
    yield _table(("lens", "field"), rows_of_lenses)


def settings() -> Blocks:
    yield "# Settings and their defaults"
    yield f"## `{SETTINGS_FILE}`"
    yield "[Settings](../settings.md) has an example."
    yield _keys(Settings)
    yield "### A check"
    yield _keys(Check, internal=("name", "withheld"))
    yield "### Kinds"
    yield "The first row that has a word of the check's name decides. Any other check is of the kind `tests`."
    yield _table(("kind", "words"), ((f"`{kind}`", _codes(sorted(words))) for kind, words in KIND_WORDS.items()))
    yield "### Presets"
    yield f"A model is one of {_codes(MODELS)}."
    yield _table(
        ("role", *(f"`{name}`" for name in PRESETS)),
        (
            (f"`{role}`", *(", then ".join(preset[role]) for preset in PRESETS.values()))
            for role in sorted(PRESETS["budget"])
        ),
    )
    yield "### `arena`"
    yield _keys(ArenaSettings)
    yield "## A squad's file"
    yield "[Your own specialists and squads](../own-squads.md) has an example."
    yield _keys(Squad)
    yield "### `deliverable`"
    yield _keys(Deliverable)


def _keys(kind: type, internal: Sequence[str] = ()) -> str:
    info, meanings = types.type_info(kind), _meanings(kind)
    assert isinstance(info, types.StructType)
    fields = (field for field in info.fields if field.name not in internal)
    return _table(("key", "default", "meaning"), ((f"`{f.name}`", _default(f), meanings[f.name]) for f in fields))


def _default(field: types.Field) -> str:
    if field.required:
        return "required"
    value = field.default
    if value in (msgspec.NODEFAULT, None, "", ()) or isinstance(value, msgspec.Struct):
        return ""
    return f"`{value}`" if isinstance(value, str) else f"`{json.dumps(value)}`".replace('"', "")


def report_formats() -> Blocks:
    yield "# Agents' reports"
    yield (
        "An agent's last message ends in one JSON object, of the type for its step's kind. Unknown fields are ignored."
        "\nA `?` marks a field that may be left out, and `text` is a string that is not blank. A teammate in an"
        "\n[ad-hoc team](../teams.md) answers in plain text."
    )
    yield _table(("kind", "agent", "type"), ((f"`{kind}`", role, f"`{one.__name__}`") for kind, role, one in REPORTS))
    found: list[Any] = [one for _, _, one in REPORTS]
    shapes = [_shape(one, found) for one in found]  # the list grows by the types that these hold
    for title, part in (("Reports", shapes[: len(REPORTS)]), ("Their parts", shapes[len(REPORTS) :])):
        yield f"## {title}"
        yield "```text\n" + "\n\n".join(part) + "\n```"


def _shape(kind: type, found: list[Any]) -> str:
    info, meanings = types.type_info(kind), _meanings(kind)
    assert isinstance(info, types.StructType)
    lines = [kind.__name__]
    for field in sorted(info.fields, key=lambda field: not field.required):
        text = f"  {field.name}{'' if field.required else '?'}: {_spelt(field.type, found)}"
        lines.append(f"{text:<36}  # {meanings[field.name]}" if field.name in meanings else text)
    return "\n".join(lines)


def _spelt(info: types.Type, found: list[Any]) -> str:
    match info:
        case types.StructType():
            found += [] if info.cls in found else [info.cls]
            return info.cls.__name__
        case types.VarTupleType():
            least = f" {info.min_length} or more" if info.min_length else ""
            most = f" up to {info.max_length}" if info.max_length else ""
            return f"[{_spelt(info.item_type, found)}]{least}{most}"
        case types.DictType():
            return f"{{{_spelt(info.key_type, found)}: {_spelt(info.value_type, found)}}}"
        case types.UnionType():
            return " | ".join(_spelt(one, found) for one in info.types)
        case types.LiteralType():
            return " | ".join(map(json.dumps, info.values))
        case types.StrType():
            return "text" if info.pattern else "string"
    return {types.IntType: "integer", types.BoolType: "boolean", types.NoneType: "null"}[type(info)]


def _meanings(kind: type) -> dict[str, str]:
    found = {}
    for owner in (owner for owner in reversed(kind.__mro__) if owner.__module__.startswith("podium.")):
        definition = ast.parse(inspect.getsource(owner)).body[0]
        assert isinstance(definition, ast.ClassDef)
        for pair in pairwise(definition.body):
            match pair:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    found[name] = " ".join(text.split())
    return found


def _library() -> Library:
    """That of a folder with no squads or lenses of its own."""
    return Library(PLUGIN_ROOT / "docs")


def _link(name: str, path: Path) -> str:
    return f"[{name}](../../{path.relative_to(PLUGIN_ROOT)})"


def _codes(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (heads, *rows)]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]])


PAGES = {
    "cli.md": command_line,
    "commands.md": slash_commands,
    "agents.md": agents,
    "settings.md": settings,
    "reports.md": report_formats,
}

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for file, page in PAGES.items():
        (folder / file).write_text("\n\n".join([NOTICE, *page()]) + "\n", encoding="utf-8")
