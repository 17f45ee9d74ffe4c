"""The README and the pages of docs/, as a Markdown parser reads them."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
ONLY_PARSED = re.compile(r"<!-- Only parsed: .+\. -->\n")


class Example(NamedTuple):
    place: str
    language: str
    code: str
    only_parsed: bool


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def examples(page):
    """An indented block has no language, and is refused like a fence without one."""
    return [
        Example(
            f"{page.relative_to(ROOT)}:{token.map[0] + 1}",
            token.info,
            token.content,
            bool(ONLY_PARSED.fullmatch(before.content)),
        )
        for before, token in zip(tokens(page), tokens(page)[1:], strict=False)
        if token.type in ("fence", "code_block")
    ]


def inline(page, *types):
    return [each for token in tokens(page) for each in token.children or () if each.type in types]


def anchors(page):
    """As GitHub makes them."""
    found = []
    for opening, heading in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            found.append(re.sub(r"[^\w\- ]", "", heading.content.lower()).replace(" ", "-"))
    return found
