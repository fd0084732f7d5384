"""Names, the order of rows, an exploratory grouping and one empty cell move no verdict's direction or family."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from metrics.endpoints import endpoint_of
from tests.metrics.designs import Arm, planned, study

quick = settings(max_examples=20, phases=[Phase.generate])
NAMES = ["control", "assisted", "xai", "baseline", "none", "10", "9", "a vs b", "z (unaided)", "Ärzte"]
FLOWS = ["unaided", "ai_first", "sequential", "separate"]
PLANS = {
    "accuracy_final_difference": "influence",
    "sensitivity_final_difference": "influence",
    "seconds_difference": "influence",
    "accuracy_gain": "influence",
    "accuracy_difference": "mrmc",
}


@st.composite
def studies(draw):
    """A table and its plan. The arms are `A`, `B` and perhaps `C`, and `A` decides twice."""
    first_flow = draw(st.sampled_from(["sequential", "separate"]))
    other_flows = draw(st.lists(st.sampled_from(FLOWS), min_size=1, max_size=2))
    arms = {}
    for name, flow in zip("ABC", [first_flow, *other_flows], strict=False):
        arms[name] = Arm(flow, gain=draw(st.sampled_from([-0.3, 0, 0.4])))
    table = study(arms, readers=6, cases=16, seed=draw(st.integers(0, 999)))
    primary = draw(st.sampled_from(list(PLANS)))
    pair = None
    if endpoint_of(primary).between_arms:
        pair = draw(st.sampled_from([None, ("A", "B"), ("B", "A")]))
    return table, primary, pair


def judged(table, primary, pair, names=None, **options):
    """Each verdict, family and estimate, under the arms' first names and with undirected pairs in one order."""
    names = names or {name: name for name in "ABC"}
    first_name = {new: old for old, new in names.items()}
    group = f"arm={names[pair[0]]} vs {names[pair[1]]}" if pair else None
    plan = {"positive": "yes", "margin": 0.1, "primary_group": group}
    found = {}
    for each in planned(table.replace({"arm": names}), primary, PLANS[primary], **plan, **options).judgements:
        result = each.result
        sides = ()
        if result.contrast:
            sides = first_name[result.contrast.first], first_name[result.contrast.second]
            if not result.contrast.directed and sides[0] > sides[1]:
                result = result.turned()
                sides = sides[::-1]
        found[(*sides, *result.stratum.items())] = each.verdict, each.family_size, result.estimate
    assert found
    return found


def same(found):
    return {key: (verdict, size, pytest.approx(estimate)) for key, (verdict, size, estimate) in found.items()}


@quick
@given(studies(), st.permutations(NAMES), st.integers(0, 999))
def test_names_and_the_order_of_rows_change_no_verdict(drawn, names, seed):
    table, *plan = drawn
    rng = np.random.default_rng(seed)
    renamed = table.sample(frac=1, random_state=seed)
    for column in ("reader", "case"):
        levels = table[column].unique()
        renamed[column] = renamed[column].map(dict(zip(levels, rng.permutation(levels), strict=True)))
    assert judged(renamed, *plan, dict(zip("ABC", names, strict=False))) == same(judged(table, *plan))


@quick
@given(studies(), st.sampled_from([["role"], ["arm"], ["skill"], ["design"], ["truth"], ["role", "arm"]]))
def test_an_exploratory_grouping_changes_no_verdict(drawn, by):
    assert judged(*drawn, by=by) == same(judged(*drawn))


@settings(quick, max_examples=30)
@given(
    studies(),
    st.sampled_from(["initial", "advice", "final", "truth", "arm", "design", "role", "final_seconds"]),
    st.integers(0, 191),
)
def test_one_empty_cell_changes_no_family_and_no_direction(drawn, column, row):
    table, *plan = drawn
    blanked = table.copy()
    blanked.loc[row, column] = np.nan if column == "final_seconds" else ""
    before, after = judged(table, *plan), judged(blanked, *plan)
    assert after.keys() == before.keys()
    for key, (verdict, size, estimate) in before.items():
        assert after[key][1:] == (size, pytest.approx(estimate, abs=0.05))
        assert (after[key][0] == "none") == (verdict == "none")


def test_an_empty_initial_answer_makes_no_group():
    table = study({"control": Arm("unaided"), "aided": Arm("sequential", 0.15)})
    blanked = table.assign(initial=table.initial.mask(table.index == len(table) - 1, ""))
    before, after = (planned(each, "accuracy_final_difference").results for each in (table, blanked))
    assert after[["group", "metric", "verdict"]].equals(before[["group", "metric", "verdict"]])


@pytest.mark.parametrize("primary_group", ["role=junior", "skill=high"])
def test_renaming_a_level_or_adding_a_grouping_moves_no_other_groups_gain(primary_group):
    table = study({"only": Arm("sequential", 0.1)}, readers=14, cases=20)
    renamed = table.replace({"role": {"senior": "Attending"}})
    one, other = (
        planned(each, "accuracy_gain", primary_group=primary_group, by=by).judgements[0]
        for each, by in ((table, []), (renamed, ["role", "truth"]))
    )
    assert (other.verdict, other.result.estimate) == (one.verdict, pytest.approx(one.result.estimate))
    assert (other.result.low, other.result.high) == pytest.approx((one.result.low, one.result.high))
