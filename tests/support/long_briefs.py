"""Briefs that are too long, and an agent who reads what they leave out."""

import re
from pathlib import Path

from podium.demo import sample
from podium.demo.server import call

LAST_CRITERION = "The very last criterion holds."
LONG_TICKET = sample.TICKET | {"acceptance": ["It works. " * 12_000 + LAST_CRITERION]}


def left_out(text):
    """The file that a brief names, with its long lines joined again."""
    found = re.search(r"^They are in: (.*)$|See lines \d+ to \d+ of (.*)\]$", text, re.MULTILINE)
    return Path(found[1] or found[2]).read_bytes().decode().replace("↩\n", "") if found else ""


def reader(brief):
    """A Loid who reads the end of the plan, and then gives up."""
    last = int(re.findall(r"^- The plan.*: lines \d+ to (\d+)$", brief.text, re.MULTILINE)[0])
    read = call("Read", file_path=brief.field("They are in"), offset=last - 10, limit=11)
    return [[read], {"status": "blocked", "summary": "Only looking."}]
