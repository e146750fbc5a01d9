"""Every case, by name."""

from scorer.cases import arena, building, planning, reviewing, squads, teams

CASES = {case.name: case for module in (planning, building, reviewing, squads, arena, teams) for case in module.CASES}
