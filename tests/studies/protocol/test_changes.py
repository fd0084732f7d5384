"""Corrections that look like rewording, and would change what stored answers mean."""

import pytest

from studies.protocol.changes import impossible_changes
from studies.protocol.pending import differences
from tests.studies.protocol.designs import protocol_of, with_cells

ROWS = [{"case": case, "advice": "yes", "image": "a.png", "sure": "90%"} for case in "ab"]
SCALE = {"items": ["One", "Two"], "levels": 2, "labels": ["No", "Yes"], "subscales": {"text": [1]}}


def study(rows=ROWS, scale=None, dont_know="No idea"):
    question = {"name": "pick", "text": "?", "options": ["a", "b"], "dont_know": dont_know}
    after = [{"name": "trust", "scale": SCALE | (scale or {}), "questions": [question]}]
    task = {"question": "?", "advice": {"confidence": "sure"}}
    return protocol_of({"name": "a", "title": "A", "consent": "c", "seed": 1, "tasks": [task], "after": after}, rows)


@pytest.mark.parametrize(
    ("change", "codes"),
    [
        ({"scale": {"items": ["First", "Two"], "labels": ["Never", "Yes"]}, "dont_know": "Unsure"}, []),
        ({"scale": {"items": ["Two", "One"]}}, ["wording_swapped"]),
        ({"scale": {"labels": ["Yes", "No"]}}, ["wording_swapped"]),
        ({"scale": {"items": ["One", "Two", "Three"]}}, ["adds_or_removes_step"]),
        ({"dont_know": None}, ["adds_or_removes_step"]),
        # The subscale has the name of a key that can be reworded.
        ({"scale": {"subscales": {"text": [2]}}}, ["key_frozen"]),
    ],
)
def test_a_text_can_be_reworded_but_not_moved_added_or_removed(change, codes):
    assert [fault.code for fault in impossible_changes(study(), study(**change), seen=())] == codes


def test_the_ais_confidence_can_be_corrected_until_someone_has_answered_on_it():
    old = study()
    new = with_cells(old, old.cases["main", "a"], lambda column, cell: cell.replace("90%", "60%"))
    assert impossible_changes(old, new, seen={("main", "b")}) == []
    assert [fault.code for fault in impossible_changes(old, new, seen={("main", "a")})] == ["cell_answered"]


def test_the_same_cases_in_another_order_are_shown_as_a_change_and_refused():
    old, new = study(), study(ROWS[::-1])
    assert "the same cases, in another order" in str(list(differences(old, {}, {}, new)))
    assert [fault.code for fault in impossible_changes(old, new, seen=())] == ["cases_changed"]
