"""The error of a table that cannot be used, and lists for its messages."""

from collections.abc import Iterable

LONGEST_ITEM = 60


class TableError(ValueError):
    """A table cannot be used as it is. The message names the place, the cause and the remedy.

    Where the remedy is an option, `option` is its field of `Options`. Whoever shows the error names that in its own
    terms: a command by its flag, a page by its control.
    """

    def __init__(self, message: str, option: str = "", example: str = "") -> None:
        super().__init__(message)
        self.option = option
        self.example = example

    @property
    def with_flag(self) -> str:
        """The message for the command line."""
        if not self.option:
            return str(self)
        flag = self.option.replace("_", "-")
        return f"{self} See --{flag} {self.example}".rstrip()


def short_list(items: Iterable[object], most: int = 8) -> str:
    """A list for a message, cut short where it is long: `a, b, c and 12 more`."""
    texts = [_shorten(str(item)) for item in items]
    listed = ", ".join(texts[:most])
    if len(texts) > most:
        return f"{listed} and {len(texts) - most:,} more"
    return listed


def _shorten(text: str) -> str:
    if len(text) > LONGEST_ITEM:
        return f"{text[:LONGEST_ITEM]}…"
    return text
