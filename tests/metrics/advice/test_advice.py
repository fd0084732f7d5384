import numpy as np
import pandas as pd
import pytest

from harness.simulated import tables
from metrics import analyze
from metrics.simulation import simulate


def advice(frame, **options):
    found = analyze(frame, "advice", **options)
    assert not found.failures
    return found.findings["advice"]


def test_it_recovers_known_effects_of_arm_and_direction():
    found = advice(tables.prices(900))
    for metric, true in {
        "woa_difference:counterfactual-control": 0.10,
        "woa_difference:feature_importance-control": 0.04,
        "woa_difference:feature_importance-counterfactual": -0.06,
        "woa_difference:down-up": tables.DOWN,
        "woa_mean": tables.WEIGHT + tables.DOWN / 2 + 0.14 / 3,
    }.items():
        assert found.get(metric).low < true < found.get(metric).high
        assert found.get(metric).high - found.get(metric).low < 0.07
    assert found.get("woa_reader_sd").estimate == pytest.approx(tables.READER_SD, rel=0.1)
    assert found.get("woa_residual_sd").estimate == pytest.approx(tables.RESIDUAL_SD, rel=0.05)
    assert found.get("woa_difference:counterfactual-control", {"direction": "down"}).low > 0


def test_it_gives_what_lmertest_gives_on_unbalanced_data():
    frame = tables.prices(15, seed=2)
    found = advice(frame[frame.index % 7 != 0])
    for metric, expected in {
        "counterfactual-control": (0.3515924, 0.005350848),
        "down-up": (0.1248724, 0.02970448),
    }.items():
        result = found.get(f"woa_difference:{metric}")
        assert (result.estimate, result.p_value) == pytest.approx(expected, rel=1e-4)
    assert found.get("woa_direction_chi2").estimate == pytest.approx(4.786483, rel=1e-4)
    assert found.get("woa_levene_f").estimate == pytest.approx(0.09627675, rel=1e-4)


@pytest.fixture
def edges():
    rows = [
        ("A", 10, 20, 15, 14),
        ("A", 10, 0, 12, 10),
        ("A", 10, 10, 12, 12),
        ("B", 0.1, 0.2, 0.3, 0.3),  # 2 on paper, and a hair less in binary
        ("B", 10, 20, 0, 0),
        ("B", 10, 20, 19, 20),
        ("B", 10, None, 10, 10),
    ]
    return pd.DataFrame(rows, columns=["reader", "initial", "advice", "final", "truth"])


def test_undefined_and_extreme_weights_are_left_out_and_counted(edges):
    found = advice(edges)
    expected = {"woa_mean": 0.4, "woa_absolute_mean": 1.6 / 3, "woe_mean": 0.6, "woa_undefined": 1, "woa_extreme": 2}
    assert {metric: found.get(metric).estimate for metric in expected} == pytest.approx(expected)
    assert found.get("woa_mean", {"direction": "down"}).estimate == pytest.approx(-0.2)


def test_errors_keep_the_decisions_whose_weight_is_left_out(edges):
    found = advice(edges)
    assert (found.get("error_initial").estimate, found.get("error_final").estimate) == pytest.approx((26.2 / 6, 4 / 6))


def test_the_whole_reader_can_be_left_out(edges):
    found = advice(edges, extreme_woa="reader")
    assert found.get("woa_mean").estimate == pytest.approx(0.15)
    assert (found.get("woa_of_extreme_readers").estimate, found.get("error_final").n) == (1, 3)


def test_one_arm_has_the_direction_contrast_alone():
    found = advice(tables.prices(30).drop(columns="arm"))
    assert [r.id for r in found.results if r.contrast] == ["woa_difference:down-up", "woa_difference_robust:down-up"]


def test_readers_who_never_move_give_a_mean_of_zero_and_no_test():
    frame = tables.prices(30)
    found = advice(frame.assign(final=frame.initial))
    assert (found.get("woa_mean").estimate, found.get("woa_mean").low) == (0, None)
    assert found.get("woa_difference:down-up").note == "undefined: nothing varies beyond what the model explains"


def test_direction_that_is_the_arm_cannot_be_told_from_it():
    frame = tables.prices(30)
    found = advice(frame.assign(arm=np.where(frame.advice < frame.initial, "a", "b")))
    assert "told apart" in found.get("woa_difference:b-a").note


def test_classes_coded_as_numbers_are_no_quantities():
    assert "advice" not in analyze(simulate(6, 10, labels=("0", "1")), resamples=100).findings
