"""The rules for verdicts in docs/report.md, tried on results whose intervals and p-values are made up."""

import pytest

from metrics import Options
from metrics.caveats import NOT_TESTED
from metrics.results import Contrast, Findings, Result
from metrics.table import read
from metrics.verdicts import RESTS_ON_BLANKS, agreed_side, judge
from tests.metrics.designs import Arm, study

NO_BLANKS = read(study({"only": Arm("sequential")}, readers=2, cases=4), Options())


def result(metric, low, high, p_value=0.001, **fields):
    return Result(metric, (low + high) / 2, low, high, p_value, **fields)


def odds_ratio(metric, low=1.2, high=2, p_value=0.001, robust_low=None, **fields):
    """As the paper's model gives it, and over readers and cases."""
    robust = result(f"{metric}_robust", robust_low or low, high, p_value, group=fields.get("group", {}))
    return [result(metric, low, high, p_value, **fields), robust]


def judgements(results, **plan):
    return judge({"made up": Findings(results)}, NO_BLANKS, Options(stated=True, **plan))


def verdicts(results, **plan):
    return [judgement.verdict for judgement in judgements(results, **plan)]


@pytest.mark.parametrize(
    ("metric", "margin", "low", "high", "verdict"),
    [
        ("accuracy_gain", 0.05, 0.001, 0.1, "superior"),
        ("accuracy_gain", 0.05, 0, 0.1, "non_inferior"),
        ("accuracy_gain", -0.05, -0.049, 0.1, "non_inferior"),
        ("accuracy_gain", 0.05, -0.049, -0.01, "non_inferior"),
        ("accuracy_gain", 0.05, -0.05, 0.1, "not_shown"),
        ("accuracy_gain", 0.05, -0.06, -0.01, "worse"),
        ("accuracy_gain", None, -0.06, 0, "not_shown"),
        ("decision_impact", 0.8, 1.01, 2, "superior"),
        ("decision_impact", 0.8, 0.81, 2, "non_inferior"),
        ("decision_impact", 0.8, 0.79, 2, "not_shown"),
        ("decision_impact", 0.8, 0.5, 0.99, "worse"),
        ("seconds_difference", 2, -3, -0.1, "superior"),
        ("seconds_difference", 2, -1, 1.9, "non_inferior"),
        ("seconds_difference", 2, -1, 2.1, "not_shown"),
        ("seconds_difference", 2, 0.1, 2.1, "worse"),
    ],
)
def test_the_interval_against_no_effect_and_the_margin(metric, margin, low, high, verdict):
    assert verdicts([result(metric, low, high)], primary=metric, margin=margin) == [verdict]


def gains(*figures):
    """One for each way of reading, which makes them a family."""
    designs = ("separate", "sequential")
    return [
        result("accuracy_gain", *each, group={"design": design}) for design, each in zip(designs, figures, strict=True)
    ]


@pytest.mark.parametrize(
    ("p_values", "expected"),
    [
        ((0.024, 0.049), ["superior", "superior"]),
        ((0.026, 0.03), ["not_shown", "not_shown"]),
        ((0.026, None), ["not_shown", "not_shown"]),
    ],
)
def test_of_two_results_the_smaller_p_value_must_be_under_half_of_five_per_cent(p_values, expected):
    family = gains((0.01, 0.2, p_values[0]), (0.01, 0.2, p_values[1]))
    assert verdicts(family, primary="accuracy_gain") == expected


@pytest.mark.parametrize(("other_low", "verdict"), [(-0.04, "non_inferior"), (-0.06, "not_shown")])
def test_non_inferiority_needs_the_whole_family(other_low, verdict):
    family = gains((-0.01, 0.1, 0.2), (other_low, 0.1, 0.5))
    assert verdicts(family, primary="accuracy_gain", margin=0.05) == [verdict, verdict]


@pytest.mark.parametrize(
    ("results", "verdict"),
    [
        (odds_ratio("accuracy_or"), "superior"),
        (odds_ratio("accuracy_or", robust_low=0.9), "not_shown"),
        (odds_ratio("accuracy_or", p_value=0.06), "not_shown"),
        (odds_ratio("accuracy_or", caveats=(NOT_TESTED,)), "not_shown"),
        (odds_ratio("accuracy_or")[:1], "none"),
    ],
    ids=["both", "the model alone", "the robust result alone", "not reached in order", "no robust result"],
)
def test_an_odds_ratio_needs_the_papers_test_and_the_robust_interval(results, verdict):
    assert verdicts(results, primary="accuracy_or") == [verdict]


def test_a_side_is_agreed_only_where_both_intervals_show_it():
    above, across = result("x", 0.1, 0.3), result("x", -0.1, 0.3)
    assert [agreed_side(above, above), agreed_side(across, above), agreed_side(above, across)] == [1, 0, 0]


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ({"safety_margin": 0.4}, [("safety_or", 0.4, "non_inferior")]),
        ({"safety_margin": 0.6}, [("safety_or", 0.6, "not_shown")]),
        ({"primary": "safety_or", "margin": 0.1}, [("safety_or", 0.1, "non_inferior")]),
        ({"primary": "safety_or", "margin": 0.1, "safety_margin": 0.6}, [("safety_or", 0.6, "not_shown")]),
        (
            {"primary": "accuracy_gain", "primary_group": "design=separate", "margin": 0.05, "safety_margin": 0.4},
            [("accuracy_gain", 0.05, "superior"), ("safety_or", 0.4, "non_inferior")],
        ),
    ],
)
def test_safety_is_judged_once_against_its_own_margin_and_in_no_group_of_the_primary(plan, expected):
    results = [*gains((0.01, 0.2), (-0.2, -0.1)), *odds_ratio("safety_or", low=0.5)]
    found = judgements(results, **plan)
    assert [(each.endpoint.metric, each.margin, each.verdict) for each in found] == expected


def test_a_plan_may_name_the_only_task_although_no_result_does():
    table = read(study({"only": Arm("sequential")}, readers=2, cases=4).assign(task="recall"), Options())
    findings = {"made up": Findings([result("accuracy_gain", 0.01, 0.2)])}
    for task, expected in (("recall", ["superior"]), ("other", [])):
        options = Options(stated=True, primary="accuracy_gain", primary_group=f"task={task}")
        assert [judgement.verdict for judgement in judge(findings, table, options)] == expected


@pytest.mark.parametrize(("named", "side"), [("arm=a vs b", 1), ("arm=b vs a", -1)])
def test_the_robust_result_is_turned_with_the_models(named, side):
    contrast = Contrast("arm", "a", "b")
    results = [result(metric, 0.1, 0.3, contrast=contrast) for metric in ("woa_difference", "woa_difference_robust")]
    [judgement] = judgements(results, primary="woa_difference", primary_group=named)
    assert (judgement.side, judgement.evidence.estimate) == (side, side * 0.2)


def test_there_is_no_verdict_where_the_blanks_cannot_be_counted_against_it():
    """The table has neither side of the contrast, so no row can be filled."""
    table = study({"only": Arm("sequential")}, readers=2, cases=4)
    table.loc[0, "final"] = ""
    contrast = Contrast("arm", "new", "old", directed=True, conditions=("new (aided)", "old (unaided)"))
    gain = result("accuracy_final_difference", 0.1, 0.3, group=contrast.group, contrast=contrast)
    options = Options(stated=True, primary=gain.metric)
    assert verdicts([gain], primary=gain.metric) == ["superior"]
    [judgement] = judge({"made up": Findings([gain])}, read(table, Options()), options)
    assert (judgement.verdict, judgement.obstacles) == ("none", (RESTS_ON_BLANKS,))
