"""The planned places split by the arms' weights."""

from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studies.definition.shares import arm_shares
from studies.definition.study import Arm
from studies.protocol.places import arm_place_for, next_place
from tests.studies.protocol.designs import protocol_of

BASE = protocol_of(
    {"name": "a", "title": "A", "consent": "c", "seed": 1, "tasks": [{"question": "?"}]},
    [{"case": "a", "advice": "yes", "image": "a.png"}],
)


def planned(readers, weights, seed=1):
    arms = [Arm(name=name, weight=weight) for name, weight in zip("abcd", weights, strict=False)]
    return replace(BASE, seed=seed, definition=BASE.definition.model_copy(update={"readers": readers, "arms": arms}))


def seats(protocol, strata):
    """The seats of readers who come from these strata in turn."""
    taken, shares = [], Counter(arm_shares(protocol.definition))
    for stratum in strata:
        held = {seat.place for seat in taken if seat.stratum == stratum}
        lacking = shares - Counter(seat.arm.name for seat in taken)
        taken.append(arm_place_for(protocol, stratum, next_place(protocol, stratum, held, lacking)))
    return taken


@pytest.mark.parametrize(
    ("readers", "weights", "shares"),
    [(10, [1, 1], [5, 5]), (11, [1, 1], [6, 5]), (10, [1, 1, 1], [4, 3, 3]), (10, [1, 2], [3, 7]), (1, [1, 1], [1, 0])],
)
def test_shares_add_up_to_the_planned_number(readers, weights, shares):
    assert list(arm_shares(planned(readers, weights).definition).values()) == shares


@settings(max_examples=100)
@given(
    st.lists(st.integers(1, 3), min_size=1, max_size=4),
    st.lists(st.sampled_from("xyz"), min_size=1, max_size=30),
    st.integers(0, 999),
)
def test_the_planned_readers_fill_each_share_whatever_their_strata(weights, strata, seed):
    protocol = planned(len(strata), weights, seed)
    taken = seats(protocol, strata)
    assert Counter(seat.arm.name for seat in taken) == Counter(arm_shares(protocol.definition))
    # Counterbalancing goes by rank, so none may be left out.
    for group in {(seat.stratum, seat.arm.name) for seat in taken}:
        ranks = [seat.rank for seat in taken if (seat.stratum, seat.arm.name) == group]
        assert ranks == list(range(len(ranks)))


def test_the_last_planned_reader_is_as_likely_to_be_in_either_arm():
    last = Counter(seats(planned(10, [1, 1], seed), [""] * 10)[-1].arm.name for seed in range(400))
    assert 170 < last["a"] < 230


@pytest.mark.parametrize(("seed", "arms"), [(1, "abbaababbbaaab"), (5, "abbabbaaaabbba"), (7, "bbaabbaababaaa")])
def test_a_study_of_format_1_keeps_the_draws_of_release_0_2_0(seed, arms):
    taken = seats(planned(10, [1, 1], seed).in_format(1), ["[]"] * 14)
    assert "".join(seat.arm.name for seat in taken) == arms
