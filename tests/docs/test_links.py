"""Every link in the manual leads somewhere, and every page can be reached from the README."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2].resolve()
README = ROOT / "README.md"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def links(page):
    """The file and the anchor of each relative link or image."""
    for block in tokens(page):
        for token in block.children or ():
            address = urlsplit(token.attrs.get("href") or token.attrs.get("src") or "")
            if not address.scheme and (address.path or address.fragment):
                target = page.parent / (address.path or page.name)
                yield target.resolve(), address.fragment


def anchors(page):
    """Headings as GitHub spells them in an address."""
    blocks = tokens(page)
    headings = [blocks[place + 1].content for place, block in enumerate(blocks) if block.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_and_anchor_resolves(page):
    broken = [
        f"{target}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    linked = {target for target, _ in links(README)}
    assert [page.name for page in PAGES if page not in linked | {README}] == []
