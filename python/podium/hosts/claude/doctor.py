"""Whether Podium can work on this machine and in this project, and the fix for what is amiss."""

import os
import platform
import shlex
import shutil
import subprocess
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path

from podium.engine.examination import Diagnosis, dotted, of_git, of_project, version_in
from podium.git.repo import Repo
from podium.hosts.claude import client
from podium.hosts.claude.preferences import Preferences
from podium.model.errors import UserError
from podium.model.places import PLUGIN_ROOT, launcher
from podium.model.text import count, inert, line

OLDEST_CLIENT = (2, 1, 290)
TESTED_CLIENT = (2, 1, 361)
_UPDATE = "Run `claude update`."
_WIDTH = 72
_MARGIN = 22
_PROJECT = "Project"
_COLOURS = {"ok": "green", "note": "cyan", "warning": "yellow", "problem": "red"}


def examine(directory: Path, *, in_hook: bool = False) -> list[Diagnosis]:
    git, version = of_git(), _client_version()
    try:
        root = Repo.find(directory).root
        project = list(of_project(root))
    except UserError as error:
        root = directory
        project = [Diagnosis("problem", _PROJECT, "no usable git repository", line(str(error), 600))]
    preferences = Preferences(root)
    has_tmux = shutil.which("tmux")
    return [
        _client(version),
        *_hooks(preferences, in_hook),
        _teams(preferences),
        Diagnosis("ok", "tmux", "found")
        if has_tmux
        else Diagnosis("note", "tmux", "not found", "Install it if you want a pane for each teammate."),
        git,
        Diagnosis("ok", "Python", platform.python_version()),  # the launcher starts none that is too old
        *(project if git.level == "ok" else ()),
        _permission(preferences),
    ]


def render(found: list[Diagnosis], style: Callable[..., str] | None = None) -> str:
    problems, warnings = (sum(one.level == level for one in found) for level in ("problem", "warning"))
    blocked = {one.subject for one in found if one.level == "problem"}
    limit = "Only /team-mode can work here" if blocked == {_PROJECT} else "Podium cannot work here"
    verdict = f"{limit}: {count(problems, 'problem')}" if problems else "Podium can work here"
    lines, indent = [verdict + (f", with {count(warnings, 'warning')}." if warnings else "."), ""], " " * _MARGIN
    for one in found:
        first, *rest = [part for text in (one.text, one.fix and f"Fix: {one.fix}") for part in _wrapped(text)]
        level = style(f"{one.level:9}", fg=_COLOURS[one.level]) if style else f"{one.level:9}"
        lines += [f"{level}{one.subject:{_MARGIN - 9}}{first}", *(indent + part for part in rest)]
        lines += [f"  {inert(one.paste)}"] if one.paste else []
    scripts = PLUGIN_ROOT / "scripts"
    lines += [
        "",
        "From a shell:",
        f"  {shlex.quote(str(launcher()))} --help",
        "For scripts that ask whether teams are on, and how the judges stand:",
        f"  bash {shlex.quote(str(scripts / 'check-team-availability.sh'))}",
        f"  bash {shlex.quote(str(scripts / 'merge-parallel-results.sh'))} --parallel-group review_verification",
    ]
    return "\n".join(lines)


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(inert(text), _WIDTH - _MARGIN, break_long_words=False, break_on_hyphens=False)


def _is_in_session() -> bool:
    return "CLAUDECODE" in os.environ


def _client_version() -> tuple[int, ...]:
    """Of the client that this process belongs to, which need not be the one on PATH."""
    agent = os.environ.get("AI_AGENT", "")  # such as claude-code_2-1-358_harness
    if _is_in_session() and agent.startswith("claude-code_") and (version := version_in(agent)):
        return version
    for program in filter(None, (os.environ.get("CLAUDE_CODE_EXECPATH"), shutil.which("claude"))):
        try:
            done = subprocess.run([program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=20)
        except OSError, subprocess.TimeoutExpired:
            continue
        if b"Claude Code" in done.stdout:
            return version_in(done.stdout.decode(errors="replace"))
    return ()


def _client(version: tuple[int, ...]) -> Diagnosis:
    subject, name = "Claude Code", dotted(version)
    if not version:
        fix = "Install it or, if it is somewhere else, run `/podium doctor` in it."
        return Diagnosis("warning", subject, "version unknown: no working `claude` on PATH", fix)
    if version < OLDEST_CLIENT:
        return Diagnosis("problem", subject, f"{name} is too old: Podium needs {dotted(OLDEST_CLIENT)}", _UPDATE)
    if version < TESTED_CLIENT:
        return Diagnosis("warning", subject, f"{name}, and Podium is tested with {dotted(TESTED_CLIENT)}", _UPDATE)
    return Diagnosis("ok", subject, name)


def _hooks(preferences: Preferences, in_hook: bool) -> Iterator[Diagnosis]:
    for broken in preferences.broken:
        yield Diagnosis("warning", "Claude Code", f"ignores {_short(broken)}", "Make that file a valid JSON object.")
    if in_hook:
        yield Diagnosis("ok", "Hooks", "working: one of them gave this answer")
        return
    plugins = [
        name for names in preferences.all("enabledPlugins").values() if isinstance(names, dict) for name in names
    ]
    ours = {name: preferences.get("enabledPlugins", name) for name in plugins if name.startswith("podium@")}
    if any(is_enabled for _, is_enabled in ours.values()):
        yield Diagnosis("ok", "Plugin", "enabled")
    elif ours:
        name, (path, _) = next(iter(ours.items()))
        yield Diagnosis("problem", "Plugin", f"disabled in {_short(path)}", f"Run `/plugin enable {line(name)}`.")
    else:
        fix = (
            "Unless you load it with --plugin-dir, run `podium install` in a shell. "
            "Or, in Claude Code, run the line below and then `/plugin install podium@podium`."
        )
        yield Diagnosis("warning", "Plugin", "not installed", fix, f"/plugin marketplace add {PLUGIN_ROOT}")
    path, is_off = preferences.get("disableAllHooks")
    if is_off:
        cost = "off, so runs have no guards or token counts, and take more requests"
        yield Diagnosis("warning", "Hooks", cost, f"Remove `disableAllHooks` from {_short(path)}.")
    else:
        yield Diagnosis("ok", "Hooks", "not turned off; `/podium doctor` tries them")


def _teams(preferences: Preferences) -> Diagnosis:
    path, value = preferences.get("env", client.TEAMS_VARIABLE)
    # A session has already put its settings' `env` into the environment.
    env = {client.TEAMS_VARIABLE: str(value)} if path and not _is_in_session() else os.environ
    if not client.teams(env).available:
        fix = f"Set {client.TEAMS_VARIABLE}=1 and restart Claude Code."
        return Diagnosis("note", "Teams", "off, so a build takes one step at a time", fix)
    return Diagnosis("ok", "Teams", "on")


def _permission(preferences: Preferences) -> Diagnosis:
    start = shlex.join([str(launcher()), "check"])
    found = preferences.rule_for(f"{start} --step r1.check.0 --dir /project")
    if not found:
        text = "no rule in your settings files lets checks run unprompted"
        return Diagnosis("warning", "Permission", text, "Allow this with /permissions:", f"Bash({start} *)")
    decision, rule, path = found
    if decision == "allow":
        return Diagnosis("ok", "Permission", f"checks run unprompted, by this rule in {_short(path)}", paste=rule)
    text = f"the `{decision}` rule {line(rule)} in {_short(path)} covers every check"
    fix = "Remove it, and allow this with /permissions:"
    return Diagnosis("problem" if decision == "deny" else "warning", "Permission", text, fix, f"Bash({start} *)")


def _short(path: Path | None) -> str:
    assert path
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)
