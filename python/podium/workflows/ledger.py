"""Where an ad-hoc team stands, and which moves its rules allow."""

import re
from typing import Literal

from msgspec import Struct
from msgspec.json import decode

from podium.model import events as e
from podium.model import team as t
from podium.model.run import Run
from podium.model.text import line, some
from podium.model.work import Ticket

MOST_OPEN_AGENTS = 16
_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,39}", re.ASCII)


class Task(Struct):
    step: str
    member: Member
    text: str
    todo: Ticket | None
    inputs: list[Task]
    """The results that it builds on or, for a reviewer, is to criticise."""
    result: str | None = None
    failure: str | None = None
    is_reviewed: bool = False

    @property
    def is_open(self) -> bool:
        return self.result is None and self.failure is None


class Member(Struct):
    name: str
    role: t.Role
    prompt: str
    tasks: list[Task] = []
    is_closed: bool = False

    @property
    def status(self) -> Literal["idle", "busy", "done", "failed", "closed"]:
        if self.is_closed or not self.tasks:
            return "closed" if self.is_closed else "idle"
        return "busy" if self.tasks[-1].is_open else "failed" if self.tasks[-1].failure else "done"


class Ledger:
    def __init__(self, run: Run) -> None:
        self.run_id, self.plan = run.id, run.spec.task
        self.todos: dict[str, Ticket] = {}
        self.members: dict[str, Member] = {}
        self.tasks: dict[str, Task] = {}
        self.synthesis: str | None = None
        for event in run.events:
            match event:
                case e.Moved(move):
                    self._apply(move)
                case e.Reported(step, value) if task := self.tasks.get(step):
                    task.result, task.is_reviewed = decode(value, type=str), task.member.role == "reviewer"
                    for earlier in task.inputs if task.is_reviewed else ():
                        earlier.is_reviewed = True
                case e.GaveUp(step, reason) if task := self.tasks.get(step):
                    task.failure = reason

    def _apply(self, move: t.AnyMove) -> None:
        match move:
            case t.Replan(text):
                self.plan = text
            case t.ListTodos(todos):
                self.todos = {todo.id: todo for todo in todos}
            case t.Spawn(name, role, prompt):
                self.members[name] = Member(name, role, prompt)
            case t.Send(name, text, id):
                member, todo = self.members[name], self.todos[id] if id else None
                inputs = [task for task in self.tasks.values() if self._is_input(task, member, todo)]
                step = f"{self.run_id}.{name}.task.{len(member.tasks) + 1}"
                self.tasks[step] = Task(step, member, text, todo, inputs)
                member.tasks.append(self.tasks[step])
            case t.Close(name):
                member = self.members[name]
                if member.status == "busy":
                    member.tasks[-1].failure = "Its agent was closed first."
                member.is_closed = True
            case t.Finish(synthesis):
                self.synthesis = synthesis

    def _is_input(self, task: Task, member: Member, todo: Ticket | None) -> bool:
        is_needed = bool(todo and task.todo and task.todo.id in todo.depends_on)
        # A review goes to those whom it criticises, with their next task.
        is_needed = is_needed or (
            task.member.role == "reviewer" and any(x is y for x in task.inputs for y in member.tasks[-1:])
        )
        return task.result is not None and (is_needed or (member.role == "reviewer" and not task.is_reviewed))

    def state_of(self, todo: str) -> Literal["open", "in progress", "done"]:
        tasks = [task for task in self.tasks.values() if task.todo and task.todo.id == todo]
        return "in progress" if any(x.is_open for x in tasks) else "done" if any(x.result for x in tasks) else "open"

    def member(self, name: str) -> Member | str:
        """The member, or why there is none."""
        return (
            self.members.get(name)
            or f"There is no agent {line(name, 40)!r}. There are: {some(self.members, 16) or 'none'}."
        )

    def outstanding(self) -> list[str]:
        """What keeps the team from finishing."""
        tasks, members = self.tasks.values(), self.members.values()
        lists = {
            "Still busy": [member.name for member in members if member.status == "busy"],
            "Todos not done": [id for id in self.todos if self.state_of(id) == "open"],
            "Results that no reviewer has seen": [x.member.name for x in tasks if x.result and not x.is_reviewed],
            "Agents not closed": [member.name for member in members if not member.is_closed],
        }
        has_result = any(task.result and task.member.role == "teammate" for task in tasks)
        nothing = [] if has_result else ["No teammate has given a result. `podium cancel` gives the team up."]
        return nothing + [f"{what}: {some(dict.fromkeys(names), 16)}." for what, names in lists.items() if names]

    def objection(self, move: t.AnyMove) -> str | None:
        match move:
            case t.ListTodos(todos):
                kept = {(todo.id, todo.title) for todo in todos}
                gone = [id for id, old in self.todos.items() if (id, old.title) not in kept]
                begun = [id for id in gone if self.state_of(id) != "open"]
                return (
                    f"The list must keep the todos that are begun or done, as titled: {some(begun)}." if begun else None
                )
            case t.Spawn(name):
                return self._against_spawning(name)
            case t.Send(name) | t.Close(name) if isinstance(member := self.member(name), str):
                return member
            case t.Send(name, _, todo):
                return self._against_sending(self.members[name], todo)
            case t.Close(name, force) if self.members[name].status == "busy" and not force:
                return f"{name} is busy. Wait for its result, or give its task up with --force."
            case t.Finish() if left := self.outstanding():
                return f"The team cannot finish yet. {' '.join(left)}"
        return None

    def _against_spawning(self, name: str) -> str | None:
        if not _NAME.fullmatch(name):
            return "An agent's name is up to 40 letters, digits, hyphens and underscores."
        if name.lower() in map(str.lower, self.members):
            return f"There has already been an agent called {name}. Choose another name."
        if sum(not member.is_closed for member in self.members.values()) >= MOST_OPEN_AGENTS:
            return f"{MOST_OPEN_AGENTS} agents are open, which is the limit. Close one first."
        return None

    def _against_sending(self, member: Member, todo: str | None) -> str | None:
        if member.is_closed:
            return f"{member.name} is closed. Spawn another agent."
        if member.status == "busy":
            return f"{member.name} is busy, and an agent has one task at a time. Wait for its result."
        if todo is None:
            return None
        if todo not in self.todos:
            return f"There is no todo {line(todo, 40)!r}. There are: {some(self.todos, 20) or 'none'}."
        if self.state_of(todo) == "in progress":
            return f"Another agent is at work on todo {todo}."
        waiting = [id for id in self.todos[todo].depends_on if self.state_of(id) != "done"]
        return f"Todo {todo} depends on {some(waiting)}, which must be done first." if waiting else None
