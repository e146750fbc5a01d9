"""Whether a person is looking, and wants colour."""

import os
from typing import TextIO


def is_rich(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
