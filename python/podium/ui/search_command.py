"""`podium team search_document`."""

from pathlib import Path

import click

from podium.gates.output import digest
from podium.git.repo import Repo
from podium.hosts.claude import path_rules
from podium.model.text import count, inert, line, some
lazy from podium.documents.search import search


@click.command("search_document")
@click.argument("words", nargs=-1, required=True)
@click.option("--in", "under", default="", metavar="PATH", help="Only this file or folder.")
@click.option("--limit", type=click.IntRange(1, 50), default=8, show_default=True, help="How many passages.")
def search_document(words: tuple[str, ...], under: str, limit: int) -> None:
    """Print the passages that fit best, from the documents under the current folder. It needs no team."""
    folder = Path.cwd().resolve()
    index = Repo.around(folder, create=True).home / f"search-{digest(str(folder))}.db"
    # It runs without a prompt, so it has to keep to the rules of whichever folder the session began in.
    rules = [(place, rule) for place in (folder, *folder.parents) for rule in path_rules.restrictions(place)]

    def is_closed(path: str) -> bool:
        return any(rule.covers((folder / path).relative_to(place), edits=False) for place, rule in rules)

    found = search(folder, index, " ".join(words), limit, under, is_closed)
    for passage in found.passages:
        place = f"page {passage.page}" if passage.page else f"line {passage.line}"
        click.echo(f"## {line(passage.file, 1000)}, {place}\n{inert(passage.text)}\n")
    click.echo(f"{count(len(found.passages), 'passage')} from {count(found.documents, 'document')}.")
    if found.skipped:
        click.echo(f"Not searched: {some([f'{path} ({why})' for path, why in found.skipped.items()], 10)}")
