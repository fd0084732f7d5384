import io

import numpy as np
import pandas as pd
import pytest

from metrics.options import Options
from metrics.simulation import simulate
from metrics.table import TableError, read


def table(text, **options):
    frame = pd.read_csv(io.StringIO(text.replace(" | ", "\n")), dtype=str, keep_default_na=False)
    return read(frame.set_axis(range(2, len(frame) + 2)), Options(**options))


def test_the_authors_layout_is_read_as_scored():
    found = table("id,HD1,AI,HD2,FHD,C1,FC | 1.0,1.0,0,0,1,2,4 | 1,0,1,1,TRUE,3,3")
    assert found.scored
    assert list(found.frame["reader"]) == ["1", "1"]
    assert [list(found.right(read)) for read in ("initial", "advice", "final")] == [[1, 0], [0, 1], [1, 1]]
    assert [group["step"] for group, _ in found.decision_pairs()] == ["advice", "explanation", "overall"]
    assert found.confidence_levels == 4


def test_zero_and_one_under_other_names_are_answers_unless_declared_scored():
    text = "reader,initial,advice,final | A,0,1,1"
    assert not table(text).scored
    assert not table(text).scorable
    assert list(table(text, scored=True).right("final")) == [True]


def test_the_authors_names_beside_a_truth_are_answers_only_when_that_is_clear():
    assert list(table("id,truth,HD1,AI,FHD | 1,a,b,a,a").right("initial")) == [False]
    text = "id,truth,HD1,AI,FHD | 1,0,0,1,1"
    with pytest.raises(TableError, match="scores or answers"):
        table(text)
    assert list(table(text, columns={"initial": "HD1"}).right("initial")) == [True]
    assert list(table(text, scored=True).right("initial")) == [False]


def test_columns_take_the_roles_that_the_options_give():
    found = table(
        "Doctor,first,final,Second | A,x,junk,y", columns={"reader": "doctor", "initial": "first", "final": "second"}
    )
    assert found.frame.iloc[0].to_dict() == {"reader": "A", "initial": "x", "final (original)": "junk", "final": "y"}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("reader,case,final | A,1,x | B,1,x | a,1.0,y", {}, "reader “A”, case “1” is in rows 2, 4|reader “a”"),
        ("reader,task,case | A,t,1 | A,u,1 | A,t,1", {}, "task “t”, case “1” is in rows 2, 4"),
        ("reader,case,truth | A,1,x | B,1,y", {}, "“x” in row 2, “y” in row 3"),
        ("reader,case,patient | A,1,p | B,1,q", {}, "more than one patient"),
        ("reader,case,final | A,1,x | B,,y", {}, "Row 3, column “case”: the cell is empty"),
        ("id,doctor,case,final | 1,A,1,x | 2,B,1,y", {}, "may number the rows and not the readers"),
        ("who,final | A,x", {}, "No column says who the reader is"),
        ("reader,finale | A,x", {"columns": {"final": "finalee"}}, "Did you mean “finale”"),
        ("reader,x | A,x", {"columns": {"fnal": "x"}}, "no role “fnal”. Did you mean “final”"),
        ("id,HD1,AI,FHD | 1,1,1,1 | 1,2,1,1", {}, "Row 3, column “HD1”: “2” is neither 1"),
        ("reader,truth,final | A,1,yes | A,0,no", {}, "Row 2, column “final”: “yes” is never the truth"),
        ("reader,truth,final | A,1,2 | A,3,two", {"tolerance": 1}, "Row 3, column “final”: “two” is not a plain"),
        ("reader,truth,final | A,1,2 | A,0,5", {"cut": 4}, "name the positive one"),
        ("reader,truth,final | A,ill,2 | A,well,5", {"cut": 4}, "Row 2, column “truth”"),
        ("reader,truth,final | A,a,a", {"positive": "b"}, "positive class “b” is not in the table"),
        ("reader,truth,final | A,NA,NA | A,x,x", {}, "class or an empty cell"),
        ("reader,final_confidence | A,6", {"confidence_levels": 5}, "above the top"),
        ("reader,final_confidence | A,-99", {}, "negative"),
        ("reader,tpa_1 | A,agree", {}, "Row 2, column “tpa_1”: “agree” is not a number"),
        ("reader,task | A,size", {"tasks": {"Size": {"cut": 1}}}, "no task “Size”. Did you mean “size”"),
        ("reader,design | A,crossover", {}, "not sequential or separate"),
        ("reader,final | A,x", {"exclude_readers": ["B"]}, "no reader B"),
        ("reader,final | A,x", {"exclude_readers": ["A"]}, "Every reader is excluded"),
    ],
)
def test_a_fault_is_named_with_its_place(text, options, message):
    with pytest.raises(TableError, match=message):
        table(text, **options)


def test_a_word_among_quantities_is_refused_without_a_tolerance_too():
    frame = simulate(4, 6, tolerance=5).astype({"final": object})
    frame.loc[3, "final"] = "12 kg"
    with pytest.raises(TableError, match="Row 3, column “final”: “12 kg”"):
        read(frame)


def test_na_among_answers_is_empty_unless_labels_are_exact():
    text = "reader,truth,advice,final | A,x,NA,x | A,X,x,None"
    assert list(table(text).frame["advice"]) == ["", "x"]
    assert list(table(text).frame["final"]) == ["x", "None"]
    assert list(table(text, exact=True).frame["advice"]) == ["NA", "x"]
    assert list(table(text, exact=True).frame["truth"]) == ["x", "X"]


def test_abstentions_and_unaided_rows_are_no_recommendations_and_an_uncertain_reader_is_wrong():
    found = table(
        "reader,truth,advice,final,support | A,x,x,Uncertain,ai | A,x,UNCERTAIN,x,AI | A,x,,x,AI | A,x,x,x,None"
    )
    assert list(found.recommended()) == [True, False, False, False]
    assert list(found.right("final")) == [False, True, True, True]


def test_a_tolerance_includes_its_edge():
    found = table("reader,truth,initial,final | A,1.0,1.1,1.2 | A,-5,-5.11,", tolerance=0.1)
    assert list(found.right("initial")) == [True, False]
    assert list(found.same("initial", "final")) == [True, False]


def test_a_cut_applies_to_a_numeric_truth_and_spares_one_that_is_a_class():
    assert list(table("reader,truth,final | A,30,25 | A,30,24.9", cut=25).right("final")) == [True, False]
    found = table("reader,truth,final | A,1,4 | A,0,4 | A,0,uncertain", cut=4, positive="1.0")
    assert list(found.right("final")) == [True, False, False]
    assert found.positive == "high"


def test_each_task_is_scored_by_its_own_rule():
    found = table("reader,task,truth,final | A,size,10,12 | A,kind,10,12", tasks={"size": {"tolerance": 2}})
    assert {group["task"]: task.right("final")[0] for group, task in found.tasks()} == {"kind": False, "size": True}


def test_groups_come_in_natural_order_and_keep_empty_levels():
    found = table("reader,site,final | A,S10,x | B,S2,x | C,,x")
    assert [group["site"] for group, _ in found.groups(["site"])] == ["(empty)", "S2", "S10"]


def test_confidence_that_runs_backwards_is_flagged_and_can_be_turned_round():
    frame = simulate(20, 30)
    backwards = frame.assign(
        initial_confidence=6 - frame.initial_confidence, final_confidence=6 - frame.final_confidence
    )
    assert not read(frame).warnings
    assert "Accuracy falls as confidence rises" in read(backwards).warnings[0]
    turned = read(backwards, Options(confidence_reversed=True, confidence_levels=5))
    pd.testing.assert_frame_equal(turned.frame, read(frame).frame)


def test_an_excluded_reader_is_left_out_and_named():
    found = table("reader,final | A,x | B,x | B,y", exclude_readers=["B"])
    assert list(found.frame["reader"]) == ["A"]
    assert found.notes == ("Rows left out because their reader was excluded (B): 2.",)


def test_a_case_without_a_patient_is_its_own():
    found = table("reader,case,patient | A,1,p | A,2,p | A,3, | A,4, | B,1,")
    assert list(pd.factorize(found.frame["patient"])[0]) == [0, 0, 1, 2, 0]


def test_a_dataframe_of_any_types_is_read_and_left_unchanged():
    frame = pd.DataFrame(
        {
            "reader": [1, 2],
            "truth": [True, False],
            "final": pd.Categorical(["true", None]),
            "final_confidence": pd.array([3, None], dtype="Int64"),
            "final_seconds": [0.1 + 0.2, np.nan],
            "position": ["Consultant", "Registrar"],
        }
    ).set_index("reader")
    before = frame.copy()
    found = read(frame)
    assert list(found.right("final")) == [True, False]
    assert found.frame["final_seconds"][0] == 0.1 + 0.2
    assert list(found.given("final_confidence")) == [True, False]
    assert list(found.frame["position"]) == ["Consultant", "Registrar"]
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("options", "tops", "confidences"),
    [
        ({}, [4, 7], [2, 4, 1, 7]),
        ({"confidence_reversed": True}, [4, 7], [3, 1, 7, 1]),
        ({"confidence_reversed": True, "confidence_levels": 7}, [7, 7], [6, 4, 7, 1]),
    ],
)
def test_each_task_has_its_own_confidence_scale_unless_one_is_declared(options, tops, confidences):
    found = table("reader,task,final_confidence | A,a,2 | B,a,4 | A,b,1 | B,b,7", **options)
    assert [task.confidence_levels for _, task in found.tasks()] == tops
    assert list(found.numbers("final_confidence")) == confidences


def test_an_error_names_its_option_as_data_and_a_flag_only_for_the_command_line():
    with pytest.raises(TableError) as raised:
        table("who,final | A,x")
    assert raised.value.option == "columns"
    assert "--" not in str(raised.value)
    assert raised.value.with_flag.endswith("See --columns reader=NAME")


SIX_READS = "reader,case,final,final_confidence | A,1,x,2 | A,2,y,5 | B,1,x,3 | B,2,x,4 | C,1,y,1 | C,2,y,5"


def test_a_row_of_totals_is_refused_though_it_names_a_reader_and_a_case():
    with pytest.raises(TableError, match=r"Row 8, column “reader”: “Summe” holds the sums"):
        table(f"{SIX_READS} | Summe,9,,20")


@pytest.mark.parametrize("last_row", ["D,1,,5", "D,1,x,20", "D,1,,19"])
def test_a_last_reader_with_one_row_is_not_taken_for_the_totals(last_row):
    assert len(table(f"{SIX_READS} | {last_row}")) == 7


def test_a_row_of_totals_in_a_wide_table_is_refused():
    estimates = "reader,q1,q2 | A,10,200 | B,12.5,180 | C,11,210"
    wide = {"final": "q{case}"}
    with pytest.raises(TableError, match=r"Row 5, column “reader”: “Total” holds the sums"):
        table(f"{estimates} | Total,33.5,590", wide=wide)
    assert len(table(f"{estimates} | D,33.5,190", wide=wide)) == 8


def test_a_reader_whose_answers_happen_to_be_the_sums_of_the_others_is_kept():
    assert len(table("reader,q1,q2 | A,1,0 | B,0,1 | C,0,0 | D,1,1", wide={"final": "q{case}"})) == 8
