"""A list of readers as a coordinator pastes or uploads it. This reads it and stores nothing."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from studies.refusals import Refused

from .enrolment import Invitee
from .roster import check_invitees, tidied

ADDRESS = re.compile(r"(?<![^\s<>,;:\"(\[])[^\s<>,;:\"()\[\]@]*@[^\s<>,;:\"()\[\]]*")
AROUND_A_NAME = " \t<>,;\"'()[]"
EMAIL = ("email", "e_mail", "mail", "email_address", "e_mail_address")
WHOLE_NAME = ("name", "full_name", "reader", "reader_name", "nominativo")
FIRST_NAME = ("first_name", "firstname", "given_name", "forename", "nome")
LAST_NAME = ("last_name", "lastname", "family_name", "surname", "cognome")
IDENTIFYING = re.compile(
    r"name|mail|phone|mobile|birth|address|token|note|comment|orcid|(^|_)(id|tel|dob|initials)($|_)"
)


@dataclass(frozen=True)
class ReaderList:
    invitees: list[Invitee]

    @property
    def columns(self) -> dict[str, list[str]]:
        """Each further column, with its distinct values."""
        found: dict[str, dict[str, None]] = {}
        for invitee in self.invitees:
            for name, value in invitee.attributes.items():
                found.setdefault(name, {})[value] = None
        return {name: list(values) for name, values in found.items()}

    def suggested(self, in_use: Collection[str] = ()) -> list[str]:
        """The columns that the study has already, and those that sort readers into groups and seem to name no one."""
        given = Counter(name for invitee in self.invitees for name, value in invitee.attributes.items() if value)

        def harmless(name: str, values: list[str]) -> bool:
            shared = 2 * sum(map(bool, values)) <= given[name]
            return shared and not IDENTIFYING.search(name) and "@" not in "".join(values)

        return [name for name, values in self.columns.items() if name in in_use or harmless(name, values)]

    def keeping(self, columns: Collection[str]) -> list[Invitee]:
        return [
            replace(one, attributes={name: value for name, value in one.attributes.items() if name in columns})
            for one in self.invitees
        ]


def read_text(text: str) -> ReaderList:
    """Addresses as a mail program gives them, or rows from a spreadsheet with their header."""
    if "@" in text.strip().partition("\n")[0]:
        return _checked(list(_addresses(dict(enumerate(text.splitlines(), 1)))))
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "The list"
        path.write_text(text, encoding="utf-8", errors="replace")
        return read_file(path)


def read_file(path: Path) -> ReaderList:
    # Imported here, so that a web process that only serves readers never loads pandas.
    from metrics.table import TableError
    from metrics.table.cells import key, tidy
    from metrics.table.files import read_grid

    try:
        grid = read_grid(path, expect=(*EMAIL, *WHOLE_NAME, *FIRST_NAME, *LAST_NAME))
    except TableError as error:
        raise Refused(str(error), "invalid") from error
    if any("@" in name for name in grid.columns):
        if len(grid.columns) > 1:
            raise Refused(
                f"{path.name} has no header. Add a first row with names such as name, email, site.", "invalid"
            )
        return _checked(list(_addresses({1: grid.columns[0], **dict(zip(grid.index, grid.iloc[:, 0], strict=True))})))
    columns = {key(name): [tidy(cell) for cell in grid[name]] for name in grid.columns}
    email = _email_column(columns)
    names = [name for name in (*WHOLE_NAME, *FIRST_NAME, *LAST_NAME) if name in columns and name != email]
    if not email and not names:
        raise Refused(f"{path.name} has no addresses, and no column called name.", "invalid")
    parts = [name for name in names if name not in WHOLE_NAME]
    # Beside a surname alone, "name" is the first name. Beside both parts, it repeats them.
    used = parts if len(parts) > 1 else [*(name for name in names[:1] if name not in parts), *parts]
    rows = []
    for row, *cells in zip(grid.index, *columns.values(), strict=True):
        cell = dict(zip(columns, cells, strict=True))
        written = cell.get(email, "")
        found = list(_addresses({row: written})) if len(ADDRESS.findall(written)) == 1 else []
        given = found[0][1] if found else Invitee(email=written)
        name = " ".join(filter(None, (cell[part] for part in used))) or given.name
        attributes = {column: value for column, value in cell.items() if value and column not in (email, *names)}
        rows.append((f"Row {row}", Invitee(name, given.email, attributes=attributes)))
    return _checked(rows)


def _email_column(columns: Mapping[str, list[str]]) -> str:
    named = next((name for name in EMAIL if name in columns), "")
    return named or next((name for name, cells in columns.items() if any("@" in cell for cell in cells)), "")


def _addresses(lines: Mapping[int, str]) -> Iterator[tuple[str, Invitee]]:
    """What stands before an address is its name, or in brackets after it. Anything else could as well be a site."""
    first_cells: set[str] = set()
    for number, line in lines.items():
        line = line.replace("mailto:", "")
        found, pieces = ADDRESS.findall(line), ADDRESS.split(line)
        *names, rest = (piece.strip(AROUND_A_NAME) for piece in pieces)
        if len(found) == 1 and not names[0] and pieces[-1].lstrip(" >").startswith("("):
            names, rest = [rest], ""
        if not found and rest:
            raise Refused(f"Line {number} has no address: “{rest[:80]}”.", "invalid")
        # A first cell that two rows share is a group, and no name.
        shared = False
        if len(found) == 1 and names[0] and "<" not in line:
            shared = names[0] in first_cells
            first_cells.add(names[0])
        if rest or shared or any("\t" in name for name in names):
            raise Refused(
                f"Line {number} holds text that could be a name or something else, such as a site. "
                "Add a first line that says what each column is, such as email, name, site.",
                "invalid",
            )
        for name, address in zip(names, found, strict=True):
            yield f"Line {number}", Invitee(" ".join(name.split()), address.strip("'").rstrip("."))


def _checked(rows: list[tuple[str, Invitee]]) -> ReaderList:
    if not rows:
        raise Refused("The list names no readers.", "invalid")
    if nameless := next((where for where, one in rows if not re.search(r"\w", one.name + one.email)), None):
        raise Refused(f"{nameless} has neither a name nor an address.", "invalid")
    check_invitees(rows)
    return ReaderList(list(tidied(invitee for _, invitee in rows)))
