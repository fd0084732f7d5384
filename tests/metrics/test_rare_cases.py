"""A sample that shows few of the AI's errors says little about them."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from harness.simulated import designs
from harness.simulated.worlds import Answers, Ratings
from metrics import analyze
from metrics.statistics.resampling import limits, unseen
from metrics.statistics.resampling.spread import effective_df
from metrics.statistics.resampling.times import ReaderTimes, time_limits

# The AI happens to make no error, as one that is 95% right does in an eighth of such samples.
LUCKY = Answers(20, 20, 20, accuracy=0.95, advice_accuracy=1, follow_right=0.7).alike()


def draw(world, seed=0):
    return world.study(np.random.default_rng(seed))


def judged(table, endpoint, **options):
    found = analyze(table, stated=True, primary=endpoint, **{"positive": "yes", "resamples": 100} | options)
    assert not found.failures
    [judgement] = found.judgements
    return judgement


@pytest.mark.parametrize("endpoint", ["accuracy_gain", "decision_impact", "accuracy_difference", "accuracy_or"])
def test_forty_cases_without_an_ai_error_do_not_show_a_gain_near_the_ceiling_but_two_hundred_do(endpoint):
    assert judged(draw(LUCKY), endpoint).verdict == "not_shown"
    assert judged(draw(replace(LUCKY, positives=100, negatives=100)), endpoint).verdict == "superior"


def test_ten_positive_cases_do_not_show_non_inferiority_though_the_textbook_interval_does():
    found = judged(draw(replace(LUCKY, readers=10, positives=10)), "sensitivity_difference", margin=0.05)
    assert found.result.low > -0.05
    assert (found.evidence.estimate, found.verdict) == (found.result.estimate, "not_shown")


def test_nor_do_they_show_it_between_arms():
    table = designs.arms(40)(draw(replace(LUCKY, readers=80, positives=10)), np.random.default_rng(0))
    found = judged(table, "sensitivity_final_difference", margin=0.05, primary_group="arm=new vs control")
    assert found.result.estimate > 0
    assert found.verdict == "not_shown"


def test_nor_of_the_area():
    table = draw(Ratings(10, 10, 60, area=0.97, advice_accuracy=1, pull=1.5))
    found = judged(table, "auc_difference", margin=0.05)
    assert (found.result.low > 0, found.verdict) == (True, "not_shown")


@pytest.mark.parametrize("endpoint", ["accuracy_gain", "accuracy_difference"])
def test_eight_readers_who_ignore_a_poor_ai_do_not_show_that_others_would(endpoint):
    deaf = Answers(8, 100, 100, accuracy=0.85, advice_accuracy=0.6, follow_right=0.03, follow_wrong=0.03)
    assert judged(draw(deaf), endpoint, margin=0.05).verdict == "not_shown"
    assert judged(draw(replace(deaf, readers=40)), endpoint, margin=0.05).verdict == "non_inferior"


def test_a_small_arm_that_happens_to_lack_slow_readers_is_not_called_faster():
    table = designs.arms(5)(draw(Answers(25, 10, 10)), np.random.default_rng(0))
    paces = np.concatenate([[21, 23, 24, 25, 27], stats.lognorm(0.5, scale=29).ppf(np.linspace(0.03, 0.97, 20))])
    assert stats.ttest_ind(paces[:5], paces[5:], equal_var=False).pvalue < 0.05
    table["final_seconds"] = paces[table.reader]
    assert judged(table, "seconds_difference", primary_group="arm=new vs control").verdict == "not_shown"


def test_an_arm_of_six_good_readers_does_not_show_that_none_would_guess():
    table = designs.arms(6)(draw(Answers(22, 50, 50, accuracy=0.9, skill_spread=0)), np.random.default_rng(0))
    table["final"] = table.final.mask((table.arm == "new") & (table.case % 6 != table.reader), table.truth)
    found = judged(table, "accuracy_final_difference", primary_group="arm=new vs control")
    new = (table.final == table.truth)[table.arm == "new"].mean()
    assert found.result.estimate > 0.05
    assert found.result.low == pytest.approx(found.result.estimate - (1 - 0.05 ** (1 / 6)) * (new - 0.5))
    assert found.verdict == "not_shown"


def test_the_p_value_of_a_difference_in_time_inverts_its_interval():
    one, other = ReaderTimes(20, 0.5, 9), ReaderTimes(30, 0.2, 14)
    ends = time_limits(-10, one, other, 2, 39)
    assert ends.high + 10 > -10 - ends.low
    assert time_limits(-10 - ends.high, one, other, 2, 39).p_value == pytest.approx(0.05)


def test_a_patient_with_a_quarter_of_the_cases_leaves_few_degrees_of_freedom():
    assert effective_df(np.array([4] * 25)) == 24
    assert effective_df(np.array([4] * 25 + [0] * 75)) == 24
    assert effective_df(np.array([25] + [3] * 25)) == pytest.approx(1.84, abs=0.01)
    table = draw(Answers(20, 50, 50, advice_accuracy=0.85, readiness_spread=0))
    equal, unequal = (
        judged(table.assign(patient=patient), "accuracy_gain").result
        for patient in (table.case // 4, np.where(table.case < 25, 0, table.case // 3))
    )
    assert unequal.high - unequal.low > 1.3 * (equal.high - equal.low)


@pytest.mark.parametrize("endpoint", ["accuracy_gain", "decision_impact"])
def test_no_seed_moves_a_verdict_on_the_gain(endpoint):
    table = draw(Answers(10, 15, 15))
    assert judged(table, endpoint, seed=1).result == judged(table, endpoint, seed=2).result


def test_the_robust_interval_is_never_narrower_than_the_textbook_one():
    for seed in range(5):
        found = analyze(draw(Answers(6, 15, 25), seed), "mrmc", positive="yes").findings["mrmc"]
        for name in ("sensitivity_difference", "specificity_difference", "accuracy_difference"):
            plain, robust = found.get(name), found.get(f"{name}_robust")
            assert robust.low <= plain.low + 1e-12 < plain.high <= robust.high + 2e-12


def test_without_skew_the_interval_is_students():
    assert limits.skew_corrected_limits(0.3, 0.01, 7, 0) == pytest.approx(limits.student_limits(0.3, 0.01, 7))


@pytest.mark.parametrize("count", [2, 5, 20])
def test_for_a_count_of_rare_events_the_longer_side_is_close_to_the_mid_p_limit(count):
    # A Poisson count is its own variance and its own third cumulant.
    high = limits.skew_corrected_limits(count, count, np.inf, 1).high
    assert stats.poisson.cdf(count, high) - stats.poisson.pmf(count, high) / 2 == pytest.approx(0.025, abs=0.002)


@pytest.mark.parametrize(("skew", "noise"), [(-0.05, 0), (0.05, 0.001)])
def test_the_p_values_are_five_percent_at_either_limit(skew, noise):
    for end in limits.skew_corrected_limits(0.1, 0.002, 9, skew)[:2]:
        assert limits.skew_corrected_limits(0.1, 0.002, 9, skew, null=end).p_value == pytest.approx(0.05)
    kinds = [unseen.Unseen(40, 0.8, 0.1), unseen.Unseen(8, -0.1, 0.2)]
    for end in unseen.unseen_limits(0.1, kinds, noise=noise)[:2]:
        assert unseen.unseen_limits(0.1, kinds, end, noise).p_value == pytest.approx(0.05)


def test_the_share_that_a_sample_can_miss_follows_the_rule_of_three():
    assert unseen.missed_share(300) == pytest.approx(3 / 300, rel=0.01)
