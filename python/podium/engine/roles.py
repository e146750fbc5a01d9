"""A project's own instructions for a role."""

from collections.abc import Collection
from pathlib import Path

from podium.engine import front_matter
from podium.model.errors import UserError
from podium.model.events import Instructions
from podium.model.roles import ROLES

OWN_ROLES = ".claude/podium/agents"
LONGEST = 20_000


def instructions(root: Path, doubtful: Collection[Path] = ()) -> dict[str, Instructions]:
    found = {}
    for path in front_matter.files(root / OWN_ROLES).values():
        if path in doubtful:
            continue
        if path.stem.lower() not in ROLES:
            raise UserError(f"{path} is for no role. Name it after one of {', '.join(ROLES)}.")
        fields, text = front_matter.read(path, needs_fields=False)
        replace = str(fields.pop("replace", "false")).lower()
        if fields or replace not in ("true", "false"):
            raise UserError(f"{path}: the front matter can hold only `replace: true` or `replace: false`.")
        if not 0 < len(text.strip()) <= LONGEST:
            raise UserError(f"{path} must hold the instructions, in {LONGEST:,} characters at most.")
        found[path.stem.lower()] = Instructions(text.strip(), replace == "true")
    return found
