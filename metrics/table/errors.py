from collections.abc import Iterable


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
        flag = f"--{self.option.replace('_', '-')} {self.example}".strip()
        return f"{self} See {flag}"


def short_list(items: Iterable[object], most: int = 8) -> str:
    """A list for a message, cut short where it is long."""
    names = [text if len(text := str(item)) <= 60 else f"{text[:60]}…" for item in items]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
