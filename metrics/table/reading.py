"""From a file or DataFrame to a checked decision table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from metrics.options import Options
from metrics.table import checks, labels, limits, roles, vocabulary
from metrics.table.cells import as_numbers, each, text, tidy_text
from metrics.table.columns import assign_roles, is_named, is_scored, scale_items, unknown_name_error
from metrics.table.decisions import DecisionTable
from metrics.table.draft import Draft
from metrics.table.errors import TableError, short_list
from metrics.table.files import read_grid, repeated_names
from metrics.table.numbers import plain_numbers
from metrics.table.surveys import limesurvey, qualtrics, redcap
from metrics.table.wide import fits_a_pattern, join_cases, unfold

Source = Path | str | pd.DataFrame


def read(source: Source, options: Options | None = None, cases: Source | None = None) -> DecisionTable:
    """Read and check a decision table. `cases` gives truth, advice and attributes where `source` lacks them."""
    options = options or Options()
    draft = Draft(load(source, options.sheet, list(options.columns.values()), partial(is_needed, options)))
    delimiter = draft.frame.attrs.pop("delimiter", "")
    draft.repeated = draft.frame.attrs.pop("repeated", [])
    if draft.repeated:
        draft.notes.append(f"Columns left out because several have the same name: {short_list(draft.repeated)}.")
    case_table = None if cases is None else plain_numbers(load(cases), roles.ANSWERS, options.decimal)
    one_row_a_decision(draft, options, case_table)
    if cases is not None and case_table is not None:
        name = "the table of cases" if isinstance(cases, pd.DataFrame) else Path(cases).name
        join_cases(draft, case_table, name)
    labels.replace_codes(draft, options.codes)
    clean(draft, options, delimiter)
    if scored := is_scored(draft, options):
        labels.clean_scores(draft)
    checks.check_identifiers(draft)
    checks.check_ranges(draft, options)
    tops = orient_confidence(draft, options)
    exclude(draft, options)

    tasks = list(draft.frame["task"].unique()) if "task" in draft.frame else []
    if not options.exact and (strangers := [name for name in options.tasks if name not in tasks]):
        raise unknown_name_error(strangers[0], tasks, "task")
    scoring = options.scoring(tasks[0] if len(tasks) == 1 else None)
    top = max(tops.values(), default=options.confidence_levels)
    table = DecisionTable(draft.frame, options, scoring, scored, top, tops)
    checks.check_positive(table)
    for group, task in table.tasks():
        checks.check_answers(replace(draft, frame=task.frame), task)
        vocabulary.check(replace(draft, frame=task.frame), task)
        if checks.confidence_looks_reversed(task):
            draft.warnings.append(
                f"Accuracy falls as confidence rises{f' in the task {short_list(group.values())}' if group else ''}. "
                "Check the direction of the scale: 1 is lowest, unless you say that confidence is reversed."
            )
    frame = draft.frame.reset_index(drop=True)
    return replace(table, frame=frame, notes=tuple(draft.notes), warnings=tuple(draft.warnings))


def is_needed(options: Options, column: str) -> bool:
    return is_named(column, options) or fits_a_pattern(column, options.wide)


def one_row_a_decision(draft: Draft, options: Options, cases: pd.DataFrame | None) -> None:
    """Give the columns their roles, and undo the layout of a survey tool."""
    by_occasion = redcap.has_rows_for_occasions(draft.frame)
    respondent = redcap.id_column(draft.frame)
    if respondent:
        redcap.keep_merged_entries(draft, respondent)
    if not by_occasion and not options.wide:
        respondent = None  # With a record for each decision, the records are not the readers.
    respondent = respondent or qualtrics.id_column(draft.frame)
    if options.wide:
        respondent = respondent or limesurvey.id_column(draft.frame)
    qualtrics.keep_responses(draft)
    limesurvey.empty_unshown(draft)
    draft.codes = limesurvey.question_codes([str(name) for name in draft.frame])
    assign_roles(draft, options, respondent)
    if options.wide:
        if by_occasion:
            redcap.one_row_a_record(draft)
        unfold(draft, options.wide, cases)
        limesurvey.check_restarts(draft)
    elif by_occasion:
        redcap.one_row_a_decision(draft)
    drop_blanks(draft)


def load(
    source: Source,
    sheet: str | None = None,
    expect: list[str] | None = None,
    needed: Callable[[str], bool] = lambda name: True,
) -> pd.DataFrame:
    """A grid of tidy text."""
    if isinstance(source, pd.DataFrame):
        grid = frame_grid(source)
    else:
        grid = read_grid(Path(source), sheet, expect or [], needed=needed)
    columns = {name: each(grid[name], tidy_text).to_numpy() for name in grid}
    tidied = pd.DataFrame(columns, index=grid.index, dtype=object)
    tidied.attrs = grid.attrs
    return tidied


def frame_grid(frame: pd.DataFrame) -> pd.DataFrame:
    limits.check_size(*frame.shape)
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    names = [tidy_text(str(name)) for name in frame.columns]
    repeated_names(dict(enumerate(names)), "The DataFrame", needed=lambda name: True)
    columns = {}
    for name, (_, cells) in zip(names, frame.items(), strict=True):
        codes, values = pd.factorize(cells)
        columns[name] = np.array([*map(text, values.to_numpy(dtype=object)), ""], dtype=object)[codes]
    return pd.DataFrame(columns, index=frame.index.to_flat_index(), dtype=object)


def drop_blanks(draft: Draft) -> None:
    """Drop roles that nobody filled in, and rows that hold at most one cell, such as a note below the table."""
    filled = draft.frame.to_numpy() != ""
    used = filled.any(axis=0)
    if used.sum() > 2:
        draft.leave_out(filled.sum(axis=1) < 2, "they hold a note or nothing")
    if not len(draft.frame) or not used.any():
        raise TableError("The table has no rows below its header.")
    unused = [name for name in draft.frame.columns[~used] if name in ("case", "task", "patient", "truth")]
    draft.frame = draft.frame.drop(columns=unused)


def clean(draft: Draft, options: Options, delimiter: str) -> None:
    items = scale_items(draft, options)
    numbers = [name for name in roles.NUMBERS if name in draft.frame]
    if not options.exact:
        named = [*numbers, *items, *(name for name in (*roles.ANSWERS, "advice_confidence") if name in draft.frame)]
        grid = draft.frame[named]
        grid.attrs["delimiter"] = delimiter
        plain = plain_numbers(grid, named, options.decimal, draft)
        draft.frame = draft.frame.assign(**{name: plain[name] for name in named})
    # A reader's position may be their post, not the place of a case in their order.
    if "position" in numbers and np.isnan(as_numbers(draft.frame["position"])).all():
        numbers.remove("position")
    labels.clean_answers(draft, options)
    for name in map(str, draft.frame.columns):
        if name in numbers or name in items:
            labels.clean_numbers(draft, name)
        elif name not in roles.ANSWERS:
            labels.clean_attribute(draft, name, options)
    for name in numbers:
        draft.frame[name] = as_numbers(draft.frame[name])


def orient_confidence(draft: Draft, options: Options) -> dict[str, float]:
    """Make 1 the lowest confidence, and give the top of each task's scale."""
    columns = [name for name in roles.CONFIDENCES if name in draft.frame and draft.frame[name].notna().any()]
    if not columns:
        return {}
    tasks = draft.frame.get("task", pd.Series("", index=draft.frame.index)).replace("", "(empty)")
    by_task = draft.frame[columns].groupby(tasks.to_numpy())
    tops, bottoms = by_task.max().max(axis=1).dropna(), by_task.min().min(axis=1).dropna().clip(upper=1)
    if options.confidence_levels:
        tops[:] = options.confidence_levels
    if options.confidence_reversed:
        for name in columns:
            draft.frame[name] = tasks.map(tops + bottoms).to_numpy() - draft.frame[name]
        highest = f"{tops.max():g}" if tops.min() == tops.max() else "the top of each task’s scale"
        draft.notes.append(f"Confidence was turned round, so that {bottoms.min():g} is lowest and {highest} highest.")
    return {str(task): float(top) for task, top in tops.items()}


def exclude(draft: Draft, options: Options) -> None:
    if not options.exclude_readers:
        return
    fold = str if options.exact else str.casefold
    readers = each(draft.frame["reader"], fold)
    wanted = {fold(name): name for name in options.exclude_readers}
    present = set(readers)
    if (absent := [name for folded, name in wanted.items() if folded not in present]) and not options.exact:
        raise TableError(f"There is no reader {short_list(absent)} to exclude.")
    rows = readers.isin(wanted)
    draft.leave_out(rows, f"their reader was excluded ({short_list(draft.frame['reader'][rows].unique())})")
    if not len(draft.frame):
        raise TableError("Every reader is excluded, so nothing is left to analyse.")
