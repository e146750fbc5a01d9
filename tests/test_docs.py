"""The manual's links, and its generated pages."""

import os
import re
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from support.reports import Page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
MARKDOWN = MarkdownIt("commonmark").enable("table")


def anchors(page):
    """As GitHub makes them."""
    seen = Counter()
    for opening, heading in pairwise(MARKDOWN.parse(page.read_text())):
        if opening.type == "heading_open":
            text = "".join(part.content for part in heading.children if part.type in ("text", "code_inline"))
            slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


def broken_links(page):
    for name, link in Page(MARKDOWN.render(page.read_text())).attributes:
        if name in ("href", "src") and not (url := urlsplit(link)).scheme:
            target = page.parent / unquote(url.path) if url.path else page
            if not target.exists() or (url.fragment and unquote(url.fragment) not in anchors(target)):
                yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_and_anchor_resolves(page):
    assert list(broken_links(page)) == []


def test_a_missing_page_picture_or_anchor_is_noticed(tmp_path):
    page = tmp_path / "a.md"
    page.write_text('# `x`: y\n\n[1](#x-y) [2](a.md#z) [3](b.md) <img src="c.png"> `[4](d.md)`\n\n```\n# z\n```\n')
    assert list(broken_links(page)) == ["a.md#z", "b.md", "c.png"]


def test_the_reference_is_up_to_date(tmp_path):
    def pages(folder):
        return {path.name: path.read_text() for path in folder.iterdir()}

    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    subprocess.run([sys.executable, ROOT / "scripts/lib/reference.py", tmp_path], env=environment, check=True)
    assert pages(ROOT / "docs/reference") == pages(tmp_path), "run scripts/reference"
