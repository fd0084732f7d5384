"""Groups that the analysis makes by itself: readers by skill, and cases by their place in the order."""

import numpy as np
import pytest

from harness.simulated import designs
from harness.simulated.worlds import Answers
from metrics.influence.strata import split_into_halves
from metrics.simulation import simulate


@pytest.fixture(scope="module")
def table():
    table = simulate(12, 30).drop(columns="position")
    return table.assign(site=np.where(table.reader <= "R06", "north", "south"), kind=table.case.str[-1] < "5")


def gains(found, **more):
    results = [found.get("accuracy_gain", {"skill": level, **more}) for level in ("low", "high")]
    return [number for result in results for number in (result.estimate, result.low, result.high)]


@pytest.mark.parametrize("options", [{"by": ["site"]}, {"by": ["kind"]}, {"seed": 7}, {"positive": "yes"}], ids=str)
def test_no_option_draws_the_skill_halves_anew(influence, table, options):
    plain = gains(influence(table, stated_by=["skill"]))
    assert gains(influence(table, stated_by=["skill"], **options)) == pytest.approx(plain)


def test_nor_does_a_missing_confidence(influence, table):
    blanked = table.assign(initial_confidence=table.initial_confidence.mask(table.index == 5))
    assert gains(influence(blanked, by=["skill"])) == pytest.approx(gains(influence(table, by=["skill"])))


def test_renaming_a_level_moves_no_others_gain(influence, table):
    renamed = table.assign(site=table.site.replace("north", "west"))
    before, after = (influence(each, by=["skill", "site"]) for each in (table, renamed))
    assert gains(after, site="south") == pytest.approx(gains(before, site="south"))


def test_the_halves_are_of_one_size_alike_in_gain_and_the_same_for_every_reader():
    table = simulate(40, 40)
    reader, case = np.divmod(np.arange(len(table)), 40)
    initial, final = ((table[read] == table.truth).to_numpy() for read in ("initial", "final"))
    half = split_into_halves(reader, case, initial, final)
    assert (half.reshape(40, 40) == half[:40]).all()
    assert half.mean() == 0.5
    gain = final.astype(int) - initial
    assert gain[half == 0].mean() == pytest.approx(gain[half == 1].mean(), abs=0.02)


@pytest.fixture(scope="module")
def weakest_stop():
    rng = np.random.default_rng(0)
    return designs.weakest_third_stop(Answers(60, 30, 30, skill_spread=1).study(rng), rng)


def test_no_one_seems_to_learn_because_the_weakest_stopped(influence, weakest_stop):
    right = weakest_stop.initial == weakest_stop.truth
    assert right[weakest_stop.position > 50].mean() > right[weakest_stop.position <= 10].mean() + 0.08
    path = influence(weakest_stop).details.parts[0].trajectory
    assert not any(each.significant for each in path.trend if each.metric.startswith("accuracy"))
    assert all("without 20 of the readers" in each.result.notes for each in path.trend)
    assert {stretch.results["accuracy_initial"].n for stretch in path.stretches} == {40 * 10}


def test_the_last_stretch_is_the_latest_that_five_readers_reached(influence):
    table = simulate(10, 24)
    path = influence(table[(table.reader <= "R02") | (table.position <= 16)]).details.parts[0].trajectory
    assert (path.stretches[-1].last, path.windows[-1].last) == (16, 24)
    assert all(each.result.p_value is not None for each in path.trend)
