"""One spelling for each value."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from metrics.options import Options
from metrics.table import roles
from metrics.table.cells import MISSING, NUMBER, as_numbers, canonical_number, distinct, each, name_key, tidy_text
from metrics.table.draft import Draft
from metrics.table.errors import TableError, short_list

YES_NO = {"true": "true", "1": "true", "yes": "true", "false": "false", "0": "false", "no": "false"}
FIXED = {"design": {"sequential": "sequential", "separate": "separate"}, "simulated": YES_NO}
SUPPORTS = {"ai": "AI", "xai": "XAI", "none": "none"}
SCORES = {"1": "1", "true": "1", "0": "0", "false": "0", roles.UNCERTAIN: roles.UNCERTAIN}


def identifier(cell: str) -> str:
    """`1.0` is `1`, but `007` is not `7`, nor `1.10` `1.1`."""
    return match[1] if (match := re.fullmatch(r"(-?[0-9]+)[.,]0{1,2}", cell)) else cell


def respell(draft: Draft, column: str, spellings: Mapping[str, str]) -> None:
    draft.frame[column] = each(draft.frame[column], lambda cell: spellings.get(cell.casefold(), cell))


def unify_case(draft: Draft, columns: Sequence[str]) -> None:
    """Labels that differ only in letter case take their commonest spelling."""
    values = {cell for column in columns for cell in distinct(draft.frame[column])}
    if len({cell.casefold() for cell in values}) == len(values):
        return
    counts = Counter(cell for column in columns for cell in draft.frame[column].to_numpy())
    commonest = {cell.casefold(): cell for cell in sorted(values, key=lambda cell: (counts[cell], cell))}
    for column in columns:
        respell(draft, column, commonest)
    changed = [f"“{cell}” as “{usual}”" for cell in sorted(values) if (usual := commonest[cell.casefold()]) != cell]
    draft.notes.append(f"Letter case was ignored, reading {short_list(changed, 4)}.")


def replace_codes(draft: Draft, codes: Mapping[str, Mapping[str, str]]) -> None:
    families = {"answers": roles.ANSWERS, "confidence": roles.CONFIDENCES}
    for target, meanings in codes.items():
        wanted = families.get(target, [name_key(target)])
        columns = [str(column) for column in draft.frame if name_key(str(column)) in wanted]
        if not columns:
            raise TableError(f"Codes are given for “{target}”, but the table has no such column.")
        spellings = {identifier(tidy_text(code)).casefold(): meaning for code, meaning in meanings.items()}
        for column in columns:
            draft.frame[column] = each(draft.frame[column], identifier)
            respell(draft, column, spellings)


def blank_missing(draft: Draft, answers: Sequence[str]) -> None:
    """`NA` among the answers is an empty cell, unless it could as well be one of the classes."""
    marks = {
        column: {cell for cell in distinct(draft.frame[column]) if cell.casefold() in MISSING} for column in answers
    }
    if shared := marks.get("truth", set()) & {cell for read in roles.READS for cell in marks.get(read, ())}:
        draft.refuse(
            draft.frame["truth"].isin(shared),
            "truth",
            "“{}” is both a truth and an answer, so it could be a class or an empty cell. "
            "Empty those cells. If it is a class, have labels read exactly as they are spelt.",
            "exact",
        )
    for column in answers:
        if marks[column]:
            total = draft.frame[column].isin(marks[column]).sum()
            draft.notes.append(
                f"Cells of {column} that say {short_list(sorted(marks[column]))} were read as empty: {total:,}."
            )
            respell(draft, column, dict.fromkeys(MISSING, ""))


def clean_answers(draft: Draft, options: Options) -> None:
    answers = [column for column in roles.ANSWERS if column in draft.frame]
    for column in answers:
        draft.frame[column] = each(draft.frame[column], canonical_number)
    if not options.exact:
        blank_missing(draft, answers)
        for column in answers:
            respell(draft, column, {roles.UNCERTAIN: roles.UNCERTAIN})
        unify_case(draft, answers)


def restrict(draft: Draft, column: str, spellings: Mapping[str, str], cause: str) -> None:
    respell(draft, column, spellings)
    draft.refuse(~draft.frame[column].isin(["", *spellings.values()]), column, cause)


def clean_scores(draft: Draft) -> None:
    for column in roles.DECISIONS:
        if column in draft.frame:
            cause = "“{}” is neither 1 (right) nor 0 (wrong). If these are answers, add a column “truth”."
            restrict(draft, column, SCORES, cause)
    draft.frame["truth"] = pd.Series("1", index=draft.frame.index, dtype=object)


def clean_numbers(draft: Draft, column: str) -> None:
    """Refuse what is no number, and empty what stands for a missing one."""
    respell(draft, column, dict.fromkeys([*MISSING, ".", "-", "–", "—", "none"], ""))
    cells = draft.frame[column]
    cause = "“{}” is not a number. Correct or empty it, or say what it stands for."
    odd = ~np.isfinite(as_numbers(cells)) & (cells != "").to_numpy()
    draft.refuse(odd, column, cause, "codes", f"{column}:CODE=VALUE")


def clean_attribute(draft: Draft, column: str, options: Options) -> None:
    """Identifiers and attributes stay text. `None` and `NA` are levels like any other."""
    if not options.exact:
        if all(NUMBER.fullmatch(identifier(cell)) for cell in distinct(draft.frame[column])):
            draft.frame[column] = each(draft.frame[column], identifier)
        unify_case(draft, [column])
    if column == "support":
        respell(draft, column, SUPPORTS)
    elif column in FIXED:
        allowed = " or ".join(dict.fromkeys(FIXED[column].values()))
        restrict(draft, column, FIXED[column], f"“{{}}” is not {allowed}. Correct it, or rename the column.")
