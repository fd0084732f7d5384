"""Saving all that is chosen about a spreadsheet's columns: how they are read, and which are shown or published."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from django.db import transaction

from studies.definition.case_table.matching import ADVICE_SENTENCE, Matching
from studies.models import Study

from . import changes


@transaction.atomic
def choose_columns(study: Study, matching: Matching, keep_columns: Sequence[str], revision: int) -> None:
    """The matching belongs to the sheet. What is published, and whether the advice has a sentence, is the design's."""
    draft = changes.lock_draft(study, revision)
    design = deepcopy(draft.data)
    if set(keep_columns) != set(design.get("keep_columns", ())):
        design["keep_columns"] = list(keep_columns)
    if ADVICE_SENTENCE.column in matching.columns:
        for task in design["tasks"]:
            _show_sentence(task, bool(matching.columns[ADVICE_SENTENCE.column]))
    if design != draft.data:
        revision = changes.replace_design(study, design, revision).revision
    changes.set_matching(study, matching, revision)


def _show_sentence(task: dict[str, Any], shown: bool) -> None:
    advice = task.get("advice", {})
    if shown and advice.get("source", "table") == "table" and not advice.get("text"):
        task["advice"] = advice | {"text": ADVICE_SENTENCE.column}
    elif not shown and advice.get("text") == ADVICE_SENTENCE.column:
        del advice["text"]
