"""Everything that an agent needs for one step, as a file that never passes through the lead."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from podium.engine.live import Live
from podium.git.repo import Repo
from podium.model.places import launcher
from podium.workflows.actions import Ask, Step
lazy from podium.engine import brief_size, templates
lazy from podium.gates.store import Store
lazy from podium.git import diff

MAX_DIFF_CHARACTERS = 40_000


def check_command(step: Step[Any]) -> str:
    """Every check starts with the same two words, so that one permission rule covers them all."""
    return shlex.join([str(launcher()), "check", "--step", step.id, "--dir", step.site.directory])


def write(live: Live, ask: Ask[Any]) -> Path:
    """The brief's file, rendered only if the run has gained something that it should hold."""
    run = live.run
    path = live.folder / f"{ask.id}.md"
    stamp, edition = (
        path.with_suffix(".edition"),
        f"{len(run.notes)} {ask.id in run.last_loss} {bool(live.partner(ask))}",
    )
    if not (path.exists() and stamp.exists() and stamp.read_text() == edition):
        path.write_bytes(_fitted(live, ask).encode(errors="replace"))
        stamp.write_text(edition)
    return path


def read(live: Live, ask: Ask[Any]) -> str:
    return write(live, ask).read_bytes().decode()


def _fitted(live: Live, ask: Ask[Any]) -> str:
    """What it leaves out is put with the checks' logs, which go to a worker with a brief that names them."""
    store, name = Store(Repo(Path(ask.site.directory), live.repo.common), live.run.id), f"{ask.id}.rest.md"
    brief, rest = brief_size.fit(_render(live, ask), store.folder / name)
    if rest:
        store.write(name, rest.encode(errors="replace"))
    return brief


def _render(live: Live, ask: Ask[Any]) -> str:
    def patch(old: str, new: str, paths: Sequence[str] | None = None) -> str:
        return diff.patch(live.repo, old, new, paths, MAX_DIFF_CHARACTERS)

    template = templates.environment().get_template(f"{ask.template}.md.j2")
    return template.render(
        {"task": live.run.spec.task, **ask.context},
        step=ask,
        notes=live.run.notes,
        instructions=live.run.spec.instructions.get(ask.role),
        follows=live.run.spec.earlier,
        defaults=live.flow.defaults.get(ask.id),
        retry=ask.id in live.run.last_loss,
        continued=bool(live.partner(ask)),
        podium=shlex.quote(str(launcher())),
        check_command=check_command(ask),
        patch=patch,
        material=lambda name: (live.folder / name).read_bytes().decode(),
    )
