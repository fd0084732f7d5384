"""Answers that are no answers: slips of the finger, codes for a missing value, and rows of a header.

Each would count as a wrong decision, so each is refused until it is mended or declared.
"""

import re
import unicodedata
from collections.abc import Collection
from itertools import islice

import numpy as np
import pandas as pd

from metrics.table import roles
from metrics.table.cells import NUMBER, as_numbers, canonical_number, distinct, tidy_text
from metrics.table.decisions import DecisionTable
from metrics.table.draft import Draft
from metrics.table.errors import short_list

# What statistics packages and survey tools write for "not answered": -99, 999, 9998, -77, 88.
MISSING_NUMBER = re.compile(r"-9|-?(9+[6-9]|77+|88+|66)")
# REDCap's missing data codes, LimeSurvey's "other", and the marks that people type into an empty cell.
MISSING_WORD = re.compile(r"NI|INV|UNK|NASK|ASKU|NAV|MSK|NAVU|NP|QS|QI|TRC|UNC|DER|PINF|NINF|OTH|-oth-|[-–—.?]+")
REMEDY = "Correct it, or say what it stands for. If it is an answer as it is, declare it as a label."


def check(draft: Draft, task: DecisionTable) -> None:
    """`task` is one task's table, and `draft` holds the same rows."""
    if task.options.exact or task.scored:
        return
    declared = {canonical_number(tidy_text(label)).casefold() for label in task.options.labels} | {roles.UNCERTAIN}
    columns = [column for column in roles.ANSWERS if task.has(column)]
    labels = {column: [x for x in distinct(task.frame[column]) if x.casefold() not in declared] for column in columns}
    if task.options.wide:
        check_for_header_rows(draft, labels)
    for numbers in (columns, ["initial_score", "final_score"], roles.CONFIDENCES):
        check_numbers(draft, [column for column in numbers if task.has(column)], declared)
    if "truth" in labels and not task.numeric:
        check_labels(draft, labels, is_survey=bool(task.options.wide))


def check_for_header_rows(draft: Draft, labels: dict[str, list[str]]) -> None:
    """In a wide table, where every decision of the first reader is one that no one else gives, that is a header row."""
    reads = [column for column in roles.READS if column in labels]
    is_first = (draft.frame["reader"] == draft.frame["reader"].iloc[0]).to_numpy()
    if len(reads) < 2 or is_first.all():
        return
    own = {label for column in reads for label in distinct(draft.frame[column][is_first])}
    others = {label for column in labels for label in distinct(draft.frame[column][~is_first])}
    declared = own - {label for column in reads for label in labels[column]}
    if own and len(others) > 1 and not (own & others or declared or any(map(NUMBER.fullmatch, own))):
        cause = "“{}” is no answer, and nor is anything else in this row. If the row belongs to the header, delete it."
        for column in reads:
            draft.refuse(is_first & (draft.frame[column] != ""), column, cause)


def check_numbers(draft: Draft, columns: list[str], declared: Collection[str]) -> None:
    """Refuse a code such as -99 or 999 where it lies far outside the other numbers of these columns."""
    numbers = {column: as_numbers(draft.frame[column]) for column in columns}
    values = pd.unique(np.concatenate([[], *numbers.values()]))
    spelt = {value: canonical_number(f"{value:.15g}") for value in values[values == np.round(values)]}
    codes = [value for value, text in spelt.items() if MISSING_NUMBER.fullmatch(text) and text not in declared]
    usual = values[np.isfinite(values) & ~np.isin(values, codes)]
    if not len(usual):
        return
    low, high = usual.min(), usual.max()
    reach = max(high - low, abs(high), abs(low))
    for code in codes:
        if code < 0 <= low or code < low - reach or code > high + reach:
            cause = f"{spelt[code]} looks like a code for a missing value: the others run from {low:g} to {high:g}. "
            for column in columns:
                draft.refuse(numbers[column] == code, column, cause + REMEDY, "codes", f"{column}:{spelt[code]}=")


def check_labels(draft: Draft, labels: dict[str, list[str]], is_survey: bool) -> None:
    truths = set(labels["truth"])
    known = truths | set(labels.get("advice", ()))
    check_shared_labels(draft, labels, truths)
    slips = find_slips(draft, labels, truths, known)
    for column, given in labels.items():
        usual = truths if column == "advice" else known
        for label in given:
            if label in slips:
                doubt = f"looks like a misspelling of “{short_list([slips[label]])}”"
            elif label not in usual and is_code(label, usual, is_survey and column != "advice"):
                doubt = f"is none of the labels {short_list(sorted(usual))}, and may stand for a missing answer"
            else:
                continue
            rows = draft.frame[column] == label
            draft.refuse(rows, column, f"“{{}}” {doubt}. {REMEDY}", "labels", "LABEL, or --codes answers:OLD=NEW")
    strangers = set().union(*labels.values()) - known
    if strangers and len(truths) > 1 and not all(map(NUMBER.fullmatch, known)):
        draft.warnings.append(
            f"These answers are never the truth or the advice, so they count as wrong: {short_list(sorted(strangers))}."
        )


def check_shared_labels(draft: Draft, labels: dict[str, list[str]], truths: set[str]) -> None:
    for column, given in labels.items():
        if len(given) > 1 and len(truths) > 1 and not truths & set(given):
            cause = f"“{{}}” is never the truth, which is one of: {short_list(sorted(truths))}. No answer in this column is. "
            remedy = "Use the same labels, or say what the codes stand for."
            draft.refuse(draft.frame[column].isin(given), column, cause + remedy, "codes", "answers:CODE=LABEL")


def find_slips(draft: Draft, labels: dict[str, list[str]], truths: set[str], known: set[str]) -> dict[str, str]:
    """For each label that looks like a misspelling, the label that was probably meant."""
    counts = pd.concat([draft.frame[column] for column in labels]).value_counts().to_dict()
    words = {label for given in labels.values() for label in given if not NUMBER.fullmatch(label)}
    commonest_last = sorted(words & known, key=lambda label: (counts[label], label))
    by_letters = {letters(label): label for label in commonest_last}
    by_near_spelling = {near: label for label in commonest_last for near in near_spellings(label)}
    slips = {}
    for label in words:
        meant = [by_letters.get(letters(label))]
        # Two diagnoses can be one letter apart, as LBBB and RBBB are. A slip is rare.
        if label not in truths and counts[label] <= max(2, len(draft.frame) // 200):
            meant += [by_near_spelling.get(near) for near in near_spellings(label)]
        for other in meant:
            if other and other != label and digits(other) == digits(label):
                slips[label] = other
    return slips


def letters(label: str) -> str:
    """Without accents, spaces and punctuation. A sign at the end counts, as in `HER2+` and `HER2-`."""
    plain = "".join(sign for sign in unicodedata.normalize("NFD", label.casefold()) if not unicodedata.combining(sign))
    return re.sub(r"(?<!\d)[.,]|[.,](?!\d)|[\s;:!_'’\"]|(?<=[a-z])-(?=[a-z])", "", plain) or label


def near_spellings(label: str) -> list[str]:
    """Two words share one of these if a letter is lost, added, changed or out of place."""
    plain = letters(label)
    if not 3 <= len(plain) <= 100:
        return []
    return [plain, *(plain[:place] + plain[place + 1 :] for place in range(len(plain)))]


def digits(label: str) -> list[str]:
    """`grade 2` and `grade 3` differ in more than spelling."""
    return re.findall(r"[0-9]+", label)


def is_code(label: str, usual: Collection[str], is_survey: bool) -> bool:
    """Whether a label that is not among the usual ones may be a code."""
    if len(usual) < 2:
        return bool(MISSING_NUMBER.fullmatch(label) or MISSING_WORD.fullmatch(label))
    are_numbers = all(map(NUMBER.fullmatch, usual))
    if NUMBER.fullmatch(label):
        # Among the steps of a scale, one that is never the truth is still a step.
        return len(usual) == 2 or not any(map(NUMBER.fullmatch, islice(usual, 100)))
    # A survey tool writes "No answer" in the survey's language.
    return is_survey or are_numbers or bool(MISSING_WORD.fullmatch(label))
