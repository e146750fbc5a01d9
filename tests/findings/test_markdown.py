"""An agent's words stay text in a page."""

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
texts = st.lists(st.sampled_from([*MARKS, "*", "_", "x", "~~~", "&lt;", "|"]), max_size=12).map("".join)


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
