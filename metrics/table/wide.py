"""Survey exports with one row for each reader, and the table that gives each case's truth and advice."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from metrics.table import limits, roles
from metrics.table.cells import each, name_key, natural_sort_key, tidy_text
from metrics.table.columns import unknown_name_error
from metrics.table.draft import Draft
from metrics.table.errors import TableError, short_list
from metrics.table.labels import identifier
from metrics.table.surveys import limesurvey, qualtrics


def case_key(cell: str) -> str:
    return identifier(tidy_text(cell)).casefold()


def compiled(role: str, pattern: str) -> re.Pattern[str]:
    if name_key(role) not in roles.ROLES or name_key(role) in ("reader", "case"):
        raise unknown_name_error(
            role, [name for name in roles.ROLES if name not in ("reader", "case")], "role of a case"
        )
    if pattern.count("{case}") != 1 or pattern.count("*") > 2:
        message = f"The pattern “{pattern}” needs {{case}} once, as in Q{{case}}_first, and at most two *."
        raise TableError(message, "wide")
    # Beside a star, a case's name is a whole word: `Q{case}*` finds 12 in `Q12. Why?`, and not 1.
    expression = re.escape(pattern).replace(r"\{case\}\*", r"\{case\}(?![^\W_])\*")
    return re.compile(expression.replace(r"\{case\}", "(.+?)").replace(r"\*", ".*"), re.IGNORECASE)


def fits_a_pattern(column: str, patterns: Mapping[str, str]) -> bool:
    return any(compiled(role, pattern).fullmatch(column) for role, pattern in patterns.items())


def is_timing(name: str) -> bool:
    return bool(qualtrics.TIMING.search(name) or limesurvey.TIMING.search(name))


def match_columns(draft: Draft, patterns: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """For each role, the column of each case."""
    found: dict[str, dict[str, str]] = {}
    free = [str(name) for name in draft.frame if name != "reader"]
    # `Q{case}` also matches the columns of `Q{case}_confidence`, so the longer pattern chooses first.
    for role, pattern in sorted(patterns.items(), key=lambda item: -len(item[1].replace("*", ""))):
        columns = found[name_key(role)] = {}
        expression = compiled(role, pattern)
        wants_timings = role.endswith("seconds") or is_timing(pattern.rstrip("*"))
        for name in free:
            code = draft.codes.get(name, name)
            match = expression.fullmatch(code) or expression.fullmatch(name)
            if not match or (is_timing(code) and not wants_timings):
                continue
            other = columns.setdefault(case_key(match[1]), name)
            if other != name:
                raise TableError(f"“{other}” and “{name}” both fit {pattern} for case {match[1]}.", "wide")
        if not columns:
            raise nothing_fits(draft, pattern)
        taken = set(columns.values())
        free = [name for name in free if name not in taken]
    return found


def nothing_fits(draft: Draft, pattern: str) -> TableError:
    message = f"No column fits the pattern “{pattern}”. The columns are: {short_list(draft.frame, 30)}."
    if draft.repeated:
        message += (
            f" Several columns are called “{short_list(draft.repeated[:1])}”, so their cases cannot be told apart: "
            "export again with the questions’ codes or variable names as headings."
        )
    return TableError(message, "wide")


def cases_found(
    draft: Draft, found: dict[str, dict[str, str]], patterns: Mapping[str, str], table: pd.DataFrame | None
) -> list[str]:
    """The cases that have a column for every decision. A stray column, such as `Q_order`, is no case."""
    cases = sorted({case for columns in found.values() for case in columns}, key=natural_sort_key)
    reads = {name_key(role): pattern for role, pattern in patterns.items() if name_key(role) in roles.READS}
    complete = {case for case in cases if all(case in found[role] for role in reads)}
    listed = set(cases)
    if table is not None:
        listed = {case_key(cell) for name in table if name_key(str(name)) == "case" for cell in table[name]} or listed
    strays = set(cases) - complete - listed
    if strays:
        names = [columns.pop(case) for columns in found.values() for case in sorted(strays & set(columns))]
        draft.notes.append(f"These columns fit a pattern but no case, so they hold no answers: {short_list(names)}.")
    cases = [case for case in cases if case not in strays]
    for role, pattern in reads.items():
        if lacking := [case for case in cases if case not in found[role]]:
            raise TableError(
                f"No column fits {pattern} for case {short_list(lacking)}, though other patterns find it.", "wide"
            )
    if unlisted := [name for columns in found.values() for case, name in columns.items() if case not in listed]:
        raise TableError(
            f"The table of cases has no row for the case in the column {short_list(unlisted)}. "
            "Add it there, or delete the column if it holds no answers."
        )
    check_absent_cases(draft, sorted(listed - set(cases) - {""}, key=natural_sort_key), reads.values())
    return cases


def check_absent_cases(draft: Draft, absent: list[str], patterns: Iterable[str]) -> None:
    """The table of cases may list more than the survey asked, or a case's columns may be named a little differently."""
    for pattern in patterns:
        longer = compiled("final", f"{pattern.rstrip('*')}*")
        for name in map(str, draft.frame.columns):
            match = longer.fullmatch(name)
            if match and case_key(match[1]) in absent and not is_timing(draft.codes.get(name, name)):
                message = f"No column fits {pattern} for case {match[1]}, though “{name}” nearly does. Rename it."
                raise TableError(message, "wide")
    if absent:
        draft.warnings.append(
            f"These cases have no columns in the export, so they are not analysed: {short_list(absent)}."
        )


def unfold(draft: Draft, patterns: Mapping[str, str], case_table: pd.DataFrame | None = None) -> None:
    """Make one row for each reader and case. The other columns become attributes of the reader."""
    grid = draft.frame
    found = match_columns(draft, patterns)
    cases = cases_found(draft, found, patterns, case_table)
    taken = {name for columns in found.values() for name in columns.values()}
    # The timings of each page would be copied to every case, and a long survey has thousands of them.
    taken |= {str(name) for name in grid if qualtrics.TIMING.search(str(name))}
    rest = grid[[name for name in grid if name not in taken and name not in (*found, "case")]]
    limits.check_size(len(grid) * len(cases), len(rest.columns) + len(found))
    long = rest.iloc[np.repeat(np.arange(len(grid)), len(cases))].assign(case=np.tile(cases, len(grid)))
    for role, columns in found.items():
        cells = grid.reindex(columns=[columns.get(case, "") for case in cases], fill_value="")
        long[role] = pd.Series(cells.to_numpy(dtype=object).ravel(), index=long.index, dtype=object)
    draft.frame = long
    draft.origins |= {name_key(role): pattern for role, pattern in patterns.items()}
    if reads := [role for role in found if role in roles.READS]:
        draft.leave_out((long[reads] == "").all(axis=1), "the reader gave no answer to that case")


def join_cases(draft: Draft, cases: pd.DataFrame, name: str) -> None:
    """Add the columns of a table that has one row for each case."""
    cases = cases.rename(columns=lambda column: name_key(column) if name_key(column) in roles.ROLES else column)
    for what, frame in ((name, cases), ("The table of answers", draft.frame)):
        if "case" not in frame:
            raise TableError(f"{what} needs a column “case”, to join answers and cases. It has: {short_list(frame)}.")
    known = pd.Index(each(cases["case"], case_key))
    if known.has_duplicates:
        twice = known[known.duplicated()][0]
        raise TableError(f"{name}: case “{twice}” is in rows {short_list(cases.index[known == twice])}. Keep one.")
    where = known.get_indexer(pd.Index(each(draft.frame["case"], case_key)))
    if (where < 0).any():
        lacking = draft.frame["case"][where < 0].unique()
        raise TableError(
            f"{name} has no row for case {short_list(lacking)}. Its cases are: {short_list(cases['case'])}."
        )
    if both := [column for column in cases if column != "case" and column in draft.frame]:
        raise TableError(f"Both the answers and {name} have the column {short_list(both)}. Keep it in one of them.")
    limits.check_size(len(where), len(draft.frame.columns) + len(cases.columns))
    added = cases.iloc[where].set_axis(draft.frame.index)
    draft.frame = pd.concat([draft.frame.drop(columns="case"), added], axis=1)
    draft.origins |= {str(column): f"{column} of case {{case}} in {name}" for column in cases if column != "case"}
