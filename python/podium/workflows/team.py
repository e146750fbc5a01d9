"""An ad-hoc team. The lead makes the moves, and each message that it sends is a step."""

from podium.model.events import Ending
from podium.model.record import Chapter, Item, Passage, Record
from podium.model.snapshot import Snapshot
from podium.model.text import count, some
from podium.workflows.actions import Ask, Site
from podium.workflows.flow import Flow, Waiting
from podium.workflows.ledger import Ledger, Task

ROLE = "teammate"
_NO_TREE = Snapshot("", None, None, "")
"""A team changes no code, and may have no repository."""


def team(flow: Flow) -> Ending:
    ledger = Ledger(flow.run)
    flow.board.enter("teamwork")
    flow.board.so_far = lambda: (None, _record(ledger))
    for task in ledger.tasks.values():
        if task.is_open:
            flow.expendable.add(task.step)
            flow.say(f"Delegating to {task.member.name}...")
            flow.start(_ask(flow, ledger, task))
        if not task.member.is_closed:
            flow.retained.add(task.step)
    if ledger.synthesis is None:
        left = ledger.outstanding() or ["Write the answer, and hand it to `podium team finish`."]
        flow.advice = f"The team is yours to lead. {' '.join(left)}"
        raise Waiting

    done = sum(task.result is not None for task in ledger.tasks.values())
    lines = [f"The team has finished: {count(done, 'task')} by {count(len(ledger.members), 'agent')}, all reviewed."]
    if lost := [task.member.name for task in ledger.tasks.values() if task.failure]:
        lines.append(f"No result came from: {some(lost)}.")
    lines.append(f"The answer and each result: podium show {flow.run.id}")
    return Ending("done", "\n".join(lines), record=_record(ledger))


def _ask(flow: Flow, ledger: Ledger, task: Task) -> Ask[str]:
    earlier = task.member.tasks[:-1]
    return Ask(
        id=task.step,
        kind="task",
        title=task.member.name,
        role=ROLE,
        model=flow.model(ROLE),
        template="task",
        context={"task": "", "plan": ledger.plan, "job": task, "earlier": earlier},
        site=Site(directory=flow.spec.root, checks=(), base=_NO_TREE, last=_NO_TREE),
        returns=str,
        follows=earlier[-1].step if earlier else None,
    )


def _record(ledger: Ledger) -> Record:
    chapters = [Chapter("The answer", (Passage("", ledger.synthesis),))] if ledger.synthesis else []
    chapters.append(Chapter("The plan", (Passage("", ledger.plan),)))
    for task in ledger.tasks.values():
        result = Passage("Result", task.result) if task.result else Passage("No result", task.failure or "Unfinished.")
        chapters.append(Chapter(f"{task.member.name} ({task.member.role})", (Passage("Asked", task.text), result)))
    todos = (
        Item(id=id, title=todo.title, depends_on=todo.depends_on, status=ledger.state_of(id))
        for id, todo in ledger.todos.items()
    )
    return Record(chapters=tuple(chapters), tickets=tuple(todos))
