"""Missed coverage thresholds. They fail a run of tests without failing a test, so no report lists them. Pure."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from podium.gates.receipt import Diagnostic
from podium.gates.tools.tool import Report, Runner

# Each leaves out the coverage that was reached, which moves with any edit.
_MISSED = (
    # Jest, Vitest, c8 and nyc
    r"(?:Jest|ERROR): ((?:Coverage for|Uncovered) [a-z ]+?) \([\d.]+%?\)( (?:does not meet|exceed).*)",
    r"Jest: (.* coverage threshold for .* not met): ",
    r"Jest: (Coverage data for .* was not found)",
    # pytest-cov
    r"FAIL (Required test coverage of \S+ not reached)",
    # node --test
    r"Error: [\d.]+% (\w+ coverage does not meet threshold of [\d.]+%)",
)


def with_missed(reports: Mapping[Runner, Report], text: str) -> dict[Runner, Report]:
    """As diagnostics of the first runner in which tests passed."""
    runner = next((one for one in reports if any(case.outcome == "passed" for case in reports[one].cases)), None)
    if runner is None:
        return dict(reports)
    missed = dict.fromkeys("".join(found.groups()) for pattern in _MISSED for found in re.finditer(pattern, text))
    found = [*reports[runner].diagnostics, *(Diagnostic("coverage", "threshold", message) for message in missed)]
    return {**reports, runner: replace(reports[runner], diagnostics=found)}
