import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from harness.simulated.tables import polyps
from metrics import analyze
from metrics.hybrid.frames import clip_steadiness
from metrics.hybrid.odds import passes_ordered_test
from metrics.simulation import simulate


def hybrid(frame, **options):
    found = analyze(frame, "hybrid", **{"positive": "yes"} | options)
    assert not found.failures
    return found.findings["hybrid"]


def with_effects(effectiveness, safety, readers=16, cases=300):
    """The paper's own model, with an effect for right advice and another for wrong."""
    rng = np.random.default_rng(2)
    reader, case = np.divmod(np.arange(readers * cases), cases)
    truth, advice_right = (rng.random((2, cases)) < [[0.5], [0.7]])[:, case]
    ease = rng.normal(0.6, 0.4, readers)[reader] + rng.standard_normal(cases)[case]
    aided = ease + np.log(np.where(advice_right, effectiveness, safety))
    initial, final = rng.random((2, len(ease))) < expit([ease, aided])
    right = {"truth": True, "initial": initial, "advice": advice_right, "final": final}
    answers = {name: np.where(truth == is_right, "yes", "no") for name, is_right in right.items()}
    return pd.DataFrame({"reader": reader, "case": case} | answers)


def one_reader(*rows, **columns):
    frame = pd.DataFrame([row.split() for row in rows], columns=["truth", "initial", "advice", "final"])
    return frame.assign(reader="R", case=frame.index, **columns)


def test_it_recovers_known_effectiveness_and_safety():
    found = hybrid(with_effects(3.5, 0.5))
    for metric, true in (("effectiveness_or", 3.5), ("safety_or", 0.5)):
        for result in (found.get(metric), found.get(f"{metric}_robust")):
            assert result.low < true < result.high
            assert result.high / result.low < 1.6
            assert passes_ordered_test(result)
        assert found.get(metric).low < found.get(f"{metric}_lower_bound").estimate < found.get(metric).estimate


def test_the_sequence_stops_at_the_first_test_that_fails():
    found = hybrid(with_effects(1.5, 0.3), safety_margin=0.1)
    assert passes_ordered_test(found.get("influence_or"))
    assert not passes_ordered_test(found.get("accuracy_or"))
    for metric in ("effectiveness_or", "safety_or"):
        assert found.get(metric).p_value < 0.001
        assert "not tested: the sequence stopped at accuracy_or" in found.get(metric).notes
        assert not passes_ordered_test(found.get(metric))


def test_margins_move_only_their_own_tests():
    frame = with_effects(3.5, 0.5, cases=100)
    plain, strict = hybrid(frame), hybrid(frame, safety_margin=0.8)
    assert plain.get("safety_or").p_value < 0.05 < 0.9 < strict.get("safety_or").p_value
    assert plain.get("accuracy_or") == strict.get("accuracy_or")
    lenient = hybrid(frame, primary="accuracy_or", margin=0.8)
    assert lenient.get("accuracy_or").p_value < plain.get("accuracy_or").p_value
    assert lenient.get("safety_or") == plain.get("safety_or")


def test_readers_who_differ_widen_the_reader_and_case_interval_but_not_the_models():
    frame = with_effects(6, 0.5)
    frame["final"] = frame.final.where(frame.reader % 2 == 0, with_effects(0.7, 0.5).final)
    model, robust = (hybrid(frame).get(f"effectiveness_or{part}") for part in ("", "_robust"))
    assert robust.estimate == model.estimate
    assert np.log(robust.high / robust.low) > 3 * np.log(model.high / model.low)


def test_abstentions_count_for_safety_and_accuracy_but_not_influence_and_empty_advice_for_nothing():
    frame = simulate(8, 60)
    frame.loc[frame.case <= "C10", "advice"] = "uncertain"
    frame.loc[frame.case <= "C10", "final"] = frame.initial
    frame.loc[frame.case > "C55", "advice"] = ""
    found, wrong = hybrid(frame), (frame.advice != frame.truth) & frame.advice.isin(["yes", "no"])
    assert [found.get(metric).n for metric in ("influence_or", "accuracy_or")] == [8 * 45, 8 * 55]
    assert [found.get(metric).n for metric in ("safety_or", "safety_or_wrong_advice")] == [
        wrong.sum() + 80,
        wrong.sum(),
    ]
    assert found.get("safety_or_wrong_advice").estimate < found.get("safety_or").estimate
    drop = (frame.initial == frame.truth)[wrong].mean() - (frame.final == frame.truth)[wrong].mean()
    assert found.get("accuracy_drop_wrong_advice").estimate == pytest.approx(drop)
    right = (frame.advice == frame.truth).sum()
    assert found.get("pooled_accuracy_advice").estimate == pytest.approx(right / (8 * 45))
    assert found.get("pooled_accuracy_advice_strict").estimate == pytest.approx(right / (8 * 55))


def test_perceived_advice_is_used_only_when_asked():
    frame = simulate(8, 40)
    frame["perceived_advice"] = frame.advice.mask(frame.index % 4 == 0, "uncertain")
    assert hybrid(frame).get("influence_or").n == 320
    assert hybrid(frame, use_perceived_advice=True).get("influence_or").n == 240
    failed = analyze(frame.drop(columns="perceived_advice"), positive="yes", use_perceived_advice=True, resamples=100)
    assert "no perceived_advice" in failed.failures["hybrid"]
    assert "mrmc" in failed.findings


def test_separation_gives_an_exact_lower_limit_and_no_verdict_over_readers():
    frame = simulate(8, 40)
    found = hybrid(frame.assign(final=frame.advice))
    result = found.get("influence_or")
    assert (result.estimate, result.high) == (None, None)
    assert result.low > 10
    assert "separated" in result.notes
    assert not passes_ordered_test(found.get("influence_or_robust"))
    assert found.get("reader_influence_or", {"reader": "R1"}).estimate == np.inf
    assert found.get("accuracy_or").estimate > 1


def test_no_change_and_no_wrong_advice_are_undefined():
    frame = simulate(8, 40)
    assert hybrid(frame.assign(final=frame.initial)).get("influence_or").notes == "undefined: no outcome changed"
    assert "undefined: the advice was always right" in hybrid(frame.assign(advice=frame.truth)).get("safety_or").notes


def test_one_class_has_odds_ratios_but_no_area():
    frame = simulate(8, 60)
    found = hybrid(frame[frame.truth == "yes"])
    assert found.get("influence_or").estimate > 1
    assert found.get("pooled_auc_final").notes == "undefined: the cases are of one class"


def test_a_readers_ratio_is_their_discordant_pairs():
    found = hybrid(one_reader(*["yes no yes yes"] * 9, *["no no yes yes"] * 3, "no no no no"))
    for result in (found.get("accuracy_or"), found.get("reader_accuracy_or", {"reader": "R"})):
        assert result.estimate == 3
    assert result.p_value == pytest.approx(2 * (1 + 12 + 66 + 220) / 2**12)


def test_the_score_runs_from_sure_no_through_uncertain_to_sure_yes():
    rows = "yes no yes yes", "yes uncertain yes yes", "no no no no", "no yes no uncertain"
    frame = one_reader(*rows, initial_confidence=[4, None, 1, 2], final_confidence=[1, 4, 3, None])
    found = hybrid(frame, confidence_levels=4)
    assert found.details[0][1].details.reads.score.tolist() == [[1, 5, 4, 7], [6, 9, 2, 5]]
    assert (found.get("score_shift_positive").estimate, found.get("score_shift_negative").estimate) == (4.5, -2)
    assert (found.get("pooled_auc_initial").estimate, found.get("pooled_auc_final").estimate) == (0.25, 1)


def test_times_are_left_out_only_over_a_stated_limit_and_counted():
    frame = one_reader(*["yes no yes yes"] * 3, "yes no yes no", initial_seconds=[10, 20, 151, 150])
    assert hybrid(frame).get("seconds_initial").estimate == 85
    found = hybrid(frame, time_limit=150)
    assert (found.get("seconds_initial").estimate, found.get("seconds_initial_over_limit").estimate) == (20, 1)
    assert found.get("seconds_initial", {"agreement": "agreed"}).estimate == 15
    assert hybrid(frame, time_limit=100).get("seconds_initial").estimate == 15


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ("|analysing|a|a|uncertain|a|a|a|b|", (3 / 8, 1 / 7)),
        ("b|b|a|uncertain|a|uncertain|a", (1 / 7, 2 / 7)),
        ("uncertain|analysing", (0, 1)),
        ("", (np.nan, np.nan)),
    ],
)
def test_persistence_is_the_longest_run_of_the_majority_diagnosis(frames, expected):
    assert clip_steadiness(frames.split("|"), {"a", "b"}) == pytest.approx(expected, nan_ok=True)


def test_a_stratum_has_the_results_of_its_own_rows_by_expertise_and_by_truth():
    frame = polyps(10, 80)
    found = hybrid(frame, positive="adenoma")
    alone = hybrid(frame[(frame.expertise == "expert") & (frame.truth == "adenoma")], positive="adenoma")
    for metric in ("influence_or", "accuracy_or_robust", "score_shift_positive", "seconds_final", "persistence"):
        own = found.get(metric, {"expertise": "expert", "truth": "adenoma"})
        assert (own.estimate, own.low) == pytest.approx((alone.get(metric).estimate, alone.get(metric).low))
    low, high = (found.get("persistence", {"advice_confidence": level}).estimate for level in "14")
    assert low < high
