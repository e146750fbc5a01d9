import json
import tempfile
from pathlib import Path

import msgspec
import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from podium.engine.backlog_file import tickets_of
from podium.model.errors import UserError
from podium.model.work import Ticket
from podium.workflows.planning import graph_objection


def read(name, content):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tickets_of(name, Path(folder))


def graph(name, content):
    return {ticket.id: list(ticket.depends_on) for ticket in read(name, content)}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("README.md", "my list.md", "TODO"):
        (tmp_path / name).write_text("- One\n")
    return tmp_path


@pytest.mark.parametrize(
    "argument",
    ["TODO", "@README.md", "my list.md", "'my list.md'", '@"my list.md"', "my\\ list.md", "~/my list.md", "@~/TODO"],
)
def test_a_file_is_found_however_it_is_named(project, argument):
    assert tickets_of(argument, project) == (Ticket("t1", "One"),)


@pytest.mark.parametrize(
    "goal",
    [
        "Document README.md",
        '"Document README.md"',
        "Create docs/new.md",
        "@README.md needs examples",
        "/health should answer",
        "~5 small fixes",
        "Refactor",
        pytest.param("Add more " * 900, id="long"),
    ],
)
def test_words_are_a_goal(project, goal):
    assert tickets_of(goal, project) == ()


@pytest.mark.parametrize(
    "argument",
    ["gone.yaml", "gone.ymal", "@gone", "~/gone", "a/gone", '"gone too.md"', "a/gone too.md", "@gone.md now"],
)
def test_a_missing_file_is_never_a_goal(project, argument):
    with pytest.raises(UserError, match=r"gone.*no such file"):
        tickets_of(argument, project)


@pytest.mark.parametrize(("argument", "why"), [(".", "not a file"), ("a.md b.md", "one file")])
def test_a_folder_or_two_files_are_refused(project, argument, why):
    with pytest.raises(UserError, match=why):
        tickets_of(argument, project)


def test_a_list_saved_from_a_terminal_loses_no_coloured_ticket():
    assert read("b.md", "\x1b[32m- [ ] One\x1b[0m\n- [ ] Two\n") == read("b.md", "- [ ] One\n- [ ] Two\n")


def test_the_three_formats_give_the_same_tickets():
    api = {"id": "api", "title": "Serve", "description": "Fast.", "acceptance": "200", "files": "a.py, b/*"}
    data = [{"title": "Old", "id": "old", "status": "Done"}, "Store", api | {"dependsOn": ["old", "t2"], "priority": 1}]
    markdown = (
        "- [x] Old (id: old)\n- [ ] Store\n- [ ] Serve (id: api, depends on: old, t2)\n"
        "  Fast.\n  files: `a.py`, b/*\n  - 200\n"
    )
    expected = (Ticket("t2", "Store"), Ticket("api", "Serve", ("200",), "Fast.", ("a.py", "b/*"), ("t2",)))
    assert read("b.json", json.dumps({"tickets": data}, indent="\t")) == expected
    assert read("b.yml", yaml.safe_dump(data)) == expected
    assert read("b.md", "\ufeff" + markdown.replace("\n", "\r\n")) == expected


def test_a_title_is_one_line_without_control_characters():
    assert read("b.json", json.dumps(["One\ntwo\0"])) == (Ticket("t1", "One two"),)


def test_numbers_stay_as_typed():
    text = '[{"id": 1.10, "title": "a"}, {"id": 1.1, "title": "b", "depends_on": 1.10}]'
    assert graph("b.json", text) == graph("b.yaml", text) == {"1.10": [], "1.1": ["1.10"]}
    assert graph("b.yaml", "- {id: 007, title: a}\n- {id: no, title: b, needs: [007]}") == {"007": [], "no": ["007"]}


def test_a_default_id_avoids_the_typed_ones():
    assert list(graph("b.yaml", "- a\n- {id: t1, title: b}\n- c")) == ["t4", "t1", "t3"]


def test_a_merge_key_brings_its_dependencies():
    assert graph("b.yaml", "x: &x {depends: t1}\ntickets:\n- a\n- {<<: *x, title: b}") == {"t1": [], "t2": ["t1"]}


@pytest.mark.parametrize(
    "rest",
    [
        " (depends on db)",
        " - depends on: `db`",
        " (after db)",
        " (depnds on db)",
        " (priority: high, depends on: db)",
        " (id: t2 depends on: db)",
        "\n\xa0\xa0depends\xa0on:\xa0db",
        ", which depends on db.",
        "\n  Depends on: Store it",
        "\n  - **Depends on:** #db",
        "\n  depends on:\n  - db",
        "\n  - blocked by:\n    - db",
        "\nneeds: db",
    ],
)
def test_a_dependency_in_markdown_is_read_as_people_write_it(rest):
    assert graph("b.md", f"- [ ] Store it\n  id: db\n- [ ] Serve{rest}\n") == {"db": [], "t2": ["db"]}


def test_only_the_boxes_count_among_prose_code_and_comments():
    text = (
        "# Plan\n\n- a note\n\n```\n- [ ] code\n```\n<!--\n- [ ] hidden\n-->\n* Group\n  + [ ] One\n\n---\n"
        "1. [ ] Two (really)\n\n   ```\n   id: 5\n   ```\n  - [ ] works\n    well\n  - [x] met\n\nBye.\n\n-[] Three\n"
    )
    two = Ticket("t2", "Two (really)", ("works\nwell",), "```\nid: 5\n```")
    assert read("b.md", text) == (Ticket("t1", "One"), two, Ticket("t3", "Three"))


def test_plain_bullets_count_when_there_are_no_boxes():
    text = "---\ntags:\n- x\n---\n1) One\n\tAcceptance criteria:\n\t- a\n* [x](url)\n* ~~Gone~~\n## Done\n- Old\n"
    assert read("b.md", text) == (Ticket("t1", "One", ("a",)), Ticket("t2", "[x](url)"))


REFUSED = [
    ("b.md", "- A (depends on t2)\n- B (depends on t1)", r"cycle: t1 \(line 1\) -> t2 \(line 2\)"),
    ("b.md", "- A\n- B (depends on db)", r"line 2: ticket t2 \(`B`\) depends on db"),
    ("b.md", "- A (id: a)\n- B (id: a)", r"line 2: `A` \(line 1\) and `B` both have the id a"),
    ("b.md", "- A\n- B\n  depnds on: t1", "line 3: .*Did you mean `depends_on`"),
    ("b.md", "- [ ] A\n- [ ] B\n- depends on: t1", "line 3: .*no ticket"),
    ("b.md", "- A\n```\n- B\n", "line 2: .*not closed"),
    ("b.md", "- [-] A", "line 1: .*open or done"),
    ("b.md", "- [x] A", "done already"),
    ("b.md", "Prose.", "no tickets"),
    ("b.md", b"- A\n- caf\xe9", "line 2: .*UTF-8"),
    ("b.md", "- A\n" * 1001, "1,001 tickets"),
    ("b.md", "x" * 5_000_001, "5 MB"),
    ("b.yaml", "tickets:", "no tickets"),
    ("b.yaml", "- title: A\n  acceptence: x", "line 2: .*Did you mean `acceptance`"),
    ("b.yaml", "- title: A\n  blocks: t2\n- B", "line 2: `blocks`"),
    ("b.yaml", "- title: A\n  title: B", "line 2: .*twice"),
    ("b.yaml", "- title: A\n  depends_on: #12", "line 2: .*quotes"),
    ("b.yaml", "- Fix issue #12", "line 1: .*quotes"),
    ("b.yaml", "- Docs: add more", "line 1: .*no title.*quote"),
    ("b.yaml", "- title: A\n\tid: a", "line 2: .*tab"),
    ("b.yaml", '- "\\UFFFFFFFF"', "escape"),
    ("b.json", '["A",\n B]', "line 2: .*not valid JSON"),
    ("b.json", '["\\ud800"]', "half a character"),
    ("b.json", "[" * 100_000, "nested too deeply"),
    ("b.csv", "A,B", "YAML, JSON or Markdown"),
]


@pytest.mark.parametrize(("name", "content", "why"), REFUSED, ids=[why for _, _, why in REFUSED])
def test_a_refusal_names_the_file_and_the_cause(name, content, why):
    with pytest.raises(UserError, match=f"^{name}.*{why}"):
        read(name, content)


WORDS = ["tickets", "id", "title", "depends_on", "acceptance", "files", "done", "<<", "t1", "t2", "a", "", " "]
SIGNS = ["\n", "\n- ", "\n  ", "\n  - ", "[ ] ", "[x] ", ": ", ", ", "```", "&a ", "*a", "<!--", *"()[]{}#\"'\t\\@~/\0"]
SOUP = st.lists(st.sampled_from(WORDS + SIGNS) | st.text(max_size=2), max_size=30).map("".join)
VALUES = st.recursive(
    st.sampled_from([*WORDS, None, True, 1.5]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=4),
    max_leaves=10,
)


@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.sampled_from(["b.md", "b.yaml", "b.json"]), st.binary() | SOUP.map("- {}".format) | VALUES.map(json.dumps))
@example("b.yaml", "- &a {<<: *a}")
def test_any_file_gives_sound_tickets_or_a_user_error(name, content):
    try:
        tickets = read(name, content)
    except UserError:
        return
    assert tickets
    assert graph_objection(tickets) is None
    assert msgspec.json.decode(msgspec.json.encode(tickets), type=tuple[Ticket, ...]) == tickets


@settings(max_examples=200, deadline=None, derandomize=True)
@given(SOUP)
def test_any_argument_in_an_empty_folder_is_a_goal_or_a_user_error(argument):
    with tempfile.TemporaryDirectory() as folder:
        try:
            tickets = tickets_of(argument, Path(folder))
        except UserError:
            return
    assert tickets == ()
