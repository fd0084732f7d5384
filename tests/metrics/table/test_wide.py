import pytest

from metrics.options import Options
from metrics.table import TableError, read

CASES = "Case,Truth,Advice,difficulty\n1,yes,yes,easy\n2,no,yes,hard\n"
LONG = [
    ["1", "1", "yes", "yes", "no", "yes", "junior", "easy"],
    ["1", "2", "no", "yes", "no", "no", "junior", "hard"],
    ["2", "1", "yes", "yes", "yes", "yes", "senior", "easy"],
]
REDCAP = "record_id,grade,q1,q1_final,q2,q2_final\n1,junior,0,1,0,0\n2,senior,1,1,,\n"
PATTERNS = {"initial": "q{case}", "final": "q{case}_final"}
CODES = {"initial": {"0": "no", "1": "yes"}, "final": {"0": "no", "1": "yes"}}
EXPORTS = {
    "REDCap": (REDCAP, {"wide": PATTERNS, "codes": CODES}),
    "LimeSurvey": (
        '\ufeff"id. Response ID";"grade";"C1[first]. Fracture?";"C1[last]. And now?";"C2[first]. Fracture?";'
        '"C2[last]. And now?"\n"1";"junior";"AO02";"AO01";"AO02";"AO02"\n"2";"senior";"AO01";"AO01";"";""\n',
        {
            "columns": {"reader": "id. Response ID"},
            "wide": {"initial": "C{case}[first]*", "final": "C{case}[last]*"},
            "codes": {"answers": {"AO01": "yes", "AO02": "no"}},
        },
    ),
    "Qualtrics": (
        "ResponseId,DistributionChannel,grade,1_Q3,1_Q4,2_Q3,2_Q4\n"
        'Response ID,Distribution Channel,Your grade,"Fracture?\nLook closely",And now?,Fracture?,And now?\n'
        + ",".join(['"{""ImportId"":""QID""}"'] * 7)
        + "\n9,preview,junior,No,No,No,No\n1,email,junior,No,Yes,No,No\n2,email,senior,Yes,Yes,,\n",
        {"wide": {"initial": "{case}_Q3", "final": "{case}_Q4"}},
    ),
}


@pytest.fixture
def unfolded(tmp_path):
    def unfold(export, cases=CASES, **options):
        (tmp_path / "export.csv").write_bytes(export.encode())
        (tmp_path / "cases.csv").write_text(cases)
        return read(tmp_path / "export.csv", Options(**options), tmp_path / "cases.csv")

    return unfold


@pytest.mark.parametrize("tool", EXPORTS)
def test_a_survey_export_gives_the_long_table(unfolded, tool):
    export, options = EXPORTS[tool]
    table = unfolded(export, **options)
    columns = ["reader", "case", "truth", "advice", "initial", "final", "grade", "difficulty"]
    assert table.frame[columns].map(str.lower).to_numpy().tolist() == LONG
    assert "Rows left out because the reader gave no answer to that case: 1." in table.notes


@pytest.mark.parametrize(
    ("export", "cases", "options", "message"),
    [
        (REDCAP, CASES, {"codes": {}}, "Row 2, column “q1”: “0” is never the truth"),
        (REDCAP + "1,junior,1,1,1,1\n", CASES, {}, "reader “1”, case “1” is in rows 2, 4"),
        (REDCAP.replace("q2_final", "other"), CASES, {}, "No column fits q{case}_final for case 2"),
        (REDCAP, CASES.replace("\n2,", "\n3,"), {}, "no row for the case in the column q2_final, q2"),
        (REDCAP, CASES + "2.0,no,no,hard\n", {}, "case “2” is in rows 3, 4"),
        (REDCAP, CASES.replace("Case", "Image"), {}, "cases.csv needs a column “case”"),
        (REDCAP, CASES, {"wide": {"initial": "first{case}"}}, "No column fits the pattern"),
        (REDCAP, CASES, {"wide": {"initial": "q1"}}, "needs {case} once"),
    ],
)
def test_a_fault_is_named_as_it_stands_in_the_export(unfolded, export, cases, options, message):
    with pytest.raises(TableError, match=message):
        unfolded(export, cases, **{"wide": PATTERNS, "codes": CODES} | options)


def test_a_long_table_can_take_its_truth_from_a_table_of_cases(unfolded):
    table = unfolded("reader,case,initial,final\nA,2,no,yes\nA,1,no,yes\n")
    assert list(table.right("final")) == [False, True]
