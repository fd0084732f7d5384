"""What is decided about a number rests on the workbook's stored value. Readers see what the sheet shows."""

import io

import pytest
from openpyxl import Workbook

from studies.definition.case_table.matching import Matching
from studies.definition.checks.check import check_folder
from studies.drafts.review import review_draft
from studies.editing import changes
from studies.editing.truth import read_truth_updates
from tests.colleagues import client_of, new_user
from tests.drafting import draft_of, drop, words_of
from tests.making import write_study

AS_TEXT = {"views": [], "explanations": [], "facts": ["fact"]}
NUMBER = {"type": "number", "unit": "%", "cut": 40}


def formatted(code, header, *rows):
    """A workbook whose numbers all have this format."""
    sheet = Workbook().active
    for row in (header.split(), *rows):
        sheet.append(row)
        for cell in sheet[sheet.max_row]:
            cell.number_format = code
    file = io.BytesIO()
    sheet.parent.save(file)
    return file.getvalue()


def draft_with(table, by=None, **task):
    study = changes.create_study(by or new_user(), "Mine", question="How much?")
    design = draft_of(study).data
    design["tasks"][0] |= AS_TEXT | task
    changes.replace_design(study, design, draft_of(study).revision)
    drop(study, {"own.xlsx": table})
    return study


@pytest.mark.parametrize(("code", "shown", "lowest"), [("0%", "40%", "39.6%"), ("0.0", "0.4", "0.396")])
def test_a_threshold_parts_the_stored_scores(db, code, shown, lowest):
    rows = [("a", "x", "no", 0.396), ("b", "y", "yes", 0.4), ("c", "z", "yes", 0.404)]
    owner = new_user()
    table = formatted(code, "case fact truth Score", *rows)
    study = draft_with(table, owner, advice={"confidence": "sure"})
    matching = Matching(columns={"advice": "Score", "sure": "Score"}, thresholds={"main": 0.4})
    changes.set_matching(study, matching, draft_of(study).revision)
    found = review_draft(study)
    assert [(case.advice, case["sure"]) for case in found.checked.cases] == [
        ("no", shown),
        ("yes", shown),
        ("yes", shown),
    ]
    assert not found.faults
    assert lowest in words_of(client_of(owner).get("/studies/mine/setup/columns/"))


@pytest.mark.parametrize(("code", "stored"), [("0%", 0.396), ("0", 39.6), ('0" %"', 39.6), ("[$€-407] #,##0", 39.6)])
def test_the_truth_is_the_stored_number_by_folder_by_console_and_later(db, tmp_path, code, stored):
    rows = [("a", stored, stored, stored, "study"), ("b", stored, stored, stored, "practice")]
    table = formatted(code, "case fact truth advice use", *rows)
    write_study(tmp_path, [], AS_TEXT | {"answer": NUMBER})
    (tmp_path / "cases.csv").unlink()
    (tmp_path / "cases.xlsx").write_bytes(table)
    study = draft_with(table, answer=NUMBER)
    for checked in (check_folder(tmp_path), review_draft(study).checked):
        assert [(case.truth, case.advice) for case in checked.cases] == [("39.6", "40"), ("40", "40")]
        assert "40" in checked.cases[0]["fact"]
        assert set(checked.grid) == {"file", "columns", "rows", "numbers"}
    assert "39.6" in read_truth_updates(study, io.BytesIO(table))[0].truth
