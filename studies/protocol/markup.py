"""A study's texts and numbers, as readers see them."""

import re
from decimal import Decimal
from functools import lru_cache
from html import escape

from markdown_it import MarkdownIt

# No raw HTML, and no images: either could run code or reach another host.
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
DECIMAL_SIGNS = {"en": ".", "it": ","}


@lru_cache(maxsize=2048)
def html(markdown: str) -> str:
    return str(MARKDOWN.render(markdown))


def cell_html(cell: str, markdown: bool) -> str:
    """A cell shows as it was typed, with its line breaks, unless its column is Markdown."""
    if markdown or not cell:
        return html(cell)
    return f'<p class="typed">{escape(cell)}</p>'


def literal(text: str) -> str:
    """Markdown that shows this very text."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def written_number(number: float, language: str) -> str:
    """With the language's decimal sign, and with neither thousands separators nor an exponent."""
    return format(Decimal(f"{number:.15g}"), "f").replace(".", DECIMAL_SIGNS[language])
