"""Saving all that is chosen about a spreadsheet's columns: how they are read, and which are shown or published."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from django.db import transaction

from studies.definition.case_table.matching import Matching
from studies.definition.case_table.roles import ADVICE_SENTENCE
from studies.models import Study

from .changes import lock_draft, replace_design, set_matching


@transaction.atomic
def choose_columns(study: Study, matching: Matching, keep_columns: Sequence[str], revision: int) -> None:
    """Save the matching in the sheet. Save in the design what is published, and whether the advice has a sentence."""
    draft = lock_draft(study, revision)
    design = deepcopy(draft.data)
    if set(keep_columns) != set(design.get("keep_columns", ())):
        design["keep_columns"] = list(keep_columns)
    if ADVICE_SENTENCE.column in matching.columns:
        for task in design["tasks"]:
            if matching.columns[ADVICE_SENTENCE.column]:
                _show_advice_sentence(task)
            else:
                _hide_advice_sentence(task)

    if design != draft.data:
        draft = replace_design(study, design, revision)
        revision = draft.revision
    set_matching(study, matching, revision)


def _show_advice_sentence(task: dict[str, Any]) -> None:
    advice = task.get("advice", {})
    if advice.get("source", "table") == "table" and not advice.get("text"):
        task["advice"] = advice | {"text": ADVICE_SENTENCE.column}


def _hide_advice_sentence(task: dict[str, Any]) -> None:
    advice = task.get("advice", {})
    if advice.get("text") == ADVICE_SENTENCE.column:
        del advice["text"]
