"""What must hold between cells, and what only looks like a mistake."""

import re

import numpy as np
import pandas as pd

from metrics.options import Options
from metrics.table import roles
from metrics.table.cells import NUMBER, distinct
from metrics.table.decisions import DecisionTable
from metrics.table.draft import Draft
from metrics.table.errors import TableError, short_list

WITH_UNIT = re.compile(rf"[^\w\s]{{0,2}} ?{NUMBER.pattern} ?(%|[€$£°]|[A-Za-z]{{2,3}})?|[^\w\s][0-9][0-9,. ]*")


def check_identifiers(draft: Draft) -> None:
    frame = draft.frame
    keys = [column for column in ("reader", "task", "case") if column in frame]
    for column in keys:
        draft.refuse(frame[column] == "", column, "the cell is empty. Fill it in, or delete the row.")
    if "case" not in frame:
        return
    twice = frame[frame.duplicated(keys, keep=False)]
    if len(twice):
        groups = twice.groupby(keys, sort=False)
        named = [
            f"{', '.join(f'{name} “{short_list([level])}”' for name, level in zip(keys, levels, strict=True))} "
            f"is in rows {short_list(rows.index)}"
            for _, (levels, rows) in zip(range(5), groups, strict=False)
        ]
        more = f"; and {groups.ngroups - 5:,} more" if groups.ngroups > 5 else ""
        raise TableError(
            f"A reader can have only one row for a case, but {'; '.join(named)}{more}. "
            "Delete the repeats, or tell them apart in a column “task”."
        )
    for column in ("truth", "patient"):
        if column in frame:
            check_one_for_each_case(draft, column, keys[1:])
            spread(draft, column, keys[1:])
    if "patient" in frame:
        alone = frame["patient"] == ""
        frame["patient"] = frame["patient"].where(~alone, "patient of " + frame["case"]).astype(object)


def spread(draft: Draft, column: str, keys: list[str]) -> None:
    """What one row says of a case holds for all of its rows."""
    cells = draft.frame[column]
    if (cells == "").any():
        known = cells.where(cells != "").groupby([draft.frame[key].to_numpy() for key in keys]).transform("first")
        draft.frame[column] = known.fillna("").astype(object)


def check_one_for_each_case(draft: Draft, column: str, keys: list[str]) -> None:
    known = draft.frame.loc[draft.frame[column] != "", [*keys, column]].drop_duplicates()
    clashing = known[known.duplicated(keys, keep=False)]
    if len(clashing):
        rows = clashing[(clashing[keys] == clashing[keys].iloc[0]).all(axis=1).to_numpy()]
        places = short_list([f"“{value}” in row {row}" for row, value in rows[column].items()], 3)
        raise TableError(
            f"Column “{draft.origins.get(column, column)}”: case “{short_list(rows['case'][:1])}” has more than one "
            f"{column}: {places}. Correct it, or give different cases different names."
        )


def check_ranges(draft: Draft, options: Options) -> None:
    for column in roles.READS:
        if (name := f"{column}_seconds") in draft.frame:
            draft.refuse(draft.frame[name] < 0, name, "a time of {} seconds is negative.")
        if (name := f"{column}_confidence") in draft.frame:
            draft.refuse(
                draft.frame[name] < 0, name, "a confidence of {} is negative. Empty the cell if it is missing."
            )
            if top := options.confidence_levels:
                draft.refuse(draft.frame[name] > top, name, f"{{}} is above the top of the scale, {top}.")


def check_answers(draft: Draft, task: DecisionTable) -> None:
    """`task` is one task's table, and `draft` holds the same rows."""
    columns = [column for column in roles.ANSWERS if task.has(column)]
    labels = {column: set(distinct(task.frame[column])) - {roles.UNCERTAIN} for column in columns}
    everything = set().union(*labels.values())
    quantities = sum(bool(WITH_UNIT.fullmatch(label)) for label in everything)
    ruled = task.scoring.tolerance is not None or task.scoring.cut is not None
    if ruled or (not task.options.exact and quantities > max(10, 0.8 * len(everything))):
        for column in columns:
            if column not in task.class_columns:
                odd = task.frame[column].isin(labels[column]).to_numpy() & ~np.isfinite(task.numbers(column))
                draft.refuse(odd, column, "“{}” is not a plain number, though the answers are quantities.")
        if task.scoring.cut is not None and task.has("truth"):
            check_cut_truth(draft, task, labels["truth"])
            check_cut_advice(task, labels.get("advice", set()))


def check_cut_truth(draft: Draft, task: DecisionTable, truths: set[str]) -> None:
    classes = set(task.classes("truth")) - {""}
    cause = "“{}” is neither a number nor a class that the cut gives. Name the positive class."
    draft.refuse(~np.isin(task.classes("truth"), [roles.HIGH, roles.LOW, ""]), "truth", cause, "positive")
    if len(classes) == 1 and len(truths) == 2 and not task.options.exact:
        raise TableError(
            f"The cut of {task.scoring.cut:g} makes both truths ({short_list(sorted(truths))}) “{classes.pop()}”. "
            "If the truth is already a class, name the positive one.",
            "positive",
        )


def check_cut_advice(task: DecisionTable, advice: set[str]) -> None:
    """Advice on another scale than the readers' would all fall on one side of the cut."""
    if task.options.exact or "advice" in task.class_columns or len(advice) < 2:
        return
    of_advice, of_truth = (set(task.classes(column)) & {roles.HIGH, roles.LOW} for column in ("advice", "truth"))
    if len(of_advice) == 1 and len(of_truth) == 2:
        raise TableError(
            f"The cut of {task.scoring.cut:g} makes all advice “{of_advice.pop()}”. "
            "Give the advice on the readers’ scale, or in the truth’s labels.",
            "codes",
        )


def check_positive(table: DecisionTable) -> None:
    wanted = table.options.positive
    if wanted is None or table.scored or table.options.exact or not table.has("truth"):
        return
    known = {label for column in ("truth", *roles.READS) for label in pd.unique(table.labels(column)) if label}
    if table.spelt(wanted) not in known | ({roles.HIGH, roles.LOW} if table.options.cut is not None else set()):
        raise TableError(f"The positive class “{wanted}” is not in the table, which has: {short_list(sorted(known))}.")


def confidence_looks_reversed(task: DecisionTable) -> bool:
    """Whether accuracy falls as confidence rises, by more than two standard errors."""
    read = "initial" if task.has("initial", "initial_confidence") else "final"
    rows = task.given(read) & task.given(f"{read}_confidence") & task.known_truth()
    if not task.scorable or rows.sum() < 10:
        return False
    right, confidence = task.right(read)[rows], task.numbers(f"{read}_confidence")[rows]
    if right.all() or not right.any() or np.ptp(confidence) == 0:
        return False
    return bool(np.corrcoef(right, confidence)[0, 1] * np.sqrt(rows.sum()) < -2)
