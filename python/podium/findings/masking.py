"""Mask the secrets in a whole report."""

from collections.abc import Collection, Iterator
from typing import Any

import msgspec

from podium.findings.secrets import mask, secrets_in

_NOT_PROSE = {"id", "agent", "severity", "file", "blocks", "cycle", "finding", "found_by", "cleared_by"}
_BETWEEN = "\n\0\n"


def masked[T](report: T, known: Collection[str] = ()) -> T:
    """A secret that shows as one in any of its texts is hidden in all of them."""
    data = msgspec.json.decode(msgspec.json.encode(report))
    slots = list(_slots(data))
    # One pass over all the text is many times quicker than one for each field.
    whole = _BETWEEN.join(holder[key].replace("\0", "") for holder, key in slots)
    hidden = mask(whole, {*known, *secrets_in(whole)})
    if hidden == whole:
        return report
    for (holder, key), text in zip(slots, hidden.split(_BETWEEN), strict=True):
        holder[key] = text
    return msgspec.convert(data, type(report))


def _slots(holder: Any, skipped: Collection[str] = _NOT_PROSE) -> Iterator[tuple[Any, Any]]:
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        if key in skipped:
            continue
        if isinstance(value, str):
            yield holder, key
        elif isinstance(value, dict | list):
            # A project names the fields of a deliverable's entries, and all of them are prose.
            yield from _slots(value, () if key == "entries" else skipped)
