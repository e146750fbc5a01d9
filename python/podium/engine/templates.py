"""The briefs' templates. Each hook is a new process, so their compiled form is kept on disk."""

import functools
from contextlib import suppress
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket

from podium import workflows
from podium.engine import brief_size
from podium.model.places import data_home
from podium.model.text import line, some


@functools.cache
def environment() -> jinja2.Environment:
    found = jinja2.Environment(
        loader=jinja2.FunctionLoader(_source),
        bytecode_cache=_Cache(str(data_home() / "templates")),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    found.filters |= {"line": line, "some": some, "bounded": brief_size.bounded}
    found.globals |= {"FRAME": brief_size.FRAME, "SECTION": brief_size.SECTION}
    return found


def _source(name: str) -> tuple[str, str, None]:
    path = Path(workflows.__file__).with_name("templates") / name
    return path.read_text(encoding="utf-8").replace("\n## ", "\n{{ SECTION }}## "), str(path), None


class _Cache(jinja2.FileSystemBytecodeCache):
    """A failure only costs the time to compile. Jinja writes by renaming, so hooks may run side by side."""

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        """Without the plugin's folder, which changes with each version and would leave the old files behind."""
        return name

    def get_source_checksum(self, source: str) -> str:
        """Jinja's version and the options above shape the code too."""
        return super().get_source_checksum(jinja2.__version__ + Path(__file__).read_text(encoding="utf-8") + source)

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # unpickling a damaged file can raise anything
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)
