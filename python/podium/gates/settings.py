"""Read a project's optional `.claude/podium.yaml`."""

from __future__ import annotations

from pathlib import Path

from podium.model.errors import UserError
from podium.model.settings import SETTINGS_FILE, Settings


def load_settings(root: Path) -> Settings:
    try:
        content = (root / SETTINGS_FILE).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        if (root / SETTINGS_FILE).with_suffix(".yml").exists():
            raise UserError(f"Podium reads {SETTINGS_FILE}. Rename podium.yml to that.") from None
        return Settings()
    except OSError as error:
        raise UserError(f"{SETTINGS_FILE} cannot be read: {error.strerror}. Make it a readable file.") from None

    # Importing yaml takes 38 ms, which a project without settings need not pay in every hook.
    from podium.gates.settings_file import parse

    return parse(content)
