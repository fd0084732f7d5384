"""`validate` and the console's list know what a design can give, from the analyses' own declarations."""

import pytest

from studies.definition.checks.endpoints import possible_endpoints
from studies.definition.checks.plan_rules import plan_faults
from studies.definition.study import Definition

DIAGNOSES = {"type": "choice", "options": ["cyst", "tumour", "normal"]}
FINAL = "accuracy_final_difference"


def design(flows=("sequential",), plan=None, **task):
    arms = [{"name": f"arm{place}", "flow": flow} for place, flow in enumerate(flows)]
    tasks = [{"question": "What is it?", **task}]
    return Definition.model_validate(
        {"name": "a", "title": "A", "consent": "Yes.", "arms": arms, "tasks": tasks, "analysis": plan or {}}
    )


@pytest.mark.parametrize(
    ("primary", "parts", "lacking"),
    [
        ("auc_difference", {"answer": DIAGNOSES}, "a positive class"),
        ("auc_difference", {"confidence": None}, "a rating"),
        ("auc_difference", {"answer": {"type": "rating"}, "confidence": None}, None),
        ("sensitivity_difference", {"answer": DIAGNOSES | {"positive": "tumour"}}, None),
        ("accuracy_gain", {"answer": {"type": "number"}}, "a tolerance or a cut"),
        ("decision_impact", {"flows": ["ai_first"]}, "an arm that decides twice"),
        ("woa_mean", {}, "answers that are numbers"),
        ("woa_difference", {"answer": {"type": "number"}, "flows": ["sequential", "unaided"]}, "two arms that decide"),
        (FINAL, {}, "two arms, or withheld advice"),
        (FINAL, {"advice": {"withhold": 0.5}}, None),
    ],
)
def test_an_endpoint_that_the_design_cannot_give_is_a_fault_and_is_not_offered(primary, parts, lacking):
    study = design(plan={"primary": primary}, **parts)
    faults = list(plan_faults(study, None))
    assert [(lacking in str(fault), fault.excusable) for fault in faults] == ([(True, True)] if lacking else [])
    assert (primary in [endpoint.metric for endpoint in possible_endpoints(study)]) == (lacking is None)


@pytest.mark.parametrize(
    ("flows", "group", "asks"),
    [
        (["sequential", "ai_first"], None, True),
        (["sequential", "ai_first"], "arm=arm0 vs arm1", False),
        (["sequential", "unaided"], None, False),
    ],
)
def test_a_comparison_of_two_aided_arms_must_be_named_before_launch(flows, group, asks):
    faults = list(plan_faults(design(flows, {"primary": FINAL, "primary_group": group}), None))
    assert ["Say which arm is tested against which" in str(fault) for fault in faults] == ([True] if asks else [])


def test_a_margin_that_could_decide_nothing_is_a_fault():
    [fault] = plan_faults(design(plan={"primary": "percent_agreement", "margin": 0.1}), None)
    assert "a margin decides nothing" in str(fault)
    for margin in (0.05, 5):
        [fault] = plan_faults(design(plan={"primary": "decision_impact", "margin": margin}), None)
        assert "the lowest ratio that is accepted" in str(fault)
    [fault] = plan_faults(design(["ai_first"], {"safety_margin": 0.3}), None)
    assert "A safety margin needs an arm that decides twice" in str(fault)
