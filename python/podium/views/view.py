"""All that a report says of a run, in no format yet. `podium show --format json` prints these fields."""

import os
from datetime import UTC, datetime
from pathlib import PurePath

from msgspec import Struct
from msgspec.structs import replace

from podium.engine.live import Live
from podium.findings.remaining import open_findings
from podium.model.events import Change
from podium.model.faults import Contradiction, Fault
from podium.model.record import Alert, Attacked, Chapter, Item, Passage, Record, Work
from podium.model.text import MARKER
from podium.views import privacy
from podium.views.alerts import alerts
from podium.views.timeline import Span, elapsed, spans
from podium.workflows.costs import Cost, by_agent


class View(Struct, frozen=True, kw_only=True):
    run: str
    command: str
    workflow: str
    task: str
    told: tuple[str, ...]
    """What the user added to the task, in order."""
    status: str
    alerts: tuple[Alert, ...]
    reason: str | None
    mode: str
    began: str
    seconds: float
    branch: str | None
    commit: str | None
    next_step: str | None
    lead: tuple[str, ...]
    work: Work | None
    tickets: tuple[Item, ...]
    attacks: tuple[Attacked, ...]
    findings: tuple[Fault, ...]
    """All that are open, with the blockers first."""
    contradictions: tuple[Contradiction, ...]
    refuted: tuple[Fault, ...]
    chapters: tuple[Chapter, ...]
    notes: tuple[str, ...]
    timeline: tuple[Span, ...]
    costs: tuple[Cost, ...]

    @property
    def is_partial(self) -> bool:
        return self.status in ("running", "paused", "cancelled")


def standing(live: Live) -> tuple[Change | None, Record | None]:
    ending = live.run.ending
    return (ending.change, ending.record) if ending else live.flow.board.so_far()


def view_of(live: Live, output: os.stat_result | None = None) -> View:
    """`output` is the file that the report goes to, which is no change to the tree."""
    run, ending = live.run, live.run.ending
    change, record = standing(live)
    if record is None:
        assert ending
        record = Record(chapters=(Chapter("Summary", (Passage("", ending.summary.replace(MARKER, "")),)),))
    is_file = run.spec.tickets and "from" not in run.spec.flags
    timeline = spans(run, record.agents)
    view = View(
        run=run.id,
        command=run.spec.command,
        workflow=run.spec.workflow,
        task=PurePath(run.spec.task).name if is_file else run.spec.task,
        told=tuple(run.notes),
        status=live.status,
        alerts=tuple(alerts(live, record, output)),
        reason=ending.reason if ending else live.pause_reason,
        mode=run.mode,
        began=datetime.fromtimestamp(run.began, UTC).isoformat(timespec="seconds"),
        seconds=elapsed(run),
        branch=change.branch if change else None,
        commit=change.new if change and change.branch else None,
        next_step=_next_step(live, change),
        lead=record.lead,
        work=record.work,
        tickets=tuple(map(_as_shown, record.tickets)) if run.spec.workflow == "backlog" else record.tickets,
        attacks=record.attacks,
        findings=open_findings(record),
        contradictions=record.synthesis.contradictions,
        refuted=record.synthesis.refuted,
        chapters=record.chapters,
        notes=record.notes,
        timeline=timeline,
        costs=tuple(by_agent(run, {span.step: span.agent for span in timeline if span.kind != "check"})),
    )
    return privacy.cleaned(view, live)


def _next_step(live: Live, change: Change | None) -> str | None:
    if change and change.branch and change.new != change.old and live.repo.resolve(f"refs/heads/{change.branch}"):
        return f"git merge {change.branch}"
    return None


def _as_shown(ticket: Item) -> Item:
    return replace(ticket, status="parked") if ticket.status in ("failed", "unproven") else ticket
