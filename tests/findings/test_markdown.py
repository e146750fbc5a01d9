"""An agent's words stay text in a page."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from podium.model.markdown import code, plain, prose

MARKS = [
    "`",
    "```",
    "\n",
    " ",
    "    ",
    "\\",
    "[a]",
    "(b)",
    ": ",
    "!",
    "<b>",
    "<",
    "# ",
    "- ",
    "1. ",
    "---",
    "===",
    "> ",
]
ACTIVE = ["www.a.b/", "http://a.b/", "#1", "@a"]
texts = st.lists(st.sampled_from([*MARKS, "*", "_", "x", "~~~", "&lt;", "|", *ACTIVE]), max_size=12).map("".join)


def kinds(page):
    tokens = MarkdownIt().parse(page)
    return {
        token.type.removesuffix("_open").removesuffix("_close") for t in tokens for token in (t, *(t.children or ()))
    }


@settings(max_examples=1000)
@given(texts)
def test_no_text_makes_a_link_a_tag_or_a_heading_or_swallows_what_follows(text):
    page = f"{plain(text)}\n\n- {plain(text)} {code(text)}\n\n**Fix:** {prose(text)}\n\nEnd"
    assert not kinds(page) & {"link", "image", "html_inline", "html_block", "heading", "blockquote"}
    assert MarkdownIt().render(page).endswith("<p>End</p>\n")


def test_names_and_commands_can_be_copied_from_the_raw_page():
    assert plain("reset _next_id if a[0] < 3 -> `x * y * z`") == "reset _next_id if a[0] < 3 -> `x * y * z`"
    assert prose("Run:\n```sh\ncd a\nls *_\n```\n- one") == "Run:\n\n```\ncd a\nls *_\n```\n\n- one"


@settings(max_examples=1000)
@given(texts)
def test_nothing_that_github_acts_on_is_left_outside_code(text):
    for token in MarkdownIt().parseInline(plain(text))[0].children:
        assert token.type == "code_inline" or not re.search(r"://|\bwww\.|#\d|(?<!\w)@\w", token.content)


@pytest.mark.parametrize(
    ("text", "raw"),
    [
        ("www.a.b/`<h1>x</h1>`", "`www.a.b/` `<h1>x</h1>`"),
        ("see (https://a.b/<h1>x).", "see (`https://a.b/<h1>x`)."),
        ("Closes #12, o/r#3 and GH-4. cc @org/team", "Closes `#12`, `o/r#3` and `GH-4`. cc `@org/team`"),
        ("mail a@b.c about C# or `#1`", "mail a@b.c about C# or `#1`"),
    ],
)
def test_links_references_and_mentions_become_code(text, raw):
    assert plain(text) == raw
