import pytest

from studies.drafts.sheets import replace_uploaded_table
from studies.models import Draft, Sheet

UPLOADED = ["Auftrag", "Referenz"]
MATCHED = ["case", "truth"]
MATCHING = {"columns": {"case": "Auftrag", "truth": "Referenz"}}


def table_with(columns):
    return {"file": "cases.csv", "columns": columns, "rows": [["1", "yes"]], "numbers": [2]}


@pytest.mark.parametrize(
    ("headings", "matching"),
    [(UPLOADED, MATCHING), (MATCHED, {"left_out": []}), (["id", "gold"], {"left_out": []})],
)
def test_a_table_that_comes_with_a_design_keeps_the_matching_only_with_the_last_uploads_headings(headings, matching):
    sheet = Sheet(grid=table_with(UPLOADED), matching=MATCHING)
    replace_uploaded_table(sheet, Draft(grid=table_with(MATCHED)), table_with(headings), with_design=True)
    assert sheet.matching == matching
