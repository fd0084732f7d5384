"""Figures worked out by hand."""

import math

import pandas as pd
import pytest

from metrics.influence.catalogue import METRICS

# N = 15. Initial accuracy is 3/5, 2/5 and 2/5; final 3/5, 4/5 and 2/5. The AI is right on the first three cases.
READERS = ("111 011 111 100 000", "111 011 011 101 000", "110 010 111 000 001")
U, H, A = 8 / 15, 7 / 15, 3 / 5
CHANCE = U * A * H + H * A * H / 2 + U * (1 - A) * U / 2 + H * (1 - A) * H + U * (1 - A) * H
BY_HAND = {
    "accuracy_initial": 7 / 15,
    "accuracy_advice": 3 / 5,
    "accuracy_final": 9 / 15,
    "accuracy_gain": 2 / 15,
    "decisions_per_error_avoided": 7.5,
    "percent_agreement": 11 / 15,
    "error_rate_in_agreement": 4 / 11,
    "dominance_strength": 6 / 15,
    "dominance_orientation": (4 - 2) / 6,
    "deference_strength": 4 / 15,
    "deference_orientation": (3 - 1) / 4,
    "decision_impact": (8.5 / 7.5) / (6.5 / 9.5),
    "team_effect": (2 / 15) / math.sqrt(1 / 75),
    "nnd": 3,  # Φ(1.155 − 0.084) − 0.467 = 0.391
    "appropriate_reliance": (3 + 1 + 1 + (4 + 3) / 2) / 15,
    "automation_bias": 1,
    "self_anchoring_bias": (1.5 / 14.5) / (3.5 / 12.5),
    "appropriate_influence": 1 - (1 - 8.5 / 15) / (1 - CHANCE),
    "influence_index": ((1 - 1 / 6) + (6 / 11 + 2 / 13) + (-2 / 13 - 8 / 13)) / 3,
    "switch_fraction": 4 / 6,
    "accuracy_wid": 4 / 6,
    "rair": 3 / 4,
    "rsr": 1 / 2,
    "aor": 0,
    "agreement_with_right_advice": 7 / 9,
    "right_switches": 3 / 15,
    "failure_detection": (2 / 6) / (2 / 9),
    **{f"pattern_{code}": n for code, n in {"000": 3, "001": 1, "010": 1, "011": 3, "110": 1, "111": 4}.items()},
}


def table(*rows, columns="truth initial advice final"):
    frame = pd.DataFrame([row.split() for row in rows], columns=columns.split())
    return frame.assign(reader="R", case=range(len(rows))).replace("-", "")


def estimates(found, *metrics, group=None):
    return [found.get(metric, group).estimate for metric in metrics]


def test_every_metric_equals_its_value_by_hand(influence, patterns):
    found = influence(patterns(*READERS))
    assert {name: found.get(name).estimate for name in BY_HAND} == pytest.approx(BY_HAND)


def test_krippendorffs_alpha_can_replace_kappa(influence, patterns):
    found = influence(patterns(READERS[0]), agreement="alpha")
    assert found.get("influence_index").estimate == pytest.approx(1 - (1 - 2 * 9 / (6 * 4)))


def test_accuracy_is_the_mean_of_the_readers_own_rates(influence, patterns):
    found = influence(patterns("011", "111 111 111"))
    assert estimates(found, "accuracy_initial", "accuracy_gain", "right_switches") == [0.5, 0.5, 0.25]


def test_two_different_wrong_answers_are_no_agreement(influence):
    found = influence(table("a b c b", "a b c c", "a a c b", "a a c a", "a b a c", "a b a a"))
    assert estimates(found, "percent_agreement", "dominance_strength", "deference_strength") == [2 / 6, 4 / 6, 2 / 6]
    assert estimates(found, "dominance_orientation", "deference_orientation") == [0, 1 / 2]
    # Neither the 100 that went to a third answer nor the 010 that changed is a sign of bias.
    assert estimates(found, "automation_bias", "self_anchoring_bias") == pytest.approx([(0.5 / 6.5) / (1.5 / 5.5)] * 2)
    assert estimates(found, "rsr", "rair") == [1 / 2, 1 / 2]


def test_confidence_decides_whether_a_kept_answer_was_appropriate(influence):
    rows = "a a a a 2 3", "a a a a 3 3", "a a a a 4 4", "a b b b 3 2", "a b b b 2 3", "a b c c 3 1", "a a a a - 3"
    found = influence(table(*rows, columns="truth initial advice final initial_confidence final_confidence"))
    assert found.get("appropriate_reliance").estimate == 2.5 / 7
    assert "imputed: 16.7%" in found.get("appropriate_influence").notes
    profile = found.details.parts[0].overall
    assert (profile.unchanged_confidence, profile.highest_confidence) == (2 / 6, 1 / 6)


def test_numbers_are_right_and_the_same_within_the_tolerance(influence):
    found = influence(table("50 60 51 52", "50 51 70 52", "50 53 49 52", "50 50 70 69"), tolerance=2)
    assert estimates(found, "accuracy_initial", "accuracy_final", "dominance_strength") == [2 / 4, 3 / 4, 3 / 4]
    # From 53 to 52 is within the tolerance, but from wrong to right.
    assert estimates(found, "percent_agreement", "dominance_orientation") == [2 / 4, 1 / 3]


def test_ordinal_answers_are_compared_after_the_cut(influence):
    found = influence(table("4 1 5 3", "1 1 2 2", "2 2 4 5", "5 3 4 5"), cut=3)
    assert estimates(found, "dominance_strength", "percent_agreement") == [2 / 4, 1]
    assert estimates(found, "sensitivity_initial", "sensitivity_final", "specificity_final") == [1 / 2, 1, 1 / 2]


def test_a_readers_uncertain_is_wrong_for_sensitivity_and_specificity_alike(influence):
    found = influence(table("a uncertain a a", "b uncertain b b", "b c b b", "a a b a"), positive="a")
    assert estimates(found, "accuracy_initial", "sensitivity_initial", "specificity_initial") == [1 / 4, 1 / 2, 1 / 2]
    assert estimates(found, "sensitivity_advice", "specificity_advice") == [1 / 2, 1]


def test_rows_without_a_recommendation_are_left_out_and_counted(influence):
    rows = "a b a a AI", "a a b a AI", "a b uncertain a AI", "a b - a none", "a b a a none", "- b a a AI", "a - a a AI"
    found = influence(table(*rows, columns="truth initial advice final support"))
    assert (found.get("accuracy_gain").n, found.get("rows_left_out").estimate) == (2, 5)
    assert found.details.parts[0].left_out == {
        "no advice was shown": 2,
        "the AI abstained": 1,
        "the case has no truth": 1,
        "there is no initial answer": 1,
    }


def test_three_steps_are_analysed_apart(influence):
    rows = "a b a a a", "a b a b a", "a a b b a", "a b a b b"
    found = influence(table(*rows, columns="truth initial advice intermediate final"))
    gains = [found.get("accuracy_gain", {"step": step}).estimate for step in ("advice", "explanation", "overall")]
    assert gains == [0, 2 / 4, 2 / 4]
    assert found.get("accuracy_gain") is None


def test_tasks_are_analysed_apart_and_one_that_cannot_be_scored_says_so(influence, patterns):
    tasks = [patterns("011 111", task="x"), patterns("100 111", task="y"), patterns("011 111", task="z", truth="")]
    found = influence(pd.concat(tasks))
    assert [found.get("accuracy_gain", {"task": task}).estimate for task in "xyz"] == [0.5, -0.5, None]
    assert "a truth" in found.get("accuracy_gain", {"task": "z"}).note


@pytest.mark.parametrize(
    ("readers", "metrics"),
    [
        (["111 101", "010 101"], ["dominance_orientation", "deference_orientation", "decisions_per_error_avoided"]),
        (["111 011", "011 010"], ["automation_bias", "rsr", "aor", "influence_index", "failure_detection"]),
        (["111 100", "111 101"], ["self_anchoring_bias", "rair", "team_effect"]),
        (["011 100 011"], ["team_effect", "nnd"]),
        (["111 100", "010 101", "111 101"], ["nnd"]),
        (["101 101"], ["error_rate_in_agreement", "appropriate_influence"]),
    ],
)
def test_an_undefined_metric_is_empty_and_gives_the_reason(influence, patterns, readers, metrics):
    found = influence(patterns(*readers))
    for result in map(found.get, metrics):
        assert (result.estimate, result.low, result.high) == (None, None, None)
        assert result.note == f"undefined: {METRICS[result.metric].undefined}"


def test_gains_that_cancel_are_exactly_zero(influence, patterns):
    rest = " 111" * 7
    found = influence(patterns("011 111 111" + rest, "011 011 111" + rest, "110 110 110" + rest))
    assert estimates(found, "accuracy_gain", "nnd", "decisions_per_error_avoided") == [0, None, None]


def test_it_counts_the_answers_lost_and_the_advice_ignored(influence, patterns):
    found = influence(patterns(*READERS))
    part = found.details.parts[0]
    assert "1 of 2 right answers were lost to wrong advice" in found.get("automation_bias").notes
    assert "ignored for 1 of 4 wrong answers" in found.get("self_anchoring_bias").notes
    assert [(c.case, c.advice, c.readers, c.at_risk, c.lost) for c in part.misleading] == [("C3", "no", 3, 2, 1)]
    assert [(r.initial, r.final) for r in part.readers] == [(0.6, 0.6), (0.4, 0.8), (0.4, 0.4)]
    assert part.slope == pytest.approx(-1)
