"""What a squad's sitting comes to, and the go or no-go."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from podium.findings import page
from podium.git.names import language
from podium.model.events import Tokens
from podium.model.run import Run
from podium.model.text import count, some
from podium.workflows.costs import by_model
from podium.workflows.squad_actions import Sitting

OVER_BUDGET = "over the budget"
GENERATED = "generated"


class Outcome(Struct, frozen=True):
    run: Run
    sitting: Sitting
    """With the judge's rulings applied."""
    unread: Mapping[str, Sequence[str]]
    """The paths that no specialist has reported on, by the reason."""
    drift: Sequence[str]
    """The paths that changed while the squad was at work."""

    @property
    def headline(self) -> str:
        name = f"{self.sitting.name} ({self.shortfall})" if self.shortfall else self.sitting.name
        return f"{name}: {page.tally(self.sitting.synthesis)}"

    @property
    def scope(self) -> str:
        return f"Scope: {self.sitting.reading.label}, {count(self.sitting.reading.size, 'file')}."

    @property
    def shortfall(self) -> str | None:
        failed = len(self.sitting.failures)
        return f"incomplete: {failed} of {count(len(self.sitting.agents), 'agent')} failed" if failed else None

    @property
    def omission(self) -> str:
        """What the specialists kept back so that their reports stay short, if anything."""
        numbers = self.sitting.left_out
        who = some([f"{lens} {number}" for lens, number in numbers.items() if number])
        total = count(sum(numbers.values()), "lesser finding")
        return f"Left out for length: {total} ({who}). A narrower scope has room for more." if who else ""

    @property
    def is_complete(self) -> bool:
        """Whether every agent reported, on all that could be read and on all source code, as it still is."""
        paths = (path for reason, paths in self.unread.items() if reason != GENERATED for path in paths)
        return not (self.sitting.failures or self.drift or OVER_BUDGET in self.unread or any(map(language, paths)))

    @property
    def decision(self) -> str:
        """Empty for a squad that makes none."""
        if not self.sitting.squad.decides:
            return ""
        faults = self.sitting.synthesis.findings
        if against := [fault.id for fault in faults if fault.blocker or fault.severity == "critical"]:
            return f"NO-GO, because of {some(against, 8)}."
        if not self.is_complete:
            return "NO-GO for now: no blocker was found, but the review is incomplete."
        high = [fault.id for fault in faults if fault.severity == "high"]
        weigh = f" Weigh {some(high)} first." if high else ""
        return f"GO, as far as reading can show.{weigh} The squad ran no tests: `podium check` does."

    @property
    def opinions(self) -> list[tuple[str, str]]:
        judgement = self.sitting.judgement
        remarks = self.sitting.synthesis.remarks
        return [("", judgement.summary)] if judgement else [(f"{one.agent}: ", one.summary) for one in remarks]

    def tokens(self, step: str) -> Tokens | None:
        spent = by_model(self.run, step).values()
        return sum(spent, Tokens()) if spent else None


def field_label(field: str) -> str:
    return field.replace("-", " ").capitalize()
