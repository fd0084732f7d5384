import numpy as np
import pytest
from scipy.optimize import brentq, minimize
from scipy.special import expit

from metrics.simulation import simulate
from metrics.statistics import NoEstimate, codes, laplace, logistic
from metrics.statistics.logistic import fit_logistic


def simulate_pairs(readers, cases, effect=0.7, case_sd=1.2, seed=0):
    rng = np.random.default_rng(seed)
    reader, case = np.divmod(np.arange(readers * cases), cases)
    ease = rng.normal(0.5, 0.5, readers)[reader] + rng.normal(0, case_sd, cases)[case]
    unaided, aided = rng.random((2, len(ease))) < expit([ease, ease + effect])
    return unaided, aided, reader, case


def test_it_gives_what_glmer_gives():
    """lme4 1.1-31 with tolPwrss = 1e-13: by default it stops early enough to move the third digit."""
    frame = simulate(6, 30, seed=3, missing=0.2, levels=4)
    right = [(frame[read] == frame.truth).to_numpy() for read in ("initial", "final")]
    fit = fit_logistic(*right, codes(frame.reader.to_numpy()), codes(frame.case.to_numpy()))
    assert (fit.log_odds_ratio, fit.standard_error, fit.case_variance) == pytest.approx(
        (0.8647375, 0.3200171, 0.5461984), rel=1e-4
    )


def test_it_maximises_the_laplace_likelihood_as_written_plainly():
    unaided, aided, reader, case = simulate_pairs(3, 15, seed=4)

    def loss(parameters):
        *readers, effect, log_variance = parameters
        variance, total = np.exp(log_variance), 0
        for rows in (case == each for each in range(15)):
            y = np.append(unaided[rows], aided[rows])
            eta = np.append(readers, np.add(readers, effect))
            b = brentq(lambda b, y=y, eta=eta: (y - expit(eta + b)).sum() - b / variance, -50, 50, xtol=1e-13)
            p = expit(eta + b)
            total += b**2 / (2 * variance) + np.log1p(variance * p @ (1 - p)) / 2 - np.log(np.where(y, p, 1 - p)).sum()
        return total

    best, fit = minimize(loss, np.zeros(5)).x, fit_logistic(unaided, aided, reader, case)
    assert (fit.log_odds_ratio, fit.case_variance) == pytest.approx((best[3], np.exp(best[4])), rel=1e-3)


@pytest.mark.parametrize(("readers", "cases"), [(20, 400), (400, 60)])
def test_it_recovers_a_known_effect_and_case_variance(readers, cases):
    fit = fit_logistic(*simulate_pairs(readers, cases))
    assert fit.log_odds_ratio == pytest.approx(0.7, abs=3 * fit.standard_error)
    assert fit.standard_error < 0.05
    assert fit.case_variance == pytest.approx(1.44, rel=0.35)


@pytest.mark.parametrize("share", [1, 0.2], ids=["dense", "sparse"])
def test_conjugate_gradients_give_the_direct_solution(monkeypatch, share):
    rows = np.random.default_rng(1).random(60 * 60) < share
    unaided, aided, reader, case = (each[rows] for each in simulate_pairs(60, 60))
    direct = fit_logistic(unaided, aided, reader, case)
    monkeypatch.setattr(laplace, "MOST_SOLVED_DIRECTLY", 0)
    found = fit_logistic(unaided, aided, reader, case)
    assert (found.log_odds_ratio, found.standard_error) == pytest.approx((direct.log_odds_ratio, direct.standard_error))


def test_with_no_variance_between_cases_it_is_the_plain_odds_ratio():
    reader, case = np.divmod(np.arange(100), 10)
    fit = fit_logistic((reader + case) % 10 < 5, (reader + case + 3) % 10 < 8, reader, case)
    assert fit.case_variance == 0
    assert np.exp(fit.log_odds_ratio) == pytest.approx(4)
    assert fit.standard_error == pytest.approx(np.sqrt(1 / 50 + 1 / 50 + 1 / 80 + 1 / 20))


def test_a_reader_who_is_always_right_changes_nothing():
    unaided, aided, reader, case = simulate_pairs(6, 40)
    others = reader > 0
    without = fit_logistic(unaided[others], aided[others], reader[others] - 1, case[others])
    assert fit_logistic(unaided | ~others, aided | ~others, reader, case).log_odds_ratio == without.log_odds_ratio


def test_the_influence_function_foretells_the_fit_without_a_reader():
    unaided, aided, reader, case = simulate_pairs(12, 80)
    fit = fit_logistic(unaided, aided, reader, case)
    foretold = []
    refitted = []
    for left_out in range(12):
        kept = reader != left_out
        share_kept = fit.share[kept].sum()
        foretold.append((fit.influence[kept].sum() - fit.influence.sum() * share_kept) / share_kept)
        refit = fit_logistic(unaided[kept], aided[kept], codes(reader[kept]), case[kept])
        refitted.append(refit.log_odds_ratio - fit.log_odds_ratio)
    assert foretold == pytest.approx(refitted, abs=0.15 * np.ptp(refitted))


def test_separation_gives_no_estimate():
    unaided, aided, reader, case = simulate_pairs(6, 40)
    with pytest.raises(NoEstimate, match="separated"):
        fit_logistic(unaided, np.ones_like(aided), reader, case)


def test_unanimous_cases_give_no_estimate():
    reader, case = np.divmod(np.arange(400), 40)
    with pytest.raises(NoEstimate, match="unanimous"):
        fit_logistic(case % 2 == 0, (case % 2 == 0) ^ np.isin(np.arange(400), [1, 44]), reader, case)


def test_a_fit_that_runs_out_of_steps_gives_no_estimate(monkeypatch):
    monkeypatch.setattr(logistic, "MOST_STEPS", 2)
    with pytest.raises(NoEstimate, match="did not converge"):
        fit_logistic(*simulate_pairs(6, 40))
