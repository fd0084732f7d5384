"""Reading a list of readers as a coordinator pastes or uploads it. Nothing is stored here.

A list is either a table with a header, or lines of addresses as a mail program gives them.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from studies.refusals import Refused

from .invitees import Invitee, check_invitees, tidy_invitees

# Anything around an @, up to a space or a separator. Whether it is a valid address is checked later.
ADDRESS = re.compile(r"(?<![^\s<>,;:\"(\[])[^\s<>,;:\"()\[\]@]*@[^\s<>,;:\"()\[\]]*")
PUNCTUATION_AROUND_NAMES = " \t<>,;\"'()[]"
EMAIL_COLUMNS = ("email", "e_mail", "mail", "email_address", "e_mail_address")
WHOLE_NAME_COLUMNS = ("name", "full_name", "reader", "reader_name", "nominativo")
FIRST_NAME_COLUMNS = ("first_name", "firstname", "given_name", "forename", "nome")
LAST_NAME_COLUMNS = ("last_name", "lastname", "family_name", "surname", "cognome")
NAME_COLUMNS = (*WHOLE_NAME_COLUMNS, *FIRST_NAME_COLUMNS, *LAST_NAME_COLUMNS)
IDENTIFYING_COLUMN = re.compile(
    r"name|mail|phone|mobile|birth|address|token|note|comment|orcid|(^|_)(id|tel|dob|initials)($|_)"
)

# An invitee with the label of their place in the list, such as "Row 4".
LabelledInvitee = tuple[str, Invitee]


@dataclass(frozen=True)
class ReaderList:
    invitees: list[Invitee]

    @property
    def columns(self) -> dict[str, list[str]]:
        """Each column besides name and address, with its distinct values."""
        values_by_column: dict[str, list[str]] = {}
        for invitee in self.invitees:
            for column, value in invitee.attributes.items():
                values_by_column.setdefault(column, []).append(value)
        return {column: list(dict.fromkeys(values)) for column, values in values_by_column.items()}

    def suggested(self, in_use: Collection[str] = ()) -> list[str]:
        """The columns to keep by default: those that the study has already, and those that seem to identify no one."""
        return [column for column in self.columns if column in in_use or self._seems_anonymous(column)]

    def _seems_anonymous(self, column: str) -> bool:
        """Whether a column sorts readers into groups, as a site does, with two or more readers a value on average."""
        if IDENTIFYING_COLUMN.search(column):
            return False
        values = [invitee.attributes[column] for invitee in self.invitees if invitee.attributes.get(column)]
        if any("@" in value for value in values):
            return False
        return len(values) >= 2 * len(set(values))

    def keeping(self, columns: Collection[str]) -> list[Invitee]:
        """The invitees with only these columns as attributes."""
        invitees = []
        for invitee in self.invitees:
            attributes = {column: value for column, value in invitee.attributes.items() if column in columns}
            invitees.append(replace(invitee, attributes=attributes))
        return invitees


def read_text(text: str) -> ReaderList:
    """Read pasted text. If its first line holds an address, it has no header."""
    first_line = text.strip().partition("\n")[0]
    if "@" in first_line:
        lines = dict(enumerate(text.splitlines(), 1))
        return _build_list(list(_parse_address_lines(lines)))
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "The list"  # Messages about the table begin with this name.
        path.write_text(text, encoding="utf-8", errors="replace")
        return read_file(path)


def read_file(path: Path) -> ReaderList:
    """Read a CSV file or a workbook."""
    # Imported here, so that a web process that only serves readers never loads pandas.
    from metrics.table import TableError
    from metrics.table.cells import name_key, tidy_text
    from metrics.table.files import read_grid

    try:
        grid = read_grid(path, expect=(*EMAIL_COLUMNS, *NAME_COLUMNS))
    except TableError as error:
        raise Refused(str(error), "invalid") from error

    has_header = not any("@" in heading for heading in grid.columns)
    if has_header:
        columns = {}
        for heading in grid.columns:
            columns[name_key(heading)] = [tidy_text(cell) for cell in grid[heading]]
        return _build_list(list(_parse_table(columns, list(grid.index), path.name)))

    if len(grid.columns) > 1:
        raise Refused(f"{path.name} has no header. Add a first row with names such as name, email, site.", "invalid")
    lines = {1: grid.columns[0]}  # What was read as the header is the first address.
    lines.update(zip(grid.index, grid.iloc[:, 0], strict=True))
    return _build_list(list(_parse_address_lines(lines)))


def _parse_table(columns: Mapping[str, list[str]], row_numbers: list[int], file_name: str) -> Iterator[LabelledInvitee]:
    """Yield an invitee for each row. Every column that is neither a name nor the address becomes an attribute."""
    email_column = _find_email_column(columns)
    name_columns = [column for column in NAME_COLUMNS if column in columns and column != email_column]
    if not email_column and not name_columns:
        raise Refused(f"{file_name} has no addresses, and no column called name.", "invalid")
    columns_to_join = _name_columns_to_join(name_columns)
    attribute_columns = [column for column in columns if column != email_column and column not in name_columns]

    for position, row_number in enumerate(row_numbers):
        row = {column: cells[position] for column, cells in columns.items()}
        addressee = _parse_email_cell(row.get(email_column, ""), row_number)
        name = " ".join(row[column] for column in columns_to_join if row[column])
        attributes = {column: row[column] for column in attribute_columns if row[column]}
        yield f"Row {row_number}", Invitee(name or addressee.name, addressee.email, attributes=attributes)


def _find_email_column(columns: Mapping[str, list[str]]) -> str:
    """The column that is named like an address, or else the first that holds an @. Empty if there is neither."""
    for column in EMAIL_COLUMNS:
        if column in columns:
            return column
    for column, cells in columns.items():
        if any("@" in cell for cell in cells):
            return column
    return ""


def _name_columns_to_join(name_columns: list[str]) -> list[str]:
    """Beside a surname alone, a column called "name" is the first name. Beside both parts, it only repeats them."""
    whole_names = [column for column in name_columns if column in WHOLE_NAME_COLUMNS]
    name_parts = [column for column in name_columns if column not in WHOLE_NAME_COLUMNS]
    if len(name_parts) > 1:
        return name_parts
    return whole_names[:1] + name_parts


def _parse_email_cell(cell: str, row_number: int) -> Invitee:
    """The cell may hold a name too, as in `Ada Berg <ada@example.org>`."""
    if len(ADDRESS.findall(cell)) == 1:
        for _label, invitee in _parse_address_lines({row_number: cell}):
            return invitee
    return Invitee(email=cell)  # `check_invitees` refuses it, unless it is empty.


def _parse_address_lines(lines: Mapping[int, str]) -> Iterator[LabelledInvitee]:
    """Yield an invitee for each address in these lines, which are keyed by their numbers.

    A name stands before its address, or in brackets after it. Any other text is refused, because it could as well be
    a site as a name.
    """
    first_cells: set[str] = set()
    for number, line in lines.items():
        line = line.replace("mailto:", "")
        addresses, names, leftover = _split_address_line(line)
        if leftover and not addresses:
            raise Refused(f"Line {number} has no address: “{leftover[:80]}”.", "invalid")

        # A first cell that two lines share is a group, not a name.
        first_cell_repeats = False
        if len(addresses) == 1 and names[0] and "<" not in line:
            first_cell_repeats = names[0] in first_cells
            first_cells.add(names[0])
        name_spans_cells = any("\t" in name for name in names)
        if leftover or first_cell_repeats or name_spans_cells:
            raise Refused(
                f"Line {number} holds text that could be a name or something else, such as a site. "
                "Add a first line that says what each column is, such as email, name, site.",
                "invalid",
            )

        for name, address in zip(names, addresses, strict=True):
            invitee = Invitee(name=" ".join(name.split()), email=address.strip("'").rstrip("."))
            yield f"Line {number}", invitee


def _split_address_line(line: str) -> tuple[list[str], list[str], str]:
    """Return the line's addresses, the name for each (which may be empty), and the text left after the last one."""
    addresses = ADDRESS.findall(line)
    *texts_before, text_after = ADDRESS.split(line)
    names = [text.strip(PUNCTUATION_AROUND_NAMES) for text in texts_before]
    leftover = text_after.strip(PUNCTUATION_AROUND_NAMES)
    name_follows_in_brackets = names == [""] and text_after.lstrip(" >").startswith("(")
    if name_follows_in_brackets:
        return addresses, [leftover], ""
    return addresses, names, leftover


def _build_list(rows: list[LabelledInvitee]) -> ReaderList:
    """Check and tidy the invitees that were read."""
    if not rows:
        raise Refused("The list names no readers.", "invalid")
    for label, invitee in rows:
        if not re.search(r"\w", invitee.name + invitee.email):
            raise Refused(f"{label} has neither a name nor an address.", "invalid")
    check_invitees(rows)
    return ReaderList(tidy_invitees(invitee for _label, invitee in rows))
