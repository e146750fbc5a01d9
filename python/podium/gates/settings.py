"""Read a project's optional `.claude/podium.yaml`."""

from pathlib import Path

from podium.model.errors import UserError
from podium.model.settings import SETTINGS_FILE, Settings
lazy from podium.gates.settings_file import parse


def load_settings(root: Path) -> Settings:
    try:
        content = (root / SETTINGS_FILE).read_bytes()
    except FileNotFoundError, NotADirectoryError:
        if (root / SETTINGS_FILE).with_suffix(".yml").exists():
            raise UserError(f"Podium reads {SETTINGS_FILE}. Rename podium.yml to that.") from None
        return Settings()
    except OSError as error:
        raise UserError(f"{SETTINGS_FILE} cannot be read: {error.strerror}. Make it a readable file.") from None

    return parse(content)
