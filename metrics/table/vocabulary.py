"""Cells that are not really answers: typing errors, codes for a missing value, and rows of a header.

Each would count as a wrong decision, so each is refused until it is corrected or declared.
"""

import re
from collections.abc import Collection
from itertools import islice

import numpy as np
import pandas as pd

from metrics.table import roles
from metrics.table.cells import as_numbers, canonical_number, distinct_values, is_number, tidy_text
from metrics.table.decisions import DecisionTable
from metrics.table.errors import short_list
from metrics.table.misspellings import find_misspellings
from metrics.table.raw import RawTable

# What statistics packages and survey tools write for "not answered": -99, 999, 9998, -77, 88.
MISSING_NUMBER = re.compile(r"-9|-?(9+[6-9]|77+|88+|66)")
# REDCap's missing data codes, LimeSurvey's "other", and the marks that people type into an empty cell.
MISSING_WORD = re.compile(r"NI|INV|UNK|NASK|ASKU|NAV|MSK|NAVU|NP|QS|QI|TRC|UNC|DER|PINF|NINF|OTH|-oth-|[-–—.?]+")
# The numbers in each of these groups of columns are on one scale.
COLUMNS_OF_ONE_SCALE = (roles.ANSWERS, ("initial_score", "final_score"), roles.CONFIDENCES)
# A table can have as many labels as rows, and each must not be compared with all the others.
MOST_LABELS_SEARCHED = 100
REMEDY = "Correct it, or say what it stands for. If it is an answer as it is, declare it as a label."

# For each column of answers that is in use, its labels, without those that the options declare.
Labels = dict[str, list[str]]


def check_vocabulary(raw: RawTable, task: DecisionTable) -> None:
    """`task` is one task's table, and `raw` holds the same rows."""
    if task.options.exact or task.scored:
        return
    declared = {canonical_number(tidy_text(label)).casefold() for label in task.options.labels}
    declared.add(roles.UNCERTAIN)
    labels: Labels = {}
    for column in roles.ANSWERS:
        if task.has(column):
            values = distinct_values(task.frame[column])
            labels[column] = [label for label in values if label.casefold() not in declared]

    is_survey = bool(task.options.wide)
    if is_survey:
        _check_first_row_is_no_header(raw, labels)
    for scale in COLUMNS_OF_ONE_SCALE:
        columns = [column for column in scale if task.has(column)]
        _check_no_missing_value_codes(raw, columns, declared)
    if task.has_numbers("advice_score"):
        _check_no_missing_value_codes(raw, ["advice_score"], declared)
    if "truth" in labels and not task.numeric:
        _check_columns_share_labels(raw, labels)
        _check_each_label(raw, labels, is_survey)


def _check_first_row_is_no_header(raw: RawTable, labels: Labels) -> None:
    """In a wide table, a first reader whose every decision is text that no one else gives is a row of the header."""
    reads = [column for column in roles.READS if column in labels]
    readers = raw.frame["reader"]
    is_first_reader = (readers == readers.iloc[0]).to_numpy()
    if len(reads) < 2 or is_first_reader.all():
        return

    first_answers: set[str] = set()
    undeclared: set[str] = set()
    for column in reads:
        first_answers.update(distinct_values(raw.frame[column][is_first_reader]))
        undeclared.update(labels[column])
    other_answers: set[str] = set()
    for column in labels:
        other_answers.update(distinct_values(raw.frame[column][~is_first_reader]))
    if len(other_answers) < 2:
        return
    for answer in first_answers:
        if answer in other_answers or answer not in undeclared or is_number(answer):
            return

    cause = "“{}” is no answer, and nor is anything else in this row. If the row belongs to the header, delete it."
    for column in reads:
        raw.refuse(is_first_reader & (raw.frame[column] != ""), column, cause)


def _check_no_missing_value_codes(raw: RawTable, columns: list[str], declared: Collection[str]) -> None:
    """Refuse a code such as -99 or 999 where it lies far outside the other numbers of these columns."""
    if not columns:
        return
    numbers = {column: as_numbers(raw.frame[column]) for column in columns}
    values = pd.unique(np.concatenate(list(numbers.values())))
    codes = {}
    for whole_number in values[values == np.round(values)]:
        text = canonical_number(f"{whole_number:.15g}")
        if MISSING_NUMBER.fullmatch(text) and text not in declared:
            codes[whole_number] = text
    others = values[np.isfinite(values) & ~np.isin(values, list(codes))]
    if len(others) == 0:
        return

    low = others.min()
    high = others.max()
    for code, text in codes.items():
        if _is_far_outside(code, low, high):
            cause = f"{text} looks like a code for a missing value: the others run from {low:g} to {high:g}. {REMEDY}"
            for column in columns:
                raw.refuse(numbers[column] == code, column, cause, "codes", f"{column}:{text}=")


def _is_far_outside(number: float, low: float, high: float) -> bool:
    if number < 0 and low >= 0:
        return True
    margin = max(high - low, abs(high), abs(low))
    return number < low - margin or number > high + margin


def _check_columns_share_labels(raw: RawTable, labels: Labels) -> None:
    """Refuse a column that has none of the truth's labels, as when it holds `1` and `2` for `yes` and `no`."""
    truths = set(labels["truth"])
    if len(truths) < 2:
        return
    for column, answers in labels.items():
        if len(answers) > 1 and truths.isdisjoint(answers):
            cause = (
                f"“{{}}” is never the truth, which is one of: {short_list(sorted(truths))}. "
                "No answer in this column is. Use the same labels, or say what the codes stand for."
            )
            raw.refuse(raw.frame[column].isin(answers), column, cause, "codes", "answers:CODE=LABEL")


def _check_each_label(raw: RawTable, labels: Labels, is_survey: bool) -> None:
    """Refuse labels that look like misspellings or codes, and warn of others that can never be right."""
    truths = set(labels["truth"])
    known = truths.union(labels.get("advice", ()))
    all_labels: set[str] = set().union(*labels.values())
    counts = pd.concat([raw.frame[column] for column in labels]).value_counts().to_dict()
    label_counts = {label: counts[label] for label in all_labels}
    misspellings = find_misspellings(label_counts, truths, known, row_count=len(raw.frame))

    for column, answers in labels.items():
        is_advice = column == "advice"
        expected = truths if is_advice else known
        for label in answers:
            if label in misspellings:
                doubt = f"looks like a misspelling of “{short_list([misspellings[label]])}”"
            elif label not in expected and _may_be_code(label, expected, from_survey=is_survey and not is_advice):
                doubt = f"is none of the labels {short_list(sorted(expected))}, and may stand for a missing answer"
            else:
                continue
            rows = raw.frame[column] == label
            raw.refuse(rows, column, f"“{{}}” {doubt}. {REMEDY}", "labels", "LABEL, or --codes answers:OLD=NEW")

    never_right = all_labels - known
    if never_right and len(truths) > 1 and not all(is_number(label) for label in known):
        listed = short_list(sorted(never_right))
        raw.warnings.append(f"These answers are never the truth or the advice, so they count as wrong: {listed}.")


def _may_be_code(label: str, expected: Collection[str], from_survey: bool) -> bool:
    """Whether a label that is not among the expected ones may be a code for a missing answer."""
    if len(expected) < 2:
        return bool(MISSING_NUMBER.fullmatch(label) or MISSING_WORD.fullmatch(label))
    if is_number(label):
        # Among the grades of a scale, one that is never the truth is still a grade.
        is_scale = len(expected) > 2 and any(is_number(other) for other in islice(expected, MOST_LABELS_SEARCHED))
        return not is_scale
    # A survey tool writes "No answer" in the survey's language.
    if from_survey or MISSING_WORD.fullmatch(label):
        return True
    return all(is_number(other) for other in expected)
