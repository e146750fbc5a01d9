"""Everything that an agent needs for one step, as a file that never passes through the lead."""

import functools
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from podium import workflows
from podium.engine.live import Live
from podium.git import diff
from podium.model.places import launcher
from podium.model.text import line, some
from podium.workflows.actions import Ask, Step

if TYPE_CHECKING:
    import jinja2

MAX_DIFF_CHARACTERS = 40_000
MAX_ACCOUNT_CHARACTERS = 10_000
"""For each piece of an agent's prose. The user's own words and the criteria are never cut."""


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
        path.write_text(render(live, ask), encoding="utf-8", errors="replace", newline="")
        stamp.write_text(edition)
    return path


def read(live: Live, ask: Ask[Any]) -> str:
    return write(live, ask).read_bytes().decode()


def render(live: Live, ask: Ask[Any]) -> str:
    def patch(old: str, new: str, paths: Sequence[str] | None = None) -> str:
        return diff.patch(live.repo, old, new, paths, MAX_DIFF_CHARACTERS)

    return (
        _templates()
        .get_template(f"{ask.template}.md.j2")
        .render(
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
    )


@functools.cache
def _templates() -> "jinja2.Environment":
    import jinja2  # 30 ms, and most hooks render nothing

    loader = jinja2.FileSystemLoader(Path(workflows.__file__).with_name("templates"))
    environment = jinja2.Environment(loader=loader, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    environment.filters |= {"line": line, "some": some, "bounded": _bounded}
    return environment


def _bounded(text: str) -> str:
    if (rest := len(text) - MAX_ACCOUNT_CHARACTERS) <= 0:
        return text
    return f"{text[:MAX_ACCOUNT_CHARACTERS]}\n[{rest:,} more characters of this are left out.]\n"
