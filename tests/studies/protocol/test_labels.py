"""What cells and values mean under each kind of answer, and advice that cannot be drawn."""

import pytest

from studies.definition.cases import Case
from studies.definition.tasks import Task
from studies.definition.values import range_to_draw_from, value_as_text

GRADES = {"type": "ordinal", "options": ["1", "2", "3"]}


def test_a_class_that_a_spreadsheet_wrote_as_a_decimal_is_that_class():
    answer = Task(question="?", answer=GRADES).answer
    assert [answer.parse_cell(cell) for cell in ("2.0", "2,0", "2.5")] == ["2", "2", None]


@pytest.mark.parametrize(("keys", "lowest_yes"), [({}, 50), ({"cut": 30}, 30)])
def test_a_rating_is_yes_from_its_cut_on(keys, lowest_yes):
    answer = Task(question="?", answer={"type": "rating", **keys}).answer
    assert [answer.label_of(lowest_yes - 0.5), answer.label_of(lowest_yes)] == ["no", "yes"]


def test_lists_and_records_are_exported_as_one_cell():
    assert value_as_text([2.0, 0.1 + 0.2]) == "2 | 0.3"
    assert value_as_text([{"y": "é", "x": 1.5}, {"x": 2.5}]) == '{"x": 1.5, "y": "é"} | {"x": 2.5}'


def test_simulated_readers_keep_below_a_maximum_that_is_negative():
    lowest, highest = range_to_draw_from(None, -5)
    assert lowest < highest == -5


@pytest.mark.parametrize(
    ("answer", "advice", "code"),
    [
        ({"type": "number"}, {"source": "relative", "change": [0.2, 0.1]}, "change_order"),
        ({"type": "number"}, {"source": "relative", "change": [0, 0.1]}, "change_order"),
        (GRADES, {"source": "simulated", "sensitivity": 0.8, "specificity": 0.8}, "no_positive_class"),
    ],
)
def test_advice_that_cannot_be_drawn_is_a_fault(answer, advice, code):
    task = Task(question="?", answer=answer, advice=advice)
    assert [fault.code for fault in task.advice.faults(task.answer)] == [code]


def test_simulated_advice_cannot_err_where_every_grade_is_within_the_tolerance():
    task = Task(question="?", answer=GRADES | {"tolerance": 1}, advice={"source": "simulated", "accuracy": 0.5})
    lowest, middle = (Case("main", "a", "study", truth, "", {}, row=2, draw_name="a") for truth in "12")
    assert task.advice.variants_for(task, lowest) == ["1", "3"]
    assert task.advice.case_problem(task, lowest) is None
    assert "Narrow the tolerance" in task.advice.case_problem(task, middle)
