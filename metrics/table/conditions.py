"""Whether `condition`, `seconds` and `advice_score` are roles in a table, or attributes that happen to be called so.

A study's export may have a case attribute `condition`, such as the patient's illness. So may any table that an earlier
release analysed. The option `columns` settles it: `{"condition": "NAME"}` makes a role, and `{"condition": ""}` none.
"""

import numpy as np
import pandas as pd

from metrics.options import Options
from metrics.table import limits, roles
from metrics.table.cells import as_numbers, distinct_values, name_key
from metrics.table.errors import TableError
from metrics.table.raw import RawTable

# Every export of a study has all of these.
EXPORT_COLUMNS = ("case", "arm", "design", "version", "simulated", "position")
GROUPED_BY_CONDITION = (
    "“condition” is taken for an attribute to group by, so the figures for all readers pool its levels."
)
IF_AN_ATTRIBUTE = "If the column is a mere attribute, say that no column holds the condition."


def assign_condition_roles(raw: RawTable, options: Options) -> Options:
    """Note in `raw` which of the three are roles, and return options that name their columns for a later run."""
    named = _named_columns(options)
    found = {}
    if "condition" not in named and _holds_conditions(raw, options):
        found["condition"] = _take_column(raw, "condition")
    if "advice_score" not in named and _holds_advice_scores(raw, options):
        found["advice_score"] = _take_column(raw, "advice_score")
    chosen = named | found
    if chosen.get("condition") and "seconds" not in named and _column_called(raw, "seconds"):
        found["seconds"] = _take_column(raw, "seconds")

    chosen = named | found
    raw.condition_roles = [role for role in roles.CONDITION_ROLES if chosen.get(role)]
    if "condition" in raw.condition_roles:
        cause = f"the cell is empty. Fill it in, or delete the row. {IF_AN_ATTRIBUTE}"
        raw.refuse(raw.frame["condition"] == "", "condition", cause, "columns", "condition=")
    elif _is_grouped_by_levels(raw, options) and not _is_export_of_a_study(raw, options):
        raw.warnings.append(GROUPED_BY_CONDITION)
    return _with_columns(options, chosen)


def take_advice_score_of_cases(raw: RawTable, options: Options) -> None:
    """The table of cases can give the AI's ratings. A `condition` there is an attribute of the case."""
    if "advice_score" not in _named_columns(options) and _holds_advice_scores(raw, options):
        _take_column(raw, "advice_score")
        raw.condition_roles.append("advice_score")


def without_condition_roles(options: Options, *, keep_named: bool = False) -> Options:
    """Options under which the three are attributes. With `keep_named`, those that have a column named stay roles."""
    columns = dict.fromkeys(roles.CONDITION_ROLES, "")
    if keep_named:
        columns |= _named_columns(options)
    return _with_columns(options, columns)


def conditions_in_order(raw: RawTable) -> tuple[str, ...]:
    if "condition" not in raw.condition_roles:
        return ()
    conditions = distinct_values(raw.frame["condition"])
    if len(conditions) > limits.CONDITIONS:
        message = f"The table has {len(conditions):,} conditions, and the limit is {limits.CONDITIONS}."
        raise TableError(f"{message} {IF_AN_ATTRIBUTE}", "columns", "condition=")
    return tuple(conditions)


def has_repeated_reads(frame: pd.DataFrame) -> bool:
    """Whether some reader has more than one row for a case."""
    if "case" not in frame:
        return False
    return bool(frame.duplicated([column for column in ("reader", "task", "case") if column in frame]).any())


def _named_columns(options: Options) -> dict[str, str]:
    return {name_key(role): name for role, name in options.columns.items() if name_key(role) in roles.CONDITION_ROLES}


def _with_columns(options: Options, chosen: dict[str, str]) -> Options:
    if not chosen:
        return options
    others = {role: name for role, name in options.columns.items() if name_key(role) not in roles.CONDITION_ROLES}
    return options.model_copy(update={"columns": others | chosen})


def _column_called(raw: RawTable, role: str) -> str | None:
    for column in raw.column_names():
        if name_key(column) == role:
            return column
    return None


def _take_column(raw: RawTable, role: str) -> str:
    """Rename the column of this role, and return the name that it had."""
    column = _column_called(raw, role)
    assert column
    raw.frame = raw.frame.rename(columns={column: role})
    raw.original_names[role] = raw.original_names.get(column, column)
    return column


def _is_export_of_a_study(raw: RawTable, options: Options) -> bool:
    return bool(options.protocol_digest) or all(column in raw.frame for column in EXPORT_COLUMNS)


def _holds_conditions(raw: RawTable, options: Options) -> bool:
    column = _column_called(raw, "condition")
    if column is None:
        return False
    levels = distinct_values(raw.frame[column])
    if len(levels) > 1 and has_repeated_reads(raw.frame):
        return True
    if not levels or _is_export_of_a_study(raw, options):
        return False
    has_only_final_ratings = "final_score" in raw.frame and not raw.present("final", "initial_score")
    if has_only_final_ratings:
        return True
    return len(levels) > 1 and not _is_grouped_by_levels(raw, options)


def _is_grouped_by_levels(raw: RawTable, options: Options) -> bool:
    """Whether the options group by a column `condition` that has several levels."""
    column = _column_called(raw, "condition")
    if column is None or len(distinct_values(raw.frame[column])) < 2:
        return False
    return any(name_key(name) == "condition" for name in (*options.by, *options.stated_by))


def _holds_advice_scores(raw: RawTable, options: Options) -> bool:
    column = _column_called(raw, "advice_score")
    if column is None or _is_export_of_a_study(raw, options):
        return False
    # The comma may be a decimal mark, which is settled later.
    with_points = pd.Series([cell.replace(",", ".") for cell in distinct_values(raw.frame[column])], dtype=object)
    return bool(np.isfinite(as_numbers(with_points)).any())
