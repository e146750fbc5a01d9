"""Text comes in a file or on standard input, and never through a shell's words."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from podium.model.errors import UserError
from podium.model.places import INBOX

file_option = click.option("--file", type=click.Path(dir_okay=False, path_type=Path), help="Read the text from here.")


class TaskCommand(click.Command):
    """Its `words` keep the `--`, which click would drop and a slash command's own flags need too."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        task = args[args.index("--") :] if "--" in args else []
        rest = super().parse_args(ctx, args[: len(args) - len(task)])
        ctx.params["words"] = (*ctx.params["words"], *task)
        return rest


@contextmanager
def taken(file: Path | None) -> Iterator[None]:
    """A file that the lead left in the inbox goes once it has been taken in."""
    yield
    if file and file.parent.name == INBOX:
        file.unlink()
        with suppress(OSError):
            file.parent.rmdir()


@contextmanager
def text_of(file: Path | None, optional: bool = False) -> Iterator[str]:
    """A file's text, or else standard input's. An optional one is empty without a file."""
    try:
        text = (file.read_bytes() if file else b"" if optional else sys.stdin.buffer.read()).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{file or 'Standard input'} is not UTF-8 text: {error}.") from None
    with taken(file):
        yield text
