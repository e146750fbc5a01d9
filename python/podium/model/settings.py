"""What a project may set in `.claude/podium.yaml`."""

from msgspec import Struct

from podium.model.checks import Check
from podium.model.roles import ROLES

SETTINGS_FILE = ".claude/podium.yaml"
_BUDGET: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((*ROLES, "judge"), ("sonnet",)),
    **{"riko": ("haiku",), "router": ("haiku",), "loid": ("sonnet", "opus")},
}
PRESETS: dict[str, dict[str, tuple[str, ...]]] = {
    "budget": _BUDGET,
    "balanced": _BUDGET | {"riko": ("sonnet",), **dict.fromkeys(("senku", "lawliet", "judge"), ("opus",))},
    "quality": dict.fromkeys(_BUDGET, ("opus",)) | {"router": ("sonnet",)},
}
ROUNDS = 3
SCORES = {
    **{"critical": 8, "high": 5, "medium": 3, "low": 1, "info": 0, "rejected": -1},  # for the attackers
    **{"held": 5, "fixed": 2, "open": -5, "tampered": -5},  # for the builders
}


class ArenaSettings(Struct, frozen=True):
    attackers: dict[str, str] = {}
    """Names and lenses, in place of the command's own."""
    scores: dict[str, int] = {}
    """Points, in place of the defaults for the keys that it names."""


class Settings(Struct, frozen=True):
    checks: tuple[Check, ...] | None = None
    """Names and commands, in place of all that Podium would find. `{}` means no checks."""
    timeout: int = 1800
    """Seconds for each check, and for setting up a checkout."""
    setup: str | None = None
    """A command that prepares each worktree and each temporary checkout of the base, in place of Podium's own."""
    copy: tuple[str, ...] = ()
    """Untracked files, folders or globs, from the project's root, to copy into those before `setup`."""
    models: dict[str, tuple[str, ...]] = {}
    """A preset, or for each role its model and then those to move to when it makes no progress."""
    max_iterations: int = 10
    """Rounds of implementing and judging. The default is also the most."""
    max_parallel: int = 4
    """How many tickets of a backlog are built at once."""
    arena: ArenaSettings = ArenaSettings()
    """The arena's attackers and scores."""
