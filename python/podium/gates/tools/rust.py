"""`cargo test`, `cargo clippy`, and the compiler's errors."""

import fcntl
import json
import os
import re
import subprocess
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from podium.gates.output import plain
from podium.gates.receipt import Diagnostic
from podium.gates.shell import text_of
from podium.gates.tools import libtest
from podium.gates.tools.files import Layout, relative, sources, upwards
from podium.gates.tools.relay import Call, Event, calling, calls, record, standing_in
from podium.gates.tools.tool import Launch, Report, Runner, Tool
from podium.model.checks import Check

_OPTIONS = {"test": ["--no-fail-fast"], "clippy": [], "check": [], "build": []}
# These change what cargo prints, and are dropped along with the options that Podium adds itself.
_DROPPED = re.compile(r"-q|--quiet|-v+|--verbose|--no-fail-fast|--locked|--message-format=.*")
_STRICT = re.compile(r"(?:-D ?|--deny[ =])warnings")
_CLIPPY_FILES = ("clippy.toml", ".clippy.toml")
_PIPELINES = (".github/workflows/*.y*ml", ".gitlab-ci.yml")


def _find(folder: Path) -> Iterator[Check]:
    manifest = text_of(folder / "Cargo.toml")
    scope = " --workspace" if _is_workspace(folder) and "default-members" not in manifest else ""
    boundary = "" if _is_workspace(folder) else "Cargo.toml"
    if any(re.search(r"#\[[\w:]*test\b|//[/!] ```", text_of(path)) for path in sources(folder, ".rs", boundary)):
        yield Check("cargo test", f"cargo test{scope}")
    else:
        yield Check("cargo check", f"cargo check{scope}", "types")
    pipelines = "\n".join(text_of(path) for pattern in _PIPELINES for path in upwards(folder)[-1].glob(pattern))
    used = " ".join(re.findall(r"(?m)^[^#\n]*\bcargo (?:\+\S+ )?clippy\b.*", pipelines))
    if used or "lints.clippy" in manifest or any((folder / name).is_file() for name in _CLIPPY_FILES):
        options = "".join(f" {option}" for option in ("--all-targets", "--all-features") if option in used)
        strict = " -- -D warnings" if _STRICT.search(used) else ""
        yield Check("clippy", f"cargo clippy{scope}{options}{strict}", "lint")


def _is_workspace(folder: Path) -> bool:
    return re.search(r"(?m)^\[workspace", text_of(folder / "Cargo.toml")) is not None


def _homes(layout: Layout) -> list[Path]:
    top = [layout.root] if (layout.root / "Cargo.toml").is_file() else []
    return top + [folder for folder in layout.nested("Cargo.toml") if not any(map(_is_workspace, upwards(folder)[1:]))]


def relay(folder: Path, arguments: list[str]) -> int:
    start = next((number for number, word in enumerate(arguments) if not word.startswith(("+", "-"))), 0)
    verb, toolchain = "".join(arguments[start : start + 1]), [word for word in arguments[:1] if word.startswith("+")]
    if verb not in _OPTIONS or "--list" in arguments:
        return subprocess.call(["cargo", *arguments])
    words = "\0".join([*arguments[len(toolchain) : start], *arguments[start + 1 :]])
    given = [word for word in re.sub(r"(--message-format|--manifest-path)\x00", r"\1=", words).split("\0") if word]
    own = [word for word in given if not _DROPPED.fullmatch(word)]
    manifest = [word for word in own if word.startswith("--manifest-path=")]
    query = ["cargo", *toolchain, "metadata", "--no-deps", "--format-version=1", *manifest]
    answer = subprocess.run(query, stdout=subprocess.PIPE, check=False)
    if answer.returncode:
        return answer.returncode
    metadata = json.loads(answer.stdout)
    workspace, target = Path(metadata["workspace_root"]), Path(metadata["target_directory"])
    if verb != "build" and not target.is_relative_to(workspace):
        # Cargo goes by files' times, so in a folder that checkouts share it takes one's programs for another's.
        target = workspace / "target"
        os.environ["CARGO_TARGET_DIR"] = str(target)
    # An error stops the build, which hides those in other crates. So they stay warnings, and fail the run at its end.
    strict = verb == "clippy" and "--" in own and _STRICT.search(" ".join(own)) is not None
    show = None if any(word.startswith("--message-format=json") for word in given) else _rendered
    os.environ.update(CARGO_TERM_QUIET="false", CARGO_TERM_VERBOSE="false")
    with (workspace / "Cargo.toml").open() as turn:
        # Checks run side by side, and one must not take the other's passing Cargo.lock for the project's.
        fcntl.flock(turn, fcntl.LOCK_EX)
        locked = (workspace / "Cargo.lock").exists()
        new_target = "" if target.exists() else str(target)
        facts = {"workspace": str(workspace), "locked": locked, "new_target": new_target, "strict": strict}
        options = ["--message-format=json", *_OPTIONS[verb], *(["--locked"] if locked or "--locked" in given else [])]
        command = ["cargo", *toolchain, verb, *options, *own, *(["--cap-lints", "warn"] if strict else [])]
        try:
            code, events = record(folder, f"cargo-{'build' if '--no-run' in own else verb}", command, facts, show)
        finally:
            _tidy(facts)
    return code or (101 if _diagnostics(events, facts, workspace) else 0)


def _rendered(event: Event) -> str:
    if event.get("reason") == "compiler-message":
        return str(event["message"]["rendered"])
    return "" if "package_id" in event or event.get("reason") == "build-finished" else f"{json.dumps(event)}\n"


def _tidy(facts: Mapping[str, Any]) -> None:
    """Leave nothing that git would show."""
    if not facts["locked"]:
        Path(facts["workspace"], "Cargo.lock").unlink(missing_ok=True)
    if facts["new_target"] and Path(facts["new_target"]).is_dir():
        Path(facts["new_target"], ".gitignore").write_text("*\n")


def _diagnostics(lines: Iterable[Event | str], facts: Mapping[str, Any], root: Path) -> list[Diagnostic]:
    found = {}
    for line in lines:
        if isinstance(line, dict) and line.get("reason") == "compiler-message":
            message = line["message"]
            for span in [span for span in message["spans"] if span["is_primary"]][:1]:
                if message["level"] == "error" or (facts["strict"] and message["code"]):
                    path = relative(Path(facts["workspace"], span["file_name"]), root)
                    text = ": ".join(filter(None, (message["message"], span["label"])))
                    one = Diagnostic(path, (message["code"] or {}).get("code", "compile"), text, span["line_start"])
                    # A library is compiled twice, with and without its tests.
                    found[one, span["column_start"]] = one
    return list(found.values())


def _read(verb: str, launch: Launch) -> Report | None:
    cases, diagnostics, complete, tested = [], [], True, False
    for call in calls(launch, f"cargo-{verb}"):
        if not call.ended:
            _tidy(call.facts)
        built = {"reason": "build-finished", "success": True} in call.lines
        reports = list(_programs(call, launch.root))
        cases += [case for report in reports for case in report.cases]
        diagnostics += _diagnostics(call.lines, call.facts, launch.root)
        complete &= built and call.ended and all(report.complete for report in reports)
        tested |= built and verb == "test"
    return Report(cases, complete, diagnostics) if tested or diagnostics else None


def _programs(call: Call, root: Path) -> Iterator[Report]:
    built = [line for line in call.lines if isinstance(line, dict) and line.get("executable")]
    crates = {Path(line["executable"]).name: Path(line["target"]["src_path"]) for line in built}
    text = plain("\n".join(line for line in call.lines if isinstance(line, str)))
    names = "|".join(map(re.escape, crates))
    parts = re.split(rf"(?m)^ +(?:Running .*/({names})\)|Doc-tests (\S+))$", text)
    source = cache(text_of)
    for program, library, printed in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if program:
            name = partial(libtest.test_id, crate=crates[program], root=root, text=source)
            yield libtest.read(printed, relative(crates[program], root), name)
        else:
            name = partial(libtest.doc_test_id, workspace=Path(call.facts["workspace"]), root=root)
            yield libtest.read(printed, f"{library}::doc", name)


def _manifest(text: str) -> object:
    """What in Cargo.toml chooses tests, assertions and lints. Adding a dependency or a plain target does not."""
    try:
        tables = tomllib.loads(text)
        workspace = tables.get("workspace", {})
        targets = [tables.get("package", {}), tables.get("lib", {}), *tables.get("bin", ()), *tables.get("test", ())]
        switches = ("autotests", "test", "doctest", "harness", "required-features")
        profiles = tables.get("profile", {}).values()
        return (
            [(key, table[key]) for table in targets for key in switches if key in table],
            [
                (key, table[key])
                for table in profiles
                for key in ("debug-assertions", "overflow-checks")
                if key in table
            ],
            [workspace.get(key) for key in ("exclude", "default-members", "lints")],
            {key: part for key, part in tables.get("lints", {}).items() if key != "workspace"},
        )
    except ValueError, TypeError, AttributeError:
        return text


def _cargo_settings(text: str) -> object:
    return re.findall(r"(?m)^.*\b(?:runner|rustflags|rustdocflags|rustc-wrapper|RUST\w+)\b.*", text)


def _command(verb: str) -> str:
    return rf"{calling('cargo')}(?:[+-]\S+ )*{verb}(?: |$)"


_VARIABLES = standing_in("cargo", __name__, "Cargo.toml", "*/Cargo.toml")

CARGO_TEST = Tool(
    find=lambda root: list(_find(root)),
    homes=_homes,
    runner=Runner(_command("test") + "(?!.*--no-run)", partial(_read, "test"), variables=_VARIABLES),
    command=r"(?:^| )cargo ",
    configuration={"Cargo.toml": _manifest, "config.toml": _cargo_settings},
)
CLIPPY = Tool(
    runner=Runner(
        _command("clippy"),
        partial(_read, "clippy"),
        "lint",
        _VARIABLES,
        absent=r"'cargo-clippy' is not installed|no such command: `clippy`",
    ),
    command=r"(?:^| )cargo (?:[+-]\S+ )*clippy(?: |$)",
    configuration=dict.fromkeys(_CLIPPY_FILES, str.strip),
)
CARGO_CHECK = Tool(runner=Runner(_command("check"), partial(_read, "check"), "types", _VARIABLES))
CARGO_BUILD = Tool(runner=Runner(_command("build"), partial(_read, "build"), "build", _VARIABLES))
TOOLS = (CARGO_TEST, CLIPPY, CARGO_CHECK, CARGO_BUILD)
