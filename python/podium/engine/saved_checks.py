"""Add confirmed checks to the project's settings, and leave the rest of that file as it is."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

lazy import yaml

from podium.gates.settings import load_settings
from podium.model.checks import Check
from podium.model.errors import UserError
from podium.model.places import is_there
from podium.model.settings import SETTINGS_FILE
lazy from podium.gates.settings_file import LineError, parse


def save(root: Path, checks: Mapping[str, str], setup: str | None) -> tuple[Check, ...]:
    settings, path = load_settings(root), root / SETTINGS_FILE
    if settings.checks is None:
        added = {"checks": dict(checks)} | ({"setup": setup} if setup and not settings.setup else {})
        kept = path.read_bytes().rstrip() + b"\n" if is_there(path) else b""
        # A key with no value may be there already, and must not be there twice.
        kept = re.sub(rf"(?m)^(?=(?:{'|'.join(added)}):)".encode(), b"# ", kept)
        content = kept + yaml.safe_dump(added, sort_keys=False, width=1000, allow_unicode=True).encode()
        try:
            settings = parse(content)
        except LineError:
            entries = json.dumps(added, ensure_ascii=False)
            raise UserError(f"Podium cannot add to {SETTINGS_FILE} as it is written. Put in it: {entries}") from None
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    return settings.checks or ()
