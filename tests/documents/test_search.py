import io
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from podium.documents import reading, store
from podium.documents.search import Found, Passage, search
from podium.model.errors import UserError
from podium.model.places import PLUGIN_ROOT
from support.project import Project


def names(**entries):
    return DictionaryObject(
        {NameObject(f"/{key}"): NameObject(f"/{it}") if isinstance(it, str) else it for key, it in entries.items()}
    )


def pdf(*pages, password=None):
    writer = PdfWriter()
    for text in pages:
        page = writer.add_blank_page(612, 792)
        font = names(Type="Font", Subtype="Type1", BaseFont="Helvetica", Encoding="StandardEncoding")
        page[NameObject("/Resources")] = names(Font=names(F1=font))
        content = ContentStream(None, writer)
        lines = " ".join(f"({line}) Tj 0 -14 Td" for line in text.splitlines())
        content.set_data(f"BT /F1 12 Tf 72 720 Td {lines} ET".encode("latin-1"))
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="RC4-128")
    writer.write(out := io.BytesIO())
    return out.getvalue()


class Shelf:
    def __init__(self, folder, index):
        self.folder, self.index = folder, index

    def write(self, files):
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def search(self, query, **options):
        return search(self.folder, self.index, query, **options)

    def files(self, query, **options):
        return [passage.file for passage in self.search(query, **options).passages]

    def start(self, expression):
        code = (
            "import sys; from pathlib import Path; from podium.documents.search import search;"
            f"found = search(Path(sys.argv[1]), Path(sys.argv[2]), 'otter'); print({expression})"
        )
        command = [sys.executable, "-c", code, self.folder, self.index]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, cwd=PLUGIN_ROOT / "python", stdout=pipe, stderr=pipe, text=True)


@pytest.fixture
def shelf(tmp_path, home):
    (tmp_path / "my papers").mkdir()
    return Shelf(tmp_path / "my papers", tmp_path / "cache/index.db")


def test_a_question_finds_the_best_passage_first(shelf):
    shelf.write({f"{number}.md": "Nothing of note." for number in range(5)})
    shelf.write({"a.md": "Uploads are small.", "b.md": "We retry a failed upload.", "c.md": "How do we do what we do?"})
    assert shelf.files("How do we handle retrying of failing uploads?") == ["b.md", "a.md"]
    assert shelf.files("retrying uploads", limit=1) == ["b.md"]
    assert shelf.files("how do") == ["c.md"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Le café à Zürich", "zurich"),
        ("a resume", "re\u0301sume\u0301"),
        ("我们的数据库很快。", "数据库在哪里"),
        ("東京でPythonを使う", "python"),
        ("東京でPythonを使う", '"東京でPython"'),
        ("黒い猫です", "猫"),
        ("서울에서 만나요", "서울"),
        ("यह किताब है", "किताब"),
    ],
)
def test_other_languages(shelf, text, query):
    shelf.write({"a.txt": text, "b.txt": "据说 other कब"})
    assert shelf.search(query).passages == [Passage("a.txt", 1, None, text)]


@pytest.mark.parametrize("query", ['"rate limit"', "“rate limit”", 'the "rate-limit"'])
def test_a_quoted_phrase(shelf, query):
    shelf.write({"a.md": "The rate\nlimit is low.", "b.md": "Limit the rate."})
    assert shelf.files(query) == ["a.md"]


@pytest.mark.parametrize("gap", [" ", "\r\n"])
def test_a_phrase_is_found_once_and_on_its_line_wherever_the_cuts_fall(shelf, gap):
    words = [f"w{number}" for number in range(500)]
    shelf.write({"a.txt": "\ufeff\n\n" + gap.join(words)})
    for first in range(0, 490, 7):
        (passage,) = shelf.search('"{}"'.format(" ".join(words[first : first + 10]))).passages
        assert words[first] in passage.text.split()
        assert len(passage.text) <= 700
        assert passage.line == 3 + gap.count("\n") * words.index(passage.text.split()[0])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*"\"'*^:(){}-+;%\0\udcff", " NOT ", " AND ", "NEAR(", "text:"]) | st.text()))
def test_a_query_is_never_syntax(shelf, noise):
    shelf.write({"a.md": "otter"})
    assert shelf.files("otter " + "".join(noise)) == ["a.md"]


def test_a_very_long_query(shelf):
    shelf.write({"a.md": "w1999"})
    assert shelf.files(" ".join(f"w{number}" for number in range(2000))) == ["a.md"]


@pytest.mark.parametrize("query", ["", " ", '""', "?* _ -", "\u0301"])
def test_a_query_needs_words(shelf, query):
    with pytest.raises(UserError, match="no words"):
        shelf.search(query)


def test_an_index_that_cannot_be_written_is_explained(shelf):
    shelf.index.parent.write_text("")
    with pytest.raises(UserError, match="cannot be built"):
        shelf.search("otter")


def test_a_pdf_gives_pages_and_whole_words(shelf):
    shelf.write({"a.PDF": pdf("First", "", "The \xaenal infor-\nmation"), "open.pdf": pdf("otter", password="")})
    assert shelf.search('"final information"') == Found([Passage("a.PDF", None, 3, "The final information")], 2, {})
    assert shelf.files("otter") == ["open.pdf"]


def test_what_cannot_be_read_is_listed_each_time(shelf):
    shelf.write({"locked.pdf": pdf("otter", password="x"), "cut.pdf": pdf("otter")[:200], "scan.pdf": pdf("")})
    shelf.write({"old.txt": b"caf\xe9", "wide.txt": "otter".encode("utf-16-le"), "huge.log": "", "empty.md": ""})
    os.truncate(shelf.folder / "huge.log", 50_000_001)
    skipped = {
        "locked.pdf": "encrypted",
        "cut.pdf": "damaged",
        "scan.pdf": "no text layer",
        "old.txt": "not UTF-8",
        "wide.txt": "not UTF-8",
        "huge.log": "too large (over 50 MB)",
    }
    assert shelf.start("found.documents").communicate() == ("1\n", "")
    assert shelf.search("otter") == Found([], 1, skipped)


def test_what_is_left_out(shelf, tmp_path):
    left_out = [".hidden/a.md", "x/node_modules/a.md", "env/pyvenv.cfg", "env/a.txt", "secrets.txt", "id_rsa", "a.py"]
    shelf.write(dict.fromkeys([*left_out, ".history", "README", "x/a.rst", "../outside/a.md"], "otter"))
    (shelf.folder / "out").symlink_to(tmp_path / "outside")
    (shelf.folder / "out.md").symlink_to(tmp_path / "outside/a.md")
    (shelf.folder / "alias.md").symlink_to("secrets.txt")
    os.mkfifo(shelf.folder / "pipe")
    assert sorted(shelf.files("otter")) == ["README", "x/a.rst"]


def test_what_git_ignores_is_left_out_unless_it_is_the_folder(shelf):
    Project(shelf.folder).commit({"kept.log": "otter"})
    Project(shelf.folder / "clone").write({".gitignore": "b.md", "a.md": "otter", "b.md": "otter"})
    shelf.write({".gitignore": "*.log\npile/", "new/a.md": "otter", "new/a.log": "otter", "pile/x/a.md": "otter"})
    assert sorted(shelf.files("otter")) == ["clone/a.md", "kept.log", "new/a.md"]
    with pytest.raises(UserError, match="ignored by git"):
        shelf.search("otter", under="pile")
    for folder in ("new", "pile", "pile/x"):
        assert search(shelf.folder / folder, shelf.index, "otter").documents == 1
    shelf.write({"pile/x/paper.pdf": pdf("heron")})
    assert shelf.files("heron") == ["pile/x/paper.pdf"]


def test_under(shelf):
    shelf.write(dict.fromkeys(["a_/x.md", "a_b/x.md", "ab/x.md", "a_.md"], "otter"))
    for under in ("a_", "./a_/", "a_/x.md", str(shelf.folder / "a_")):
        assert shelf.files("otter", under=under) == ["a_/x.md"]
    assert len(shelf.files("otter", under=".")) == 4
    for under in ("missing", ".."):
        with pytest.raises(UserError, match="no document"):
            shelf.search("otter", under=under)


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS refuses such names")
def test_a_name_that_is_not_utf8(shelf):
    shelf.write({"caf\udce9.md": "otter"})
    assert shelf.files("otter") == ["caf\ufffd.md"]


def test_the_index_follows_the_folder(shelf):
    shelf.write({"changed.md": "otter", "deleted.md": "otter", "mended.md": b"\xff"})
    shelf.search("otter")
    (shelf.folder / "deleted.md").unlink()
    shelf.write({"changed.md": "beaver", "new.md": "otter", "mended.md": "otter"})
    assert sorted(shelf.files("otter")) == ["mended.md", "new.md"]
    assert shelf.search("beaver") == Found([Passage("changed.md", 1, None, "beaver")], 3, {})


@pytest.mark.parametrize(
    "harm",
    [b"", b"junk" * 999, 5000, "PRAGMA user_version = 0", "DELETE FROM passages_data", "UPDATE files SET path = 7"],
)
def test_a_damaged_or_older_index_is_rebuilt(shelf, harm):
    shelf.write({"a.md": "otter"})
    shelf.search("otter")
    if isinstance(harm, str):
        with closing(sqlite3.connect(shelf.index)) as database:
            database.executescript(harm)
    else:
        shelf.index.write_bytes(harm if isinstance(harm, bytes) else shelf.index.read_bytes()[:harm])
    assert shelf.files("otter") == ["a.md"]


def test_an_interrupted_indexing_goes_on_where_it_stopped(shelf, monkeypatch):
    shelf.write({"a.md": "otter", "b.md": "otter"})
    read, pages = [], reading.pages

    def interrupted_once(path):
        read.append(path.name)
        if len(read) == 2:
            raise KeyboardInterrupt
        return pages(path)

    monkeypatch.setattr(reading, "pages", interrupted_once)
    monkeypatch.setattr(store.time, "monotonic", count(step=10).__next__)
    with pytest.raises(KeyboardInterrupt):
        shelf.search("otter")
    assert len(shelf.files("otter")) == 2
    assert read == ["a.md", "b.md", "b.md"]


def test_searches_at_once_all_see_everything_and_only_one_loads_pypdf(shelf):
    shelf.write({f"{number}.md": "some words " * 500 for number in range(200)} | {"z.pdf": pdf("otter")})
    agents = [shelf.start("found.documents, len(found.passages), 'pypdf' in sys.modules") for _ in range(5)]
    assert sorted(agent.communicate() for agent in agents) == [("201 1 False\n", "")] * 4 + [("201 1 True\n", "")]
