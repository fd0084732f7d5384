"""What the short form of an arm expands to."""

import pytest

from studies.definition.study import Arm
from studies.definition.tasks import Task

TASK = Task(
    question="?", intermediate=True, explanations=[{"kind": "text", "column": "a"}, {"kind": "mask", "column": "b"}]
)


@pytest.mark.parametrize(
    ("flow", "stages_by_phase"),
    [
        ("sequential", [["initial", "intermediate", "final"]]),
        ("separate", [["initial"], ["final"]]),
        ("ai_first", [["final"]]),
        ("unaided", [["initial"]]),
    ],
)
def test_all_conditions_of_a_phase_ask_the_same_decisions_also_where_advice_is_withheld(flow, stages_by_phase):
    phases = Arm(name="a", flow=flow, support=["AI", "XAI"]).design.phases
    for phase, stages in zip(phases, stages_by_phase, strict=True):
        for condition in (*phase.conditions, phase.withheld_condition):
            assert condition.stages_in(TASK) == stages


@pytest.mark.parametrize(
    ("keys", "shown"),
    [
        ({}, [("XAI", ["text", "mask"])]),
        ({"support": ["AI", "XAI"], "explanations": ["mask"]}, [("AI", []), ("XAI", ["mask"])]),
        ({"explanations": []}, [("AI", [])]),
        ({"flow": "unaided"}, [("none", [])]),
    ],
)
def test_each_level_of_support_is_a_condition(keys, shown):
    (phase,) = Arm(name="a", **keys).design.phases
    assert [(condition.support_in(TASK), condition.explanations_in(TASK)) for condition in phase.conditions] == shown
    assert (phase.withheld_condition.support_in(TASK), phase.withheld_condition.explanations_in(TASK)) == ("none", [])


def test_a_changed_copy_of_an_arm_is_expanded_anew():
    arm = Arm(name="a")
    assert arm.design.gives_advice
    assert not arm.model_copy(update={"flow": "unaided"}).design.gives_advice
