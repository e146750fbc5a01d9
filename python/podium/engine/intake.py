"""Find the report at the end of an agent's message, and check it."""

import json
import re
from itertools import islice
from typing import Any, cast

import msgspec
lazy import jsonschema

from podium.model.errors import UserError
from podium.model.text import inert, line
from podium.workflows.actions import Ask
lazy from podium.findings.masking import masked

MAX_MESSAGE = 1_000_000
FAULTS_SHOWN = 6
_OPENING = re.compile(r'\{\s*"')
_INSIDE_SOMETHING = re.compile(r"\s*[,\]}]")


class InvalidReport(UserError):
    """Its message is written for the agent."""


def parse[R](message: str, ask: Ask[R]) -> R:
    if len(message) > MAX_MESSAGE:
        raise InvalidReport(f"The message is over {MAX_MESSAGE:,} characters. Send the report alone, and shorter.")
    if ask.returns is str:
        if not message.strip():
            raise InvalidReport("The message is empty.")
        return cast(R, inert(message).strip())
    report: R = fitted(_last_object(message), ask.returns)
    if objection := ask.objection(report):
        raise InvalidReport(objection)
    if ask.masked:
        return masked(report)
    return report


def fitted[R](data: dict[str, Any], returns: type[R]) -> R:
    try:
        try:
            return msgspec.json.decode(json.dumps(data), type=returns)
        except msgspec.DecodeError as error:
            raise InvalidReport(_faults(data, returns) or line(str(error))) from None
    except RecursionError:  # writing JSON takes more of the stack than reading it
        raise InvalidReport("The JSON is nested too deeply.") from None


def tidied(fields: dict[str, Any]) -> dict[str, Any]:
    """Slips that leave no doubt: null for "nothing to say" (only for `met` is it an answer), and `"id": 1`."""
    found = {name: value for name, value in fields.items() if value is not None or name == "met"}
    if type(found.get("id")) is int:
        found["id"] = str(found["id"])
    if isinstance(found.get("blocks"), list):
        found["blocks"] = [str(name) if type(name) is int else name for name in found["blocks"]]
    if isinstance(found.get("severity"), str):
        found["severity"] = found["severity"].strip().lower()
    for name in ("line", "left_out"):
        if isinstance(number := found.get(name), str | float) and re.fullmatch(r"\d{1,9}(\.0)?", str(number)):
            found[name] = int(float(number))
    return found


def _last_object(message: str) -> dict[str, Any]:
    decoder = json.JSONDecoder(object_hook=tidied, strict=False)
    found: dict[str, Any] | None = None
    fault = "The message holds no JSON object."
    at = 0
    while opening := _OPENING.search(message, at):
        try:
            value, at = decoder.raw_decode(message, opening.start())
        except json.JSONDecodeError as error:
            near = line(message[max(error.pos - 30, 0) : error.pos + 30])
            found, fault = None, f"The JSON is broken: {error.msg}, near `{near}`."
            at = max(error.pos, opening.end())
        except RecursionError, ValueError:
            raise InvalidReport("The JSON is nested too deeply, or holds a huge number.") from None
        else:
            # What follows a break is a piece of the broken report, and must not pass for a whole one.
            if not _INSIDE_SOMETHING.match(message, at):
                found = value
    if found is None:
        raise InvalidReport(fault)
    return found


def _faults(data: dict[str, Any], returns: type) -> str:
    """Everything that is wrong, where msgspec names only the first thing, so that one correction is enough."""
    errors = jsonschema.Draft202012Validator(msgspec.json.schema(returns)).iter_errors(data)
    faults = []
    for error in islice(errors, FAULTS_SHOWN):
        cause = error.context[0] if error.context else error  # of "this type, or null", the first is the one meant
        faults.append(f"{error.json_path}: {_in_words(cause)}")
    return "; ".join(faults)


def _in_words(error: Any) -> str:
    if error.validator == "maxItems":
        return f"it may hold {error.validator_value} at most"
    return "it is empty" if error.validator == "pattern" else line(error.message)
