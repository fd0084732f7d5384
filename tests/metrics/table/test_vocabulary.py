import pandas as pd
import pytest

from metrics.options import Options
from metrics.table import TableError, read

WORDS, BINARY, GRADES, SIZES = ["normal", "fracture"], ["0", "1"], ["1", "2", "3"], [str(n) for n in range(5, 101, 5)]


def with_one_cell(labels, column, cell, /, **options):
    """Forty decisions in these labels, with this cell in row 5."""
    answers = (labels * 40)[:40]
    frame = pd.DataFrame({"reader": list("AB") * 20, "case": range(40)}, index=range(2, 42))
    frame = frame.assign(truth=answers, advice=answers, initial=answers, final=answers)
    frame = frame.assign(final_confidence=list("1234") * 10, final_score=SIZES * 2)
    frame.loc[5, column] = cell
    return read(frame, Options(**options))


@pytest.mark.parametrize(
    ("labels", "column", "cell", "cause"),
    [
        (WORDS, "final", "normal.", "misspelling of “normal”"),
        (WORDS, "initial", "nromal", "misspelling of “normal”"),
        (WORDS, "final", "fractur", "misspelling of “fracture”"),
        (WORDS, "advice", "Normál", "misspelling of “normal”"),
        (WORDS, "truth", "normal.", "misspelling of “normal”"),
        (WORDS, "final", "-99", "missing answer"),
        (WORDS, "advice", "-99", "missing answer"),
        (WORDS, "final", "UNK", "missing answer"),
        (WORDS, "final", "-", "missing answer"),
        (BINARY, "final", "2", "missing answer"),
        (BINARY, "final", "Don't know", "missing answer"),
        (GRADES, "final", "99", "code for a missing value"),
        (GRADES, "truth", "-9", "code for a missing value"),
        (SIZES, "final", "-99", "code for a missing value"),
        (SIZES, "initial", "999", "code for a missing value"),
        (WORDS, "final_confidence", "99", "code for a missing value"),
        (WORDS, "final_score", "-99", "code for a missing value"),
    ],
)
def test_a_slip_or_a_code_is_refused_with_its_place_unless_declared(labels, column, cell, cause):
    with pytest.raises(TableError, match=f"Row 5, column “{column}”: .*{cause}"):
        with_one_cell(labels, column, cell)
    assert with_one_cell(labels, column, cell, labels=[cell]).labels(column)[3] == cell
    assert not with_one_cell(labels, column, cell, codes={column: {cell: ""}}).given(column)[3]


@pytest.mark.parametrize(
    ("labels", "cell"),
    [
        (GRADES, "4"),
        (SIZES, "99"),
        (["grade 1", "grade 2"], "grade 3"),
        (["HER2+", "HER2-"], "HER2+"),
        (WORDS, "uncertain"),
    ],
)
def test_an_answer_that_only_resembles_one_is_read(labels, cell):
    assert with_one_cell(labels, "final", cell).labels("final")[3] == cell


def test_a_further_diagnosis_counts_as_wrong_and_is_named():
    found = with_one_cell(WORDS, "final", "metastasis")
    assert not found.right("final")[3]
    assert found.warnings == ("These answers are never the truth or the advice, so they count as wrong: metastasis.",)
