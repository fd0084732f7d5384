"""Finding the header among a file's first rows, which may hold a title or a survey tool's own lines."""

from collections.abc import Callable, Collection, Sequence

from metrics.table import roles
from metrics.table.cells import name_key
from metrics.table.errors import TableError
from metrics.table.surveys import limesurvey, qualtrics

Row = Sequence[str]
Rows = Sequence[Row]

ROWS_SEARCHED = 50
KNOWN_NAMES = frozenset({*roles.ROLES, *roles.AUTHORS_COLUMNS.values(), "email"})


def find_header(rows: Rows, known_names: Collection[str]) -> int:
    """The index of the row with a survey tool's field names, or with most known names, or else the first full one."""
    top_rows = rows[:ROWS_SEARCHED]
    for index, row in enumerate(top_rows):
        if qualtrics.is_field_names(row) or limesurvey.is_field_names(row):
            return index
        # Qualtrics writes the names, then the questions' wording, then the import ids.
        if index >= 2 and qualtrics.is_import_ids(row):
            return index - 2

    known_counts = [_count_known_names(row, known_names) for row in top_rows]
    if max(known_counts) > 1:
        return known_counts.index(max(known_counts))

    filled_counts = [len(row) - row.count("") for row in top_rows]
    for index, count in enumerate(filled_counts):
        if count > max(filled_counts) / 2:
            return index
    return 0


def most_known_names(rows: Rows, known_names: Collection[str]) -> int:
    """The largest number of known names that one of the first rows holds."""
    counts = [_count_known_names(row, known_names) for row in rows[:ROWS_SEARCHED]]
    return max(counts, default=0)


def _count_known_names(row: Row, known_names: Collection[str]) -> int:
    names = {name_key(cell) for cell in row}
    return len(names.intersection(known_names))


def always_needed(name: str) -> bool:
    return True


def find_repeated_names(names: dict[int, str], place: str, needed: Callable[[str], bool]) -> dict[str, str]:
    """The names that several columns have, by their key. A repeated name that is `needed` is refused.

    `names` has each column's name by its index, and `place` starts the message.
    """
    first_indexes: dict[str, int] = {}
    repeated = {}
    for index, name in names.items():
        first = first_indexes.setdefault(name_key(name), index)
        if first == index:
            continue
        if needed(name) or needed(names[first]):
            raise TableError(f"{place}: columns {first + 1} and {index + 1} are both called “{name}”. Rename one.")
        repeated[name_key(name)] = name
    return repeated
