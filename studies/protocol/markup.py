"""A study's texts, as readers see them."""

import re
from functools import lru_cache
from html import escape

from markdown_it import MarkdownIt

# No raw HTML, and no images: either could run code or reach another host.
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
ASCII_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")


@lru_cache(maxsize=2048)
def html(markdown: str) -> str:
    """Markdown as HTML that is safe to put on a page."""
    return str(MARKDOWN.render(markdown))


def cell_html(cell: str, markdown: bool) -> str:
    """A cell shows as it was typed, with its line breaks, unless its column is Markdown."""
    if markdown or not cell:
        return html(cell)
    return f'<p class="typed">{escape(cell)}</p>'


def literal(text: str) -> str:
    """Markdown that shows this very text: `2*3` becomes `2\\*3`."""
    return ASCII_PUNCTUATION.sub(r"\\\1", text)
