import numpy as np
import pandas as pd
import pytest

from harness.simulated import tables
from metrics import analyze
from metrics.simulation import simulate
from metrics.trust import factors
from metrics.trust.psychometrics import factor_structure
from metrics.trust.scales import TPA


def trust(frame, **options):
    found = analyze(frame, "trust", **options)
    assert not found.failures
    return found.findings["trust"]


def one_factor(loadings, readers, rng):
    noise = rng.standard_normal((readers, len(loadings))) * np.sqrt(1 - loadings**2)
    return rng.standard_normal((readers, 1)) * loadings + noise


@pytest.fixture(scope="module")
def frame():
    return tables.prices(1500)


@pytest.fixture(scope="module")
def found(frame):
    return trust(frame)


def test_distrust_keeps_its_direction_and_is_reversed_in_the_overall_score(frame, found):
    items = frame.groupby("reader").first().filter(like="tpa_").to_numpy()
    assert found.get("distrust_mean").estimate == pytest.approx(items[:, :5].mean())
    keyed = np.hstack([8 - items[:, :5], items[:, 5:]])
    assert found.get("overall_mean").estimate == pytest.approx(keyed.mean())
    assert found.get("trust_mean").n == 1500


def test_it_recovers_two_correlated_factors_and_their_loadings(found):
    assert found.get("factors").estimate == 2
    loadings = [found.get(f"main_loading:tpa_{n}").estimate for n in range(1, 13)]
    # Rounding to seven steps takes about 3% off each loading.
    assert loadings == pytest.approx(0.97 * tables.LOADINGS, abs=0.05)
    structure = found.details.scales[0].structure
    assert structure.correlations[0, 1] == pytest.approx(tables.FACTOR_CORRELATION, abs=0.07)
    assert np.abs(structure.pattern).min(axis=1).max() < 0.07


def test_it_recovers_the_link_of_trust_to_reliance_and_the_change_in_certainty(found):
    assert found.get("distrust_reliance_rho").high < 0 < 0.25 < found.get("trust_reliance_rho").low
    assert found.get("certainty_change_mean").low < 0.5 < found.get("certainty_change_mean").high


def test_an_arm_that_trusts_more_is_found_by_both_tests(frame, found):
    shifted = trust(frame.assign(tpa_6=np.minimum(frame.tpa_6 + 3 * (frame.arm == "control"), 7)))
    for test in ("trust_kruskal_h", "trust_anova_f"):
        assert shifted.get(test).p_value < 0.001 < 0.05 < found.get(test).p_value


def test_the_intervals_of_alpha_and_omega_hold_the_true_values():
    rng, loadings = np.random.default_rng(0), np.array([0.8, 0.7, 0.7, 0.6, 0.5])
    common = loadings.sum() ** 2
    total = common + (1 - loadings**2).sum()
    true = {factors.mcdonald_omega: common / total, factors.cronbach_alpha: 5 / 4 * (1 - 5 / total)}
    samples = [one_factor(loadings, 120, rng) for _ in range(200)]
    for measure, value in true.items():
        _, low, high = np.array([measure(sample) for sample in samples]).T
        assert 0.9 <= np.mean((low < value) & (value < high)) <= 0.99


def test_minres_gives_back_exact_loadings():
    loadings = np.array([0.9, 0.7, 0.5, 0.3])
    correlation = np.outer(loadings, loadings) + np.diag(1 - loadings**2)
    assert np.abs(factors.minres_loadings(correlation, 1)[:, 0]) == pytest.approx(loadings, abs=1e-4)


def test_unrelated_items_seldom_have_a_factor():
    samples = np.random.default_rng(0).integers(1, 8, (20, 200, 12)).astype(float)
    found = [factor_structure(TPA.items, items, seed=0)[0] for items in samples]
    without = [results for results in found if results[0].estimate == 0]
    assert len(without) >= 17
    assert without[0][1].note == "undefined: no factor stands out from chance"


def test_any_scale_is_scored_with_its_reversed_items_and_the_half_rule():
    frame = pd.DataFrame({"reader": [1, 2, 3], "a": [0, 4, 1], "b": [4, 1, None], "c": [1, None, None]})
    scale = {"items": ["a", "b", "c"], "subscales": {"ease": ["a", "b"]}, "reversed": ["b"], "low": 0, "high": 4}
    found = trust(frame, scales={"use": scale})
    assert found.get("ease_mean").estimate == pytest.approx((0 + 3.5 + 1) / 3)
    assert found.get("overall_mean").estimate == pytest.approx((1 / 3 + 3.5) / 2)
    assert found.get("overall_mean").n == 2
    assert found.get("overall_omega").estimate is None


def test_a_scale_asked_twice_gives_its_change():
    frame = pd.DataFrame({"reader": [1, 2, 3], "a": [1, 2, 3], "b": [1, 2, 3], "c": [2, 4, 6], "d": [2, 4, 6]})
    found = trust(frame, scales={"ease_before": {"items": ["a", "b"]}, "ease_after": {"items": ["c", "d"]}})
    assert found.get("overall_mean", {"scale": "ease_after"}).estimate == 4
    assert found.get("ease_overall_change_mean").estimate == 2


@pytest.mark.parametrize(
    ("value", "reason"), [(99, "tpa_3 holds “99” for reader "), (1.5, "more than one answer to tpa_3")]
)
def test_a_wrong_code_gives_no_score_and_names_the_cell(value, reason):
    frame = tables.prices(30)
    frame.loc[4, "tpa_3"] = value
    result = trust(frame).get("overall_mean")
    assert result.estimate is None
    assert reason in result.note


def test_one_arm_and_equal_answers_are_undefined():
    frame = tables.prices(30)
    assert trust(frame.assign(arm="all")).get("trust_kruskal_h").note == "undefined: there is one arm"
    same = trust(frame.assign(**{f"tpa_{n}": 4 for n in range(1, 13)}))
    for metric in ("trust_alpha", "trust_omega", "trust_shapiro_w", "trust_kruskal_h", "trust_reliance_rho", "factors"):
        assert same.get(metric).estimate is None
        assert same.get(metric).note.startswith("undefined")


def test_with_labels_reliance_is_the_switch_fraction():
    frame = simulate(30, 60)
    split = frame[frame.initial != frame.advice]
    switched = (split.final == split.advice).groupby(split.reader).mean()
    found = trust(frame.assign(a=1 + 6 * frame.reader.map(switched), b=4), scales={"s": {"items": ["a", "b"]}})
    assert found.get("overall_reliance_rho").estimate == pytest.approx(1)


def test_a_reader_left_out_for_an_extreme_weight_is_left_out_here_too():
    frame = tables.prices(30)
    frame.loc[0, "final"] = 1e6
    assert [trust(frame, extreme_woa=rule).get("trust_mean").n for rule in ("decision", "reader")] == [30, 29]
