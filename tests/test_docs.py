"""The docs lead somewhere, and name every setting."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PACKAGES = ("agnus", "feedback", "reviews", "rules", "workers")


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def targets(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    return filter(None, (each.attrGet("href") or each.attrGet("src") for each in inline))


@cache
def anchors(page):
    found = tokens(page)
    titles = (found[n + 1].content for n, each in enumerate(found) if each.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def resolves(page, target):
    link = urlsplit(target)
    file = page.parent / unquote(link.path) if link.path else page
    return bool(link.scheme) or (
        file.exists() and (not link.fragment or link.fragment in anchors(file))
    )


def test_every_relative_link_and_anchor_resolves():
    pages = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]
    links = [(page, target) for page in pages for target in targets(page)]
    assert links
    assert [f"{page.name}: {target}" for page, target in links if not resolves(page, target)] == []


def test_the_table_of_settings_has_all_that_the_code_names():
    sources = (file.read_text() for package in PACKAGES for file in (ROOT / package).rglob("*.py"))
    named = {name for source in sources for name in re.findall(r'"(AGNUS_[A-Z_]+)"', source)}
    page = (ROOT / "docs" / "run" / "configuration.md").read_text()
    first_cells = "".join(re.findall(r"^\|[^|]*", page, re.MULTILINE))
    assert named == set(re.findall(r"AGNUS_[A-Z_]+", first_cells))
