"""Wide tables, such as survey exports: one row for each reader, and columns for each case.

The option `wide` gives a pattern for each role. With `{"initial": "Q{case}_first"}`, the column `Q12_first` holds the
initial decisions on case 12. In a pattern, `*` stands for any text.
"""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from metrics.table import limits, roles
from metrics.table.case_table import case_key, listed_cases
from metrics.table.cells import name_key, natural_sort_key
from metrics.table.columns import unknown_name_error
from metrics.table.errors import TableError, short_list
from metrics.table.raw import RawTable
from metrics.table.surveys import limesurvey, qualtrics

ROLES_WITH_PATTERNS = [role for role in roles.ROLES if role not in ("reader", "case")]

# For each role, the column of each case.
CaseColumns = dict[str, dict[str, str]]


def wide_to_long(raw: RawTable, patterns: Mapping[str, str], case_table: pd.DataFrame | None = None) -> None:
    """Make one row for each reader and case. The other columns become attributes of the reader."""
    wide = raw.frame
    case_columns = _match_patterns(raw, patterns)
    cases = _checked_cases(raw, case_columns, patterns, case_table)
    attributes = wide[_attribute_columns(raw, case_columns)]
    limits.check_size(len(wide) * len(cases), len(attributes.columns) + len(case_columns))

    reader_rows = np.repeat(np.arange(len(wide)), len(cases))
    long = attributes.iloc[reader_rows].assign(case=np.tile(cases, len(wide)))
    for role, column_of_case in case_columns.items():
        columns = [column_of_case.get(case, "") for case in cases]
        cells = wide.reindex(columns=columns, fill_value="").to_numpy(dtype=object)
        long[role] = pd.Series(cells.ravel(), index=long.index, dtype=object)
    raw.frame = long
    for role, pattern in patterns.items():
        raw.original_names[name_key(role)] = pattern

    reads = [role for role in case_columns if role in roles.READS]
    if reads:
        is_unanswered = (long[reads] == "").all(axis=1)
        raw.leave_out(is_unanswered, "the reader gave no answer to that case")


def fits_a_pattern(column: str, patterns: Mapping[str, str]) -> bool:
    return any(_compile_pattern(role, pattern).fullmatch(column) for role, pattern in patterns.items())


def _compile_pattern(role: str, pattern: str) -> re.Pattern[str]:
    """The regular expression of a pattern. Its one group is the case."""
    if name_key(role) not in ROLES_WITH_PATTERNS:
        raise unknown_name_error(role, ROLES_WITH_PATTERNS, "role of a case")
    if pattern.count("{case}") != 1 or pattern.count("*") > 2:
        message = f"The pattern “{pattern}” needs {{case}} once, as in Q{{case}}_first, and at most two *."
        raise TableError(message, "wide")
    expression = re.escape(pattern)
    # Before a star, a case's name is a whole word: `Q{case}*` finds 12 in `Q12. Why?`, and not 1.
    expression = expression.replace(r"\{case\}\*", r"\{case\}(?![^\W_])\*")
    expression = expression.replace(r"\{case\}", "(.+?)")
    expression = expression.replace(r"\*", ".*")
    return re.compile(expression, re.IGNORECASE)


def _is_timing(name: str) -> bool:
    """Whether this is a column in which a survey tool records how long a page took."""
    return bool(qualtrics.TIMING.search(name) or limesurvey.TIMING.search(name))


def _match_patterns(raw: RawTable, patterns: Mapping[str, str]) -> CaseColumns:
    def fixed_length(role: str) -> int:
        return len(patterns[role].replace("*", ""))

    case_columns: CaseColumns = {}
    unmatched = [name for name in raw.column_names() if name != "reader"]
    # `Q{case}` also matches the columns of `Q{case}_confidence`, so the longer pattern chooses first.
    for role in sorted(patterns, key=fixed_length, reverse=True):
        column_of_case = _match_pattern(raw, role, patterns[role], unmatched)
        case_columns[name_key(role)] = column_of_case
        matched = set(column_of_case.values())
        unmatched = [name for name in unmatched if name not in matched]
    return case_columns


def _match_pattern(raw: RawTable, role: str, pattern: str, columns: list[str]) -> dict[str, str]:
    """Among these columns, that of each case."""
    expression = _compile_pattern(role, pattern)
    wants_timings = role.endswith("seconds") or _is_timing(pattern.rstrip("*"))
    column_of_case: dict[str, str] = {}
    for column in columns:
        code = raw.question_code(column)
        match = expression.fullmatch(code) or expression.fullmatch(column)
        if not match:
            continue
        if _is_timing(code) and not wants_timings:
            continue
        case = case_key(match[1])
        if case in column_of_case:
            message = f"“{column_of_case[case]}” and “{column}” both fit {pattern} for case {match[1]}."
            raise TableError(message, "wide")
        column_of_case[case] = column
    if not column_of_case:
        raise _no_match_error(raw, pattern)
    return column_of_case


def _no_match_error(raw: RawTable, pattern: str) -> TableError:
    message = f"No column fits the pattern “{pattern}”. The columns are: {short_list(raw.frame, 30)}."
    if raw.repeated_names:
        name = short_list(raw.repeated_names[:1])
        message += (
            f" Several columns are called “{name}”, so their cases cannot be told apart: "
            "export again with the questions’ codes or variable names as headings."
        )
    return TableError(message, "wide")


def _checked_cases(
    raw: RawTable, case_columns: CaseColumns, patterns: Mapping[str, str], case_table: pd.DataFrame | None
) -> list[str]:
    """The cases of the export, in order. Each must have a column for every decision, and be in the table of cases."""
    read_patterns = {name_key(role): pattern for role, pattern in patterns.items() if name_key(role) in roles.READS}
    matched: set[str] = set().union(*case_columns.values())
    listed = matched
    if case_table is not None:
        listed = listed_cases(case_table) or matched

    # A column such as `Q_order` fits a pattern by chance: its "case" lacks other columns, and is not listed.
    incomplete: set[str] = set()
    for read in read_patterns:
        incomplete |= matched - set(case_columns[read])
    strays = incomplete - listed
    if strays:
        _drop_stray_matches(raw, case_columns, strays)
    cases = sorted(matched - strays, key=natural_sort_key)

    for read, pattern in read_patterns.items():
        lacking = [case for case in cases if case not in case_columns[read]]
        if lacking:
            message = f"No column fits {pattern} for case {short_list(lacking)}, though other patterns find it."
            raise TableError(message, "wide")
    _check_all_listed(case_columns, listed)
    absent = sorted(listed - set(cases) - {""}, key=natural_sort_key)
    _check_absent_cases(raw, absent, read_patterns.values())
    return cases


def _drop_stray_matches(raw: RawTable, case_columns: CaseColumns, strays: set[str]) -> None:
    dropped = []
    for column_of_case in case_columns.values():
        for case in sorted(strays.intersection(column_of_case)):
            dropped.append(column_of_case.pop(case))
    raw.notes.append(f"These columns fit a pattern but no case, so they hold no answers: {short_list(dropped)}.")


def _check_all_listed(case_columns: CaseColumns, listed: set[str]) -> None:
    unlisted = []
    for column_of_case in case_columns.values():
        unlisted += [column for case, column in column_of_case.items() if case not in listed]
    if unlisted:
        raise TableError(
            f"The table of cases has no row for the case in the column {short_list(unlisted)}. "
            "Add it there, or delete the column if it holds no answers."
        )


def _check_absent_cases(raw: RawTable, absent: list[str], patterns: Iterable[str]) -> None:
    """Warn of listed cases that the export lacks. Refuse one whose column is there under a slightly longer name."""
    if not absent:
        return
    for pattern in patterns:
        with_any_ending = _compile_pattern("final", pattern.rstrip("*") + "*")
        for column in raw.column_names():
            match = with_any_ending.fullmatch(column)
            if match and case_key(match[1]) in absent and not _is_timing(raw.question_code(column)):
                message = f"No column fits {pattern} for case {match[1]}, though “{column}” nearly does. Rename it."
                raise TableError(message, "wide")
    raw.warnings.append(f"These cases have no columns in the export, so they are not analysed: {short_list(absent)}.")


def _attribute_columns(raw: RawTable, case_columns: CaseColumns) -> list[str]:
    """The columns that are copied to each of the reader's cases."""
    taken = {"case", *case_columns}
    for column_of_case in case_columns.values():
        taken.update(column_of_case.values())
    # The timings of pages are left out, as a long survey has thousands of them.
    return [name for name in raw.column_names() if name not in taken and not qualtrics.TIMING.search(name)]
