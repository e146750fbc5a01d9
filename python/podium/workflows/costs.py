"""What each agent cost, from the host's records. Nothing here is estimated."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from podium.model.events import Launched, Tokens
from podium.model.markdown import plain
from podium.model.run import Run
from podium.model.text import duration

SOURCE = "Tokens are from the client's records. The lead's are not among them."
NOT_RECORDED = "Not recorded: Podium counts tokens in its hooks, and those saw no agent finish."


class Cost(Struct, frozen=True):
    agent: str
    tokens: dict[str, Tokens]
    """By model. Empty if none were recorded."""
    seconds: float
    uncounted: int
    """How many of its steps have no record of their tokens."""


def by_model(run: Run, *steps: str) -> dict[str, Tokens]:
    found: dict[str, Tokens] = defaultdict(Tokens)
    for spent in (one for step in steps for one in run.spent.get(step, {}).values()):
        for model, tokens in spent.tokens.items():
            found[model] += tokens
    return dict(found)


def counted(run: Run) -> set[str]:
    """The steps whose tokens are recorded. An agent that was sent several has its total under the first."""
    own = {step for step in run.spent if by_model(run, step)}
    first = {event.step: run.origins[event.agent] for event in run.events if isinstance(event, Launched)}
    return own | {step for step, origin in first.items() if origin in own}


def by_agent(run: Run, agents: Mapping[str, str]) -> list[Cost]:
    """`agents` gives each step's agent."""
    steps_of = defaultdict(list)
    for step, agent in agents.items():
        steps_of[agent].append(step)
    known = counted(run)
    return [
        Cost(
            agent,
            by_model(run, *steps),
            sum(result.event.at - result.began for step in steps if (result := run.results.get(step))),
            sum(step not in known for step in steps),
        )
        for agent, steps in steps_of.items()
    ]


def total(costs: Sequence[Cost]) -> Tokens | None:
    counted = [tokens for cost in costs for tokens in cost.tokens.values()]
    return sum(counted, Tokens()) if counted else None


def caveat(costs: Sequence[Cost]) -> str:
    uncounted = sum(cost.uncounted for cost in costs)
    return SOURCE + (f" Steps with none recorded: {uncounted}." if uncounted else "") if total(costs) else NOT_RECORDED


def section(costs: Sequence[Cost], seconds: float) -> Iterator[str]:
    """Blocks of Markdown."""

    def row(name: str, model: str, tokens: Tokens | None, time: float) -> str:
        parts = (tokens.input, tokens.cache_write, tokens.cache_read, tokens.output) if tokens else ()
        numbers = [f"{number:,}" for number in parts] or ["not recorded", "", "", ""]
        cells = [name, plain(model), *numbers, duration(time) if time else ""]
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

    rows = ["| agent | model | input | cache write | cache read | output | time |", "|---|---|--:|--:|--:|--:|--:|"]
    for cost in costs:
        for number, model in enumerate(cost.tokens or [""]):
            rows.append(row(plain(cost.agent), model, cost.tokens.get(model), 0 if number else cost.seconds))
    yield "## Cost"
    if total(costs):
        yield "\n".join([*rows, row("**all**", "", total(costs), seconds)])
    yield caveat(costs)
