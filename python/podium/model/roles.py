"""Who takes a step."""

NAMED = {"explore": "riko", "plan": "senku", "implement": "loid", "review": "lawliet", "verify": "alphonse"}
"""The roles that go by a name, under the kind of step that is theirs."""
ROLES = (*NAMED.values(), "specialist", "attacker", "teammate")
