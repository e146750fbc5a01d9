"""`podium synthesize`."""

import json
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path

import click
import msgspec

from podium.engine import intake
from podium.findings.lists import FindingList
from podium.git.aside import HUGE
from podium.git.repo import Repo
from podium.model.errors import UserError
from podium.model.text import line, some
from podium.model.work import DEFAULT_GOAL
lazy from podium.findings import fan_in, page

LARGEST_LIST = 50_000_000


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--goal", default=DEFAULT_GOAL, show_default=True, help="The name that blockers have in `blocks`.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def synthesize(files: tuple[Path, ...], goal: str, as_json: bool) -> None:
    """Join lists of findings into one, with no model. Each file is JSON, and its stem names its agent."""
    root = Path.cwd().resolve()
    with suppress(UserError):
        root = Repo.find(root).root
    paths = {path.resolve(): path for path in files}.values()
    stems = Counter(path.stem for path in paths)
    reports = [(path.stem if stems[path.stem] == 1 else str(path), _finding_list(path)) for path in paths]
    found = fan_in.synthesize(reports, fan_in.Code(str(root), partial(_read_under, root)), goal)
    named = {name for _, report in reports for f in report.findings for name in f.blocks}
    ids = {finding.id for _, report in reports for finding in report.findings}
    if others := sorted(name for name in named - ids if not fan_in.is_goal(name, goal)):
        click.echo(f"podium: ignoring {some(others)} in `blocks`, since the goal is {line(goal)!r}.", err=True)
    if as_json:
        click.echo(msgspec.json.encode({"findings": found.findings, "contradictions": found.contradictions}))
    else:
        click.echo("\n\n".join([f"# {page.tally(found).capitalize()}", *page.sections(found)]))


def _finding_list(path: Path) -> FindingList:
    if path.stat().st_size > LARGEST_LIST:
        raise UserError(f"{path} is over {LARGEST_LIST // 1_000_000} MB, which is too large for a list of findings.")
    try:
        data = json.loads(path.read_bytes(), object_hook=intake.tidied, strict=False)
        return intake.fitted({"findings": data} if isinstance(data, list) else data, FindingList)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid JSON: {line(str(error))}.") from None
    except intake.InvalidReport as error:
        raise UserError(f"{path} is not a list of findings: {error}") from None


def _read_under(root: Path, names: Collection[str]) -> dict[str, str]:
    texts = {}
    for name in names:
        with suppress(OSError, ValueError):  # a name that is too long or holds a NUL
            path = (root / name).resolve()
            if path.is_relative_to(root) and path.is_file() and path.stat().st_size <= HUGE:
                texts[name] = path.read_bytes().decode(errors="replace")
    return texts


COMMANDS = [synthesize]
