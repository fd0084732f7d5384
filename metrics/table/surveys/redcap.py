"""REDCap: a record has a row for each event, and for each instance of a repeating form.

The first column identifies the record, whatever a project calls it.
"""

import re
from collections.abc import Iterable

import pandas as pd

from metrics.table import limits, roles
from metrics.table.cells import each, name_key
from metrics.table.draft import Draft

# As raw names, and as labels.
EVENT = ("redcap_event_name", "event_name")
INSTANCE = ("redcap_repeat_instance", "repeat_instance")
ROW_FIELDS = (*EVENT, *INSTANCE, "redcap_repeat_instrument", "repeat_instrument")
OWN_FIELDS = (*ROW_FIELDS, "redcap_data_access_group", "data_access_group", "redcap_survey_identifier")
ARM_OF_EVENT = re.compile(r"_arm_\d+$| \(Arm \d+.*\)$")
DOUBLE_ENTRY = re.compile(r"--[12]$")
DECISIONS = (*roles.READS, *(f"{read}_score" for read in roles.READS))


def named(names: Iterable[object], fields: Iterable[str]) -> list[str]:
    return [str(name) for name in names if name_key(str(name)) in fields]


def id_column(grid: pd.DataFrame) -> str | None:
    """The record's id, if this is an export of REDCap. Each form ends with a field that says whether it is complete."""
    names = [name_key(str(name)) for name in grid.columns]
    is_redcap = names[:1] == ["record_id"] or named(names, OWN_FIELDS) or "".join(names[-1:]).endswith("_complete")
    return str(grid.columns[0]) if is_redcap else None


def has_rows_for_occasions(grid: pd.DataFrame) -> bool:
    return bool(named(grid.columns[1:2], ROW_FIELDS))


def keep_merged_entries(draft: Draft, record: str) -> None:
    """With double data entry, the records `7--1` and `7--2` are two typings of record `7`."""
    ids = draft.frame[record]
    merged_ids = each(ids, lambda cell: DOUBLE_ENTRY.sub("", cell))
    is_entry = merged_ids != ids
    cause = "“{}” is one of two entries of a record. Merge them in REDCap, and export again."
    draft.refuse(is_entry & ~merged_ids.isin(ids), record, cause)
    draft.leave_out(is_entry, "they are double entries of a merged record")


def one_row_a_record(draft: Draft) -> None:
    """For an export with columns for each case. A field that a record has several times becomes `FIELD@OCCASION`."""
    grid, record = draft.frame, str(draft.frame.columns[0])
    draft.refuse(grid[record] == "", record, "the cell is empty. Fill it in, or delete the row.")
    filled = grid.where(grid != "")
    most = filled.groupby(record).count().max()
    repeated = [str(name) for name in most.index[most > 1] if name_key(name) not in OWN_FIELDS]
    occasions = occasions_of(grid)
    columns = {str(name): filled[name] for name in filled if name not in repeated}
    for name in repeated:
        given = filled[name].notna()
        twice = pd.DataFrame({"record": grid[record], "occasion": occasions, "given": given}).duplicated()
        draft.refuse(given & twice, name, "this record has a value for this event and instance already. Delete one.")
        for occasion in occasions[given].unique():
            columns[f"{name}@{occasion}"] = filled[name].where(occasions == occasion)
        limits.check_size(len(grid), len(columns))
    draft.frame = merged(pd.DataFrame(columns), [record])


def occasions_of(grid: pd.DataFrame) -> pd.Series:
    """Each row's event and instance: `baseline`, `3` or `baseline.3`."""
    parts = [each(grid[name], lambda cell: ARM_OF_EVENT.sub("", cell)) for name in named(grid, (*EVENT, *INSTANCE))]
    names = [".".join(filter(None, row)) for row in zip(*parts, strict=True)]
    return pd.Series(names or "", index=grid.index, dtype=object)


def one_row_a_decision(draft: Draft) -> None:
    """For a form that is filled in for each decision. What the record's other forms say holds for all of them."""
    grid, record = draft.frame, str(draft.frame.columns[0])
    decisions = [name for name in DECISIONS if name in grid]
    filled = grid.where(grid != "")
    is_read = filled[decisions].notna().any(axis=1)
    if not is_read.any():
        return
    keys = [name for name in ("reader", "task", "case") if name in grid]
    elsewhere = [
        str(name) for name in grid if filled[name][is_read].isna().all() and name_key(str(name)) not in ROW_FIELDS
    ]
    for name in {*elsewhere, *keys} - {record}:
        of_record = filled.groupby(record)[name]
        filled[name] = filled[name].fillna(of_record.transform("first").where(of_record.transform("nunique") == 1))
    reads = filled[is_read]
    # Initial and final decisions may lie in different events. The same decision twice stays twice, and is refused.
    is_twice = (reads.groupby(keys, dropna=False)[decisions].count() > 1).any(axis=None)
    draft.frame = reads.fillna("").astype(object) if is_twice or "case" not in keys else merged(reads, keys)


def merged(filled: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The first value of each column in each group, under the number of the group's first row."""
    groups = filled.groupby(keys, sort=False, dropna=False).ngroup()
    firsts = filled.groupby(groups.to_numpy(), sort=False).first()
    return firsts.set_axis(filled.index[~groups.duplicated()]).fillna("").astype(object)
