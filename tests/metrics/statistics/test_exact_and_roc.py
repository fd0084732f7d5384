from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from metrics.statistics import exact, roc


@given(st.lists(st.sampled_from([0.001, 0.01, 0.02, 0.03, 0.05, 0.2, 0.5, 1.0]), min_size=1, max_size=6))
def test_hommel_is_closed_testing_with_simes(p_values):
    def simes(subset):
        return min(len(subset) * p / rank for rank, p in enumerate(sorted(p_values[i] for i in subset), 1))

    places = range(len(p_values))
    subsets = [subset for size in places for subset in combinations(places, size + 1)]
    expected = [max(simes(subset) for subset in subsets if i in subset) for i in places]
    assert exact.hommel(np.array(p_values)) == pytest.approx(expected)


@pytest.mark.parametrize(("gained", "lost"), [(12, 3), (3, 12), (5, 5), (7, 0), (0, 4)])
def test_discordant_pairs_follow_the_binomial(gained, lost):
    test = stats.binomtest(gained, gained + lost)
    with np.errstate(divide="ignore"):
        shares = np.array([test.statistic, *test.proportion_ci()])
        assert np.array(exact.discordant_ratio(gained, lost)) == pytest.approx(shares / (1 - shares))
    assert exact.mcnemar(gained, lost) == pytest.approx(test.pvalue)
    assert exact.binomial_tail(gained, lost, 0.3) == pytest.approx(stats.binom.sf(gained - 1, gained + lost, 0.3 / 1.3))


@given(st.lists(st.tuples(st.integers(1, 4), st.booleans(), st.integers(0, 2)), min_size=1, max_size=25))
def test_an_area_is_the_share_of_pairs_in_the_right_order_and_lies_under_its_curve(rows):
    score, positive, group = map(np.array, zip(*rows, strict=True))
    for each, area in enumerate(roc.areas(score, positive, group)):
        own = group == each
        signs = np.sign(np.subtract.outer(score[own & positive], score[own & ~positive]))
        if signs.size:
            false, true = roc.curve(score[own], positive[own])
            assert area == pytest.approx((signs.mean() + 1) / 2) == np.trapezoid(true, false)
        else:
            assert np.isnan(area)
