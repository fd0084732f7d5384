"""The fast engine against slow, obvious computations, and the rules for choosing an interval."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from harness.simulated.influence import Design
from metrics.influence.catalogue import PROFILE_METRICS
from metrics.influence.estimates import Method
from metrics.influence.tallies import READER_COLUMNS, reader_terms
from metrics.simulation import simulate
from metrics.statistics.intervals import ratio_of_sums
from metrics.statistics.resampling import bootstrap, limits
from metrics.statistics.resampling.rows import Rows, Statistic
from metrics.statistics.resampling.sample import Sample
from metrics.statistics.resampling.spread import jackknife_spread

STATISTIC = Statistic(Method(PROFILE_METRICS).evaluate, READER_COLUMNS, reader_terms)


def mean(sums):
    return sums[0] / sums[1]


def figures_computed_slowly(rows, readers, weights):
    """The figures of some readers, who may repeat, with a weight for each row."""
    sums_by_reader = []
    for reader in readers:
        own = rows.reader == reader
        sums_by_reader.append(weights[own] @ rows.values[own])
    sums = np.array(sums_by_reader).T
    return STATISTIC(np.concatenate([sums, reader_terms(sums[:READER_COLUMNS])]).sum(axis=1))


@pytest.mark.parametrize(("readers", "cases", "missing"), [(9, 30, 0.2), (140, 200, 0.93)], ids=["dense", "sparse"])
def test_a_resample_equals_the_table_with_readers_and_cases_repeated(readers, cases, missing):
    rng = np.random.default_rng(0)
    rows = Design("lumpy", readers, cases, missing).study(rng)
    reader_weights = bootstrap.draw_weights(rng, [np.arange(readers)], 3)
    case_weights = bootstrap.draw_weights(rng, [np.arange(cases)], 3)
    matrices = bootstrap.SampleMatrices(Sample(rows, STATISTIC), 1000)
    fast = STATISTIC(matrices.weighted_totals(reader_weights, case_weights))
    for resample in range(3):
        drawn = np.repeat(np.arange(readers), reader_weights[:, resample].astype(int))
        row_weights = case_weights[rows.case, resample].astype(float)
        assert len(drawn) == readers
        assert fast[:, resample] == pytest.approx(figures_computed_slowly(rows, drawn, row_weights), abs=1e-4)


def test_the_jackknives_equal_leaving_each_unit_out_also_where_cases_share_a_patient():
    rows = Design("smooth", 8, 40, 0.2).study(np.random.default_rng(1))
    rows = Rows(rows.values, rows.reader, rows.case // 2)
    found = jackknife_spread(Sample(rows, STATISTIC))
    for fast, unit in (
        (found.readers, rows.reader),
        (found.cases, rows.case),
        (found.cells, rows.reader * 99 + rows.case),
    ):
        without = np.array([figures_computed_slowly(rows, range(8), (unit != each) * 1.0) for each in np.unique(unit)])
        assert fast == pytest.approx((len(without) - 1) * without.var(axis=0), abs=1e-12)


def test_the_variance_of_a_mean_is_that_of_two_way_clustering():
    rng = np.random.default_rng(2)
    grid = rng.normal(size=(12, 1)) + rng.normal(size=15) + rng.normal(size=(12, 15))
    reader, case = np.indices(grid.shape).reshape(2, -1)
    found, parts = ratio_of_sums("mean", grid.ravel(), np.ones(180), reader, case)
    df = parts.df[0]
    readers, cases, cells = (stats.sem(each) ** 2 for each in (grid.mean(axis=1), grid.mean(axis=0), grid.ravel()))
    variance = readers + cases - cells
    assert df == pytest.approx(variance**2 / (readers**2 / 11 + cases**2 / 14))
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, df, grid.mean(), np.sqrt(variance)))


def test_a_difference_is_paired_as_far_as_groups_share_readers():
    rng = np.random.default_rng(3)
    a, b = rng.normal(size=(2, 10)) * [[1], [3]] + 5 * rng.normal(size=10)
    statistic = Statistic(lambda sums: mean(sums)[None])

    def p_value(offset):
        one, other = (
            Sample(Rows(np.column_stack([x, np.ones(10)]), np.arange(10) + at, np.zeros(10, int)), statistic)
            for x, at in ((a, 0), (b, offset))
        )
        apart = jackknife_spread(one, other)
        return limits.student_limits(a.mean() - b.mean(), apart.variance[0], apart.df[0]).p_value

    assert p_value(0) == pytest.approx(stats.ttest_rel(a, b).pvalue)
    assert p_value(10) == pytest.approx(stats.ttest_ind(a, b, equal_var=False).pvalue)


def test_uncalibrated_bca_equals_scipys():
    data = np.random.default_rng(4).exponential(size=40)
    theirs = stats.bootstrap((data,), np.mean, rng=0)
    moves = data - data.mean()
    acceleration = (moves**3).sum() / (6 * (moves**2).sum() ** 1.5)
    ours = limits.bca_limits(data.mean(), theirs.bootstrap_distribution, acceleration, None, 0)
    # The two interpolate between neighbouring resamples differently.
    assert ours[:2] == pytest.approx(tuple(theirs.confidence_interval), abs=0.02 * theirs.standard_error)


def test_the_score_interval_of_independent_decisions_is_wilsons():
    wilson = stats.binomtest(7, 20).proportion_ci(method="wilson")
    assert limits.wilson_limits(0.35, 0.35 * 0.65 / 20, np.inf, 20)[:2] == pytest.approx(tuple(wilson))


def test_a_p_value_is_five_percent_at_either_limit():
    resampled = np.random.default_rng(5).gamma(4, size=5000).round(1)
    for end in limits.bca_limits(4, resampled, 0.05, 2.5, 9)[:2]:
        assert limits.bca_limits(4, resampled, 0.05, 2.5, 9, null=end).p_value == pytest.approx(0.05)


def test_three_changes_all_for_the_better_leave_the_direction_open(influence, patterns):
    readers = ["011 111 111 101", "111 011 111 101", "111 111 011 101", *["111 111 111 101"] * 3]
    found = influence(patterns(*readers))
    result = found.get("dominance_orientation")
    exact = stats.binomtest(3, 3).proportion_ci()
    assert result.estimate == result.high == 1
    assert result.low == pytest.approx(2 * exact.low - 1)
    assert result.method == "exact"
    assert found.get("automation_bias").method == "exact"
    assert found.get("automation_bias").high > 1


def test_no_changes_do_not_prove_that_there_is_no_gain(influence, patterns):
    found = influence(patterns(*["111 010 101 000 111 111"] * 5, "010 010 101 000 111 111"))
    most = stats.binomtest(0, 6).proportion_ci().high
    assert (found.get("accuracy_gain").low, found.get("accuracy_gain").high) == pytest.approx((-most, most))
    assert found.get("decision_impact").low < 1 < found.get("decision_impact").high


def test_the_method_names_what_was_resampled(influence):
    table = simulate(12, 40)
    both, readers, decisions = (
        influence(table, resample=kind, resamples=2000).get("accuracy_final")
        for kind in ("both", "readers", "decisions")
    )
    assert [both.method, readers.method] == ["calibrated BCa over readers and cases", "calibrated BCa over readers"]
    assert decisions.method == "BCa over decisions"
    assert "too narrow" in decisions.notes
    assert both.high - both.low > 1.5 * (decisions.high - decisions.low)
    assert influence(table.drop(columns="case")).get("accuracy_final").method == "calibrated BCa over readers"
    few = influence(simulate(4, 40)).get("accuracy_final")
    assert few.method == "calibrated BCa over cases"
    assert "these readers only" in few.notes


def test_copies_of_a_case_within_a_patient_do_not_narrow_the_interval(influence):
    table = simulate(10, 20).drop(columns="position")
    copies = pd.concat(table.assign(patient=table.case, case=table.case + view) for view in "abcd")
    once, often, naive = (influence(t).get("accuracy_advice") for t in (table, copies, copies.drop(columns="patient")))
    assert (often.low, often.high) == pytest.approx((once.low, once.high))
    assert naive.high - naive.low < 0.6 * (once.high - once.low)


def test_derived_metrics_take_inverted_limits(influence):
    found = influence(simulate(30, 80))
    gain, per_error, nnd = map(found.get, ("accuracy_gain", "decisions_per_error_avoided", "nnd"))
    assert (per_error.low, per_error.high) == (1 / gain.high, 1 / gain.low)
    assert nnd.low <= nnd.estimate <= nnd.high
    unsure = influence(simulate(6, 10, seed=1))
    assert unsure.get("team_effect").low < 0 < unsure.get("team_effect").estimate
    assert unsure.get("nnd").high is None
    assert "no upper limit" in unsure.get("nnd").notes


def test_the_seed_alone_moves_an_interval(influence):
    table = simulate(10, 30)
    first, again, other = (influence(table, seed=seed).get("accuracy_final") for seed in (1, 1, 2))
    assert first == again
    assert first.estimate == other.estimate
    assert first.low != other.low


def test_resampling_readers_alone_comes_close_to_the_t_interval_of_their_accuracies(influence):
    table = simulate(60, 30)
    accuracies = (table.final == table.truth).groupby(table.reader).mean()
    found = influence(table.drop(columns="case"), resamples=4000).get("accuracy_final")
    expected = stats.ttest_1samp(accuracies, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=0.25 * stats.sem(accuracies))
