"""REDCap: a record has a row for each occasion, which is an event or an instance of a repeating form.

The first column identifies the record, whatever a project calls it.
"""

import re
from collections.abc import Collection, Iterable

import pandas as pd

from metrics.table import limits, roles
from metrics.table.cells import map_cells, name_key
from metrics.table.raw import RawTable

# Each field under its raw name, and under its label.
EVENT_FIELDS = ("redcap_event_name", "event_name")
INSTANCE_FIELDS = ("redcap_repeat_instance", "repeat_instance")
OCCASION_FIELDS = (*EVENT_FIELDS, *INSTANCE_FIELDS, "redcap_repeat_instrument", "repeat_instrument")
OWN_FIELDS = (*OCCASION_FIELDS, "redcap_data_access_group", "data_access_group", "redcap_survey_identifier")
ARM_SUFFIX = re.compile(r"_arm_\d+$| \(Arm \d+.*\)$")
DOUBLE_ENTRY_SUFFIX = re.compile(r"--[12]$")


def id_column(grid: pd.DataFrame) -> str | None:
    """The column of the record's id, if this is an export of REDCap."""
    names = [str(name) for name in grid.columns]
    if not names:
        return None
    # Each form ends with a field that says whether it is complete.
    ends_like_form = name_key(names[-1]).endswith("_complete")
    if name_key(names[0]) == "record_id" or ends_like_form or _columns_among(names, OWN_FIELDS):
        return names[0]
    return None


def has_rows_for_occasions(grid: pd.DataFrame) -> bool:
    """If so, the second column says which occasion a row is for."""
    return bool(_columns_among(grid.columns[1:2], OCCASION_FIELDS))


def drop_double_entries(raw: RawTable, record_column: str) -> None:
    """With double data entry, the records `7--1` and `7--2` are two typings. Only the merged record `7` counts."""
    records = raw.frame[record_column]
    merged_records = map_cells(records, lambda cell: DOUBLE_ENTRY_SUFFIX.sub("", cell))
    is_entry = merged_records != records
    is_merged = merged_records.isin(records)
    cause = "“{}” is one of two entries of a record. Merge them in REDCap, and export again."
    raw.refuse(is_entry & ~is_merged, record_column, cause)
    raw.leave_out(is_entry, "they are double entries of a merged record")


def merge_rows_of_records(raw: RawTable) -> None:
    """Make one row for each record, for an export that has columns for each case.

    A field that a record has several times becomes a column `FIELD@OCCASION` for each occasion.
    """
    grid = raw.frame
    record_column = str(grid.columns[0])
    records = grid[record_column]
    raw.refuse(records == "", record_column, "the cell is empty. Fill it in, or delete the row.")

    values = _with_nan_for_empty(grid)
    most_per_record = values.groupby(record_column).count().max()
    repeated = [str(name) for name in most_per_record.index[most_per_record > 1] if name_key(name) not in OWN_FIELDS]
    occasions = _occasion_names(grid)
    columns = {str(name): values[name] for name in values if name not in repeated}
    for name in repeated:
        is_filled = values[name].notna()
        is_repeat = pd.DataFrame({"record": records, "occasion": occasions, "filled": is_filled}).duplicated()
        cause = "this record has a value for this event and instance already. Delete one."
        raw.refuse(is_filled & is_repeat, name, cause)
        for occasion in occasions[is_filled].unique():
            columns[f"{name}@{occasion}"] = values[name].where(occasions == occasion)
        limits.check_size(len(grid), len(columns))
    raw.frame = _merge_rows(pd.DataFrame(columns), by=[record_column])


def merge_rows_of_reads(raw: RawTable) -> None:
    """Make one row for each reader and case, for a form that is filled in for each decision.

    What the record's other forms say, such as the reader's experience, holds for all of its decisions.
    """
    record_column = str(raw.frame.columns[0])
    decision_columns = raw.present(*roles.READS, *roles.SCORES)
    values = _with_nan_for_empty(raw.frame)
    has_decision = values[decision_columns].notna().any(axis=1)
    if not has_decision.any():
        return

    identifiers = raw.present("reader", "task", "case")
    for name in raw.column_names():
        is_on_other_form = values[name][has_decision].isna().all() and name_key(name) not in OCCASION_FIELDS
        if name != record_column and (is_on_other_form or name in identifiers):
            _fill_within_records(values, name, record_column)

    # Initial and final decisions may lie in different events. The same decision twice stays twice, and is refused.
    decisions = values[has_decision]
    counts = decisions.groupby(identifiers, dropna=False)[decision_columns].count()
    has_repeats = (counts > 1).any(axis=None)
    if has_repeats or "case" not in identifiers:
        raw.frame = _with_empty_for_nan(decisions)
    else:
        raw.frame = _merge_rows(decisions, by=identifiers)


def _fill_within_records(values: pd.DataFrame, column: str, record_column: str) -> None:
    """Where a record has just one value in this column, give it to all of the record's rows."""
    by_record = values.groupby(record_column)[column]
    has_one_value = by_record.transform("nunique") == 1
    only_value = by_record.transform("first").where(has_one_value)
    values[column] = values[column].fillna(only_value)


def _occasion_names(grid: pd.DataFrame) -> pd.Series:
    """Each row's event and instance: `baseline`, `3` or `baseline.3`."""
    columns = _columns_among(grid.columns, (*EVENT_FIELDS, *INSTANCE_FIELDS))
    names = []
    for cells in grid[columns].to_numpy():
        parts = [ARM_SUFFIX.sub("", cell) for cell in cells]
        names.append(".".join(part for part in parts if part))
    return pd.Series(names, index=grid.index, dtype=object)


def _merge_rows(values: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The first value of each column in each group, under the number of the group's first row."""
    groups = values.groupby(by, sort=False, dropna=False).ngroup()
    first_values = values.groupby(groups.to_numpy(), sort=False).first()
    first_row_numbers = values.index[~groups.duplicated()]
    return _with_empty_for_nan(first_values.set_axis(first_row_numbers))


def _columns_among(columns: Iterable[object], fields: Collection[str]) -> list[str]:
    return [str(name) for name in columns if name_key(str(name)) in fields]


def _with_nan_for_empty(grid: pd.DataFrame) -> pd.DataFrame:
    """pandas skips NaN when it counts values or takes the first."""
    return grid.where(grid != "")


def _with_empty_for_nan(values: pd.DataFrame) -> pd.DataFrame:
    return values.fillna("").astype(object)
