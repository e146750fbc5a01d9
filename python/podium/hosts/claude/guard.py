"""The backstop for each role's limits. It stops short cuts and accidents, and is no security boundary.

It runs before every edit and command during a run, so it imports next to nothing.
"""

import re
from pathlib import Path

from podium.hosts.claude.payload import EDIT_TOOLS, Agent, Answer, Payload
lazy from podium.hosts.claude.read_only import only_reads

TOOLS = "^(Agent|Bash|Edit|Write|NotebookEdit|Read|Glob|Grep)$"
EDITORS = {"loid", "attacker"}
READERS = {"specialist"}

_GIT = r"(?:^|[;&|({`\n]|\b(?:if|then|else|do|env|time|xargs|sudo|command)\s)\s*(?:\w+=\S*\s+)*(?:\S*/)?git"
_OPTIONS = r"""(?:\s+(?:-[Cc]\s+(?:"[^"]*"|'[^']*'|\S+)|--[\w-]+(?:=\S+)?))*"""
_RISKY_GIT = re.compile(
    rf"""{_GIT}{_OPTIONS}\s+(
        stash(?!\s+(?:list|show)\b) | worktree(?!\s+list\b)
      | config(?!\s+(?:--get|--list|-l\b|get\b|list\b|\w+\.[\w.-]+[ ]*(?:$|[;&|)\n])))
      | add | rm | mv | am | bisect | apply(?=[^;&|\n]*\s(?:--index|--cached|--3way|-3)\b)
      | reset | clean | checkout | restore | switch | commit | push | pull | merge | rebase | cherry-pick | revert
      | update-ref | gc | prune | branch(?=\s+-(?:[dDmMf]|-delete|-move|-force))
    )(?![\w-])""",
    re.VERBOSE,
)
_STATE_FILE = re.compile(r"(?:team-)?orchestration(?:-\d+)?\.local\.md")
_ARGUMENTS = r"""(?:"[^"]*"|'[^']*'|[^|;&\n"'])*"""
_WRITER = rf"(?:\b(?:sed|perl)(?:\s+-\w+)*\s+(?:-\w*i|--in-place)|\btee\b){_ARGUMENTS}"
_SHELL_EDIT = re.compile(rf"""(?:>\s*(?:"[^"]*"|[^\s|;&"'])*|{_WRITER})(?:"[^"]*|'[^']*)?{_STATE_FILE.pattern}""")


def inspect(payload: Payload, agent: Agent | None) -> Answer | None:
    reason = _about_state(payload) or (agent and _about_role(payload, agent))
    return payload.decide("deny", f"Podium: {reason}") if reason else None


def _about_state(payload: Payload) -> str | None:
    edits_file = payload.tool in EDIT_TOOLS and _STATE_FILE.fullmatch(Path(payload.input.get("file_path", "")).name)
    if edits_file or _SHELL_EDIT.search(payload.input.get("command", "")):
        return "an edit to the state file counts as the user's own override, so only the user may make it."
    return None


def _about_role(payload: Payload, agent: Agent) -> str | None:
    if payload.tool == "Agent":
        return "agents do not start other agents. Do the work yourself."
    if payload.tool in EDIT_TOOLS and agent.role not in EDITORS:
        return "your role changes no files. Put what should change in your report."
    if payload.tool == "Bash" and agent.role in READERS:
        return _about_reading(payload.input.get("command", ""))
    if risky := _RISKY_GIT.search(payload.input.get("command", "")):
        return (
            f"`git {risky[1]}` is off limits, because the branch, index, stash and uncommitted edits are the user's. "
            "Edit files directly. `git show HEAD:PATH` gives a file as it was."
        )
    return None


def _about_reading(command: str) -> str | None:
    if only_reads(command):
        return None
    return (
        "squads only read, so use git (log, show, diff, grep, blame, ls-files), ls, cat, head, tail, wc, grep, rg, "
        "find, sed -n 'N,Mp', sort or jq, with no redirection, substitution or loop, "
        "and put any other command worth running in your report."
    )
