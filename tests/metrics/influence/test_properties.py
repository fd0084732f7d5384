import math
import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from metrics.influence.catalogue import METRICS
from metrics.results import group_name
from metrics.simulation import Population, simulate

rates = st.sampled_from([0, 0.1, 0.5, 0.8, 1])
# The tables are small already, and shrinking one takes minutes.
quick = settings(
    max_examples=int(os.environ.get("EXAMPLES", 45)),
    deadline=None,
    derandomize=True,
    database=None,
    phases=[Phase.generate],
)


@st.composite
def studies(draw):
    """Small tables, often degenerate, with options that suit them."""
    people = Population(
        draw(rates), draw(rates), draw(rates), draw(rates), second_thoughts=draw(st.sampled_from([0, 0.3]))
    )
    readers, cases = draw(st.sampled_from([1, 2, 5, 11, 14])), draw(st.sampled_from([1, 2, 3, 8]))
    tolerance, rng = draw(st.sampled_from([None, None, 3])), np.random.default_rng(draw(st.integers(0, 999)))
    labels = draw(st.sampled_from([("no", "yes"), ("no", "yes", "maybe")]))
    table = simulate(
        readers, cases, people, seed=rng, labels=labels, tolerance=tolerance, explained=draw(st.booleans())
    )
    table["role"] = pd.factorize(table.reader)[0] % 2
    table["side"] = pd.factorize(table.case)[0] % 2
    # Eighths add up exactly. A sum of tenths depends on their order, which can tip a mean over a rounding step.
    table["final_seconds"] = table["initial_seconds"] = rng.integers(1, 4, len(table)) / 8
    if draw(st.booleans()):
        table["support"] = np.where(table.role == table.side, "AI", "XAI")
    if draw(st.booleans()):
        table["patient"] = "P" + (pd.factorize(table.case)[0] // 2).astype(str)
    later = np.arange(len(table)) > 0
    for column in draw(st.sets(st.sampled_from(["initial", "advice", "final", "final_confidence", "position"]))):
        table[column] = table[column].mask(later & (rng.random(len(table)) < 0.3))
    table = table[~later | (rng.random(len(table)) >= draw(st.sampled_from([0, 0.5])))]
    options = {
        "by": draw(st.sampled_from([[], ["role"], ["side"], ["skill"], ["confidence_level", "side"]])),
        "resample": draw(st.sampled_from(["both", "both", "readers", "decisions"])),
        "tolerance": tolerance,
        "positive": None if tolerance else table.truth.iloc[0],
        "resamples": 100,
    }
    return table.drop(columns=draw(st.sampled_from([[], [], ["case"]]))), options


def figures(found):
    return {
        (group_name(r.group), r.metric, end): getattr(r, end)
        for r in found.results
        for end in ("estimate", "low", "high", "p_value")
    }


def renamed(column, rng):
    names = column.unique()
    return column.map(dict(zip(names, (f"x{number}" for number in rng.permutation(len(names))), strict=True)))


def shuffled(table, seed=0):
    rng = np.random.default_rng(seed)
    names = {name: renamed(table[name], rng) for name in ("reader", "case", "patient") if name in table}
    return table.assign(**names).sample(frac=1, random_state=seed)


@quick
@given(studies())
@pytest.mark.filterwarnings("error")
def test_any_table_gives_sound_results_whatever_its_row_order_and_names(influence, study):
    table, options = study
    found = influence(table, **options)
    check_in_range_or_explained(found.results)
    check_p_values_agree_with_intervals(found.results)
    assert figures(influence(shuffled(table), **options)) == pytest.approx(figures(found), abs=1e-7)


def check_in_range_or_explained(found):
    assert len({(group_name(r.group), r.metric) for r in found}) == len(found)
    for r in found:
        if r.estimate is None:
            assert (r.low, r.high, r.p_value, bool(r.note)) == (None, None, None, True), r
            continue
        assert all(math.isfinite(value) for value in (r.estimate, r.low, r.high) if value is not None), r
        low, high = METRICS[r.metric].bounds if r.metric in METRICS else (-math.inf, math.inf)
        ordered = [value for value in (low, r.low, r.estimate, r.high, high) if value is not None]
        assert np.all(np.diff(ordered) > -1e-12), r
        assert r.low is None or r.low != r.high or r.metric == "nnd", r
        assert r.p_value is None or 0 <= r.p_value <= 1, r


def check_p_values_agree_with_intervals(found):
    for r in found:
        null = METRICS[r.metric].neutral if r.metric in METRICS else int(r.metric.endswith("_ratio"))
        if r.p_value is not None and abs(r.p_value - 0.05) > 1e-6:
            outside = (r.low is not None and r.low > null) or (r.high is not None and r.high < null)
            assert outside == (r.p_value < 0.05), r


def test_renaming_the_answers_changes_nothing(influence):
    one, other = (simulate(8, 20, labels=labels) for labels in (["a", "b", "c"], ["z", "y", "x"]))
    assert figures(influence(one, positive="a")) == figures(influence(other, positive="z"))


def test_names_change_nothing_in_a_symmetric_design(influence, patterns):
    # Every reader and every case looks alike until one is singled out.
    ring = ["011", "100", "111", "111", "010", "111", "111"]
    table = patterns(*(" ".join(np.roll(ring, shift)) for shift in range(7)))
    assert all(figures(influence(shuffled(table, seed))) == figures(influence(table)) for seed in range(3))


def test_names_change_nothing_where_two_groups_hold_the_same_decisions(influence, patterns):
    table = patterns(*["011 111 100", "111 011 010", "011 011 111", "101 111 000", "111 111 111"] * 2)
    table["role"] = np.repeat(["a", "b"], 15)
    plain = figures(influence(table, by=["role"]))
    assert all(figures(influence(shuffled(table, seed), by=["role"])) == plain for seed in range(3))
