"""Contrasts in weight of advice over readers and cases, beside the paper's model."""

import numpy as np
import pytest
from scipy import stats

from harness.simulated.worlds import Estimates
from metrics import analyze
from metrics.verdicts import agreed_side, side


def draw(world, seed=0):
    table = world.study(np.random.default_rng(seed))
    return table.assign(weight=(table.final - table.initial) / (table.advice - table.initial))


def contrast(table, name="new-control"):
    found = analyze(table, "advice").findings["advice"]
    return found.get(f"woa_difference:{name}"), found.get(f"woa_difference_robust:{name}")


def all_upwards(table):
    return table.assign(advice=table.initial + 20, final=table.initial + 20 * table.weight)


def test_within_readers_it_is_the_paired_t_test_of_their_means():
    table = all_upwards(draw(Estimates(12, 10, reader_by_arm=0.3))).drop(columns="case")
    means = table.groupby(["reader", "arm"]).weight.mean().unstack()
    model, robust = contrast(table)
    assert (robust.low, robust.high) == pytest.approx(stats.ttest_rel(means.new, means.control).confidence_interval())
    assert robust.estimate == model.estimate
    assert side(robust) is None, "without cases it is for these cases only"


def test_between_readers_it_is_welchs_test_of_their_means():
    table = all_upwards(draw(Estimates(30, 10, new_readers=8, reader_spreads=(0.05, 0.2)))).drop(columns="case")
    means = table.groupby(["arm", "reader"]).weight.mean()
    welch = stats.ttest_ind(means["new"], means["control"], equal_var=False)
    assert contrast(table)[1].p_value == pytest.approx(welch.pvalue)


@pytest.mark.parametrize(
    ("world", "name"),
    [
        (Estimates(40, 12, 20, own_cases=True, reader_spreads=(0.02, 0.02), case_spread=0.25), "new-control"),
        (Estimates(40, 12, 20, case_spread=0.25, direction_by_case=True), "down-up"),
    ],
    ids=["arms on different cases", "direction by case"],
)
def test_cases_that_differ_mislead_the_model_and_not_the_conclusion(world, name):
    found = [contrast(draw(world, seed), name) for seed in range(8)]
    assert sum(abs(side(model)) for model, _ in found) >= 4
    assert sum(abs(agreed_side(*both)) for both in found) <= 1


def test_a_real_difference_is_still_shown():
    assert agreed_side(*contrast(draw(Estimates(60, 8, 30, effect=0.2)))) == 1


def test_an_arm_of_four_readers_gives_no_conclusion_and_says_why():
    _, robust = contrast(draw(Estimates(20, 8, 4, effect=0.5)))
    assert (side(robust), "fewer than five readers" in robust.notes) == (None, True)


def test_a_row_without_an_arm_is_no_third_arm():
    table = draw(Estimates(12, 10))
    table.loc[0, "arm"] = ""
    results = analyze(table, "advice").findings["advice"].results
    assert {result.contrast.name for result in results if result.contrast} == {"new vs control", "down vs up"}
