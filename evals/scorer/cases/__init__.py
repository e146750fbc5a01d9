"""Every case, by name."""

from scorer.cases import arena, building, planning, reviewing, squads

CASES = {case.name: case for module in (planning, building, reviewing, squads, arena) for case in module.CASES}
