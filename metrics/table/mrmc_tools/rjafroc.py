"""RJafroc's workbook of ROC data.

The sheet `Truth` lists the cases, where a `LesionID` of 0 means a negative one. `FP` (or `NL`) has the ratings of
negative cases, and `TP` (or `LL`) those of positive ones. In the newer layout, `Truth` also names the paradigm, and
each case's readers and modalities.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import pandas as pd

from metrics.table.case_table import case_key
from metrics.table.cells import canonical_identifier, name_key, tidy_text
from metrics.table.errors import TableError, short_list
from metrics.table.headers import Rows
from metrics.table.mrmc_tools import NEGATIVE, POSITIVE, Rating, ratings_grid

TRUTH_SHEETS = ("truth",)
RATING_SHEETS = {NEGATIVE: ("fp", "nl"), POSITIVE: ("tp", "ll")}
RATING = "Rating"
RATING_COLUMNS = ("ReaderID", "ModalityID", "CaseID", RATING)

Workbook = Mapping[str, Rows]


@dataclass(frozen=True)
class SheetRow:
    file_name: str
    sheet: str
    number: int
    cells: dict[str, str]
    """By the columns that were asked for."""

    def error(self, cause: str) -> TableError:
        return TableError(f"{self.file_name}, sheet “{self.sheet}”, row {self.number}: {cause}")

    def not_roc_error(self, sign: str, paradigm: str = "FROC") -> TableError:
        return self.error(f"{sign}, so this is {paradigm} data. Only RJafroc’s ROC workbook can be analysed.")

    @property
    def case(self) -> str:
        """For a message."""
        return f"case “{short_list([self.cells['CaseID']])}”"


def is_its_workbook(workbook: Workbook) -> bool:
    """Two of its three sheets are enough, so that a workbook that lacks the third is told so."""
    found = 0
    for names in (TRUTH_SHEETS, *RATING_SHEETS.values()):
        sheet = _find_sheet(workbook, names)
        if sheet is None:
            continue
        _, header = _header(workbook[sheet])
        if "caseid" in header and ("lesionid" in header or "modalityid" in header):
            found += 1
    return found >= 2


def read_ratings(workbook: Workbook, file_name: str) -> pd.DataFrame:
    optional = ("ReaderID", "ModalityID", "Paradigm")
    cases = _read_sheet(workbook, TRUTH_SHEETS, ("CaseID", "LesionID"), file_name, optional)
    _refuse_other_paradigms(cases)
    truths = _truths(cases)

    rows_by_read: dict[tuple[str, ...], SheetRow] = {}
    ratings: dict[Hashable, Rating] = {}
    for truth, names in RATING_SHEETS.items():
        for row in _read_sheet(workbook, names, RATING_COLUMNS, file_name):
            _check_truth(row, truth, truths)
            reader, modality, case, score = (row.cells[column] for column in RATING_COLUMNS)
            earlier = rows_by_read.setdefault(_read_key(reader, modality, case), row)
            if earlier is not row:
                raise row.error(
                    f"row {earlier.number} has the same reader, modality and case. Delete one. If they are two marks, "
                    "this is FROC data, and only RJafroc’s ROC workbook can be analysed."
                )
            ratings[f"{row.number} of sheet {row.sheet}"] = Rating(reader, case, modality, truth, score)

    _check_nothing_is_missing(cases, list(ratings.values()), set(rows_by_read))
    return ratings_grid(ratings)


def _find_sheet(workbook: Workbook, names: Sequence[str]) -> str | None:
    for sheet in workbook:
        if name_key(sheet) in names:
            return sheet
    return None


def _header(rows: Rows) -> tuple[int, list[str]]:
    """The number of the first row that holds something, and its headings in lower case and without spaces."""
    for number, row in enumerate(rows, start=1):
        if any(row):
            return number, [name_key(cell).replace("_", "") for cell in row]
    return 1, []


def _read_sheet(
    workbook: Workbook, names: Sequence[str], columns: Sequence[str], file_name: str, optional: Sequence[str] = ()
) -> list[SheetRow]:
    sheet = _find_sheet(workbook, names)
    if sheet is None:
        wanted = " or ".join(name.upper() for name in names)
        raise TableError(f"{file_name} looks like a workbook of RJafroc, but has no filled sheet {wanted}.")
    header_number, header = _header(workbook[sheet])
    # The ratings are headed `FP_Rating`, `TP_Rating`, `NL_Rating` or `LL_Rating`.
    header = ["rating" if heading.endswith("rating") else heading for heading in header]
    indexes = {column: header.index(column.lower()) for column in (*columns, *optional) if column.lower() in header}
    missing = [column for column in columns if column not in indexes]
    if missing:
        raise SheetRow(file_name, sheet, header_number, {}).error(f"there is no column {short_list(missing)}.")

    rows = []
    for number, cells in enumerate(workbook[sheet][header_number:], start=header_number + 1):
        row = SheetRow(file_name, sheet, number, {column: tidy_text(cells[index]) for column, index in indexes.items()})
        empty = [column for column in columns if not row.cells[column]]
        if len(empty) == len(columns):
            continue
        if empty:
            raise row.error(f"{empty[0]} is empty. Fill it in, or delete the row.")
        rows.append(row)
    if not rows:
        raise SheetRow(file_name, sheet, header_number, {}).error("there are no rows below this header.")
    return rows


def _refuse_other_paradigms(cases: list[SheetRow]) -> None:
    for row in cases:
        paradigm = row.cells.get("Paradigm", "").upper()
        if paradigm in ("FROC", "LROC", "ROI"):
            raise row.not_roc_error(f"the paradigm is {paradigm}", paradigm)


def _truths(cases: list[SheetRow]) -> dict[str, str]:
    """By the key of the case. In a split-plot design, a case can be listed more than once."""
    truths: dict[str, str] = {}
    for row in cases:
        lesion = canonical_identifier(row.cells["LesionID"])
        if not lesion.isdecimal():
            raise row.error(f"the LesionID is “{short_list([lesion])}”. Give 0 for a negative case, and else 1.")
        if lesion not in (NEGATIVE, POSITIVE):
            raise row.not_roc_error(f"{row.case} has a lesion number {lesion}")
        if truths.setdefault(case_key(row.cells["CaseID"]), lesion) != lesion:
            raise row.error(f"{row.case} is listed both with a lesion and without.")
    return truths


def _check_truth(row: SheetRow, truth_of_sheet: str, truths: Mapping[str, str]) -> None:
    truth = truths.get(case_key(row.cells["CaseID"]))
    if truth is None:
        raise row.error(f"{row.case} is not in the sheet of truths.")
    if truth == truth_of_sheet:
        return
    if truth == POSITIVE:
        raise row.not_roc_error(f"{row.case} has a lesion and also a false mark")
    raise row.error(f"{row.case} has no lesion in the sheet of truths, so its rating does not belong in this sheet.")


def _read_key(*names: str) -> tuple[str, ...]:
    return tuple(case_key(name) for name in names)


def _check_nothing_is_missing(cases: list[SheetRow], ratings: list[Rating], rated: set[tuple[str, ...]]) -> None:
    """In FROC data, a case without a row was read and not marked. Leaving it out would give a wrong area."""
    all_readers = list(dict.fromkeys(rating.reader for rating in ratings))
    all_modalities = list(dict.fromkeys(rating.condition for rating in ratings))
    for row in cases:
        readers = list(_listed(row, "ReaderID")) or all_readers
        modalities = list(_listed(row, "ModalityID")) or all_modalities
        for reader, modality in product(readers, modalities):
            if _read_key(reader, modality, row.cells["CaseID"]) not in rated:
                raise row.error(
                    f"{row.case} has no rating by reader “{short_list([reader])}” in modality "
                    f"“{short_list([modality])}”. Add it. If the case was read and not marked, this is FROC data, "
                    "and only RJafroc’s ROC workbook can be analysed."
                )


def _listed(row: SheetRow, column: str) -> Iterator[str]:
    """The names in a cell such as `0,1,2`."""
    for name in row.cells.get(column, "").split(","):
        if name.strip():
            yield name.strip()
