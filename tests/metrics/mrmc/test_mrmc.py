import numpy as np
import pandas as pd
import pytest
from scipy import stats

from harness.simulated.tables import ratings, true_rating_differences
from metrics import analyze
from metrics.simulation import simulate


def mrmc(frame, **options):
    found = analyze(frame, "mrmc", **{"positive": "yes"} | options)
    assert not found.failures
    return found.findings["mrmc"]


def area(rows, read):
    score, positive = rows[f"{read}_score"], rows["truth"] == "yes"
    return (np.sign(np.subtract.outer(score[positive], score[~positive])).mean() + 1) / 2


def sensitivity(rows, read):
    return (rows[read] == "yes")[rows["truth"] == "yes"].mean()


def textbook(frame, figure, unit="case"):
    """Hillis (2007), recomputing every reader's figure without each unit."""
    rows = frame.to_records()

    def figures(rows):
        return [figure(rows[rows.reader == r], read) for read in ("initial", "final") for r in np.unique(frame.reader)]

    units = np.unique(rows[unit])
    without_each_unit = [figures(rows[rows[unit] != each]) for each in units]
    covariance = np.cov(without_each_unit, rowvar=False, bias=True) * (len(units) - 1)
    theta = np.reshape(figures(rows), (2, -1))
    R = theta.shape[1]
    read, reader = np.divmod(np.arange(2 * R), R)
    same_read = np.equal.outer(read, read)
    other_reader = np.not_equal.outer(reader, reader)
    cov2 = covariance[same_read & other_reader].mean()
    cov3 = covariance[~same_read & other_reader].mean()

    residuals = theta - theta.mean(0) - theta.mean(1, keepdims=True) + theta.mean()
    interaction = (residuals**2).sum() / (R - 1)
    denominator = interaction + R * max(cov2 - cov3, 0)
    df = (R - 1) * denominator**2 / interaction**2
    difference = np.diff(theta.mean(1))[0]
    t = stats.t(df, loc=difference, scale=np.sqrt(2 * denominator / R))
    low, high = t.interval(0.95)
    p_value = 2 * min(t.cdf(0), t.sf(0))
    return t.mean(), low, high, p_value


DESIGNS = {
    "fully crossed": lambda frame: frame,
    "split-plot": lambda frame: frame[frame.reader % 2 == frame.case % 2],
    "incomplete": lambda frame: frame[frame.case < 60 - 8 * frame.reader],
}


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("figure", [area, sensitivity])
def test_it_is_the_textbook_method_in_every_design(design, figure):
    frame = DESIGNS[design](ratings(6, 60, seed=1))
    found = mrmc(frame)
    result = found.get("auc_difference" if figure is area else "sensitivity_difference")
    assert (result.estimate, result.low, result.high, result.p_value) == pytest.approx(textbook(frame, figure))
    assert found.details[0][1].details.design == design


def test_a_patients_cases_are_left_out_together():
    frame = ratings(4, 90, seed=1)
    frame["patient"] = frame.case // 3
    result = mrmc(frame).get("auc_difference")
    assert (result.estimate, result.low, result.high) == pytest.approx(textbook(frame, area, "patient")[:3])


def test_it_recovers_known_differences():
    found = mrmc(ratings(40, 1500))
    for measure, true in true_rating_differences().items():
        result = found.get(f"{measure}_difference")
        error = (result.high - result.low) / 4
        assert result.estimate == pytest.approx(true, abs=3 * error)
        assert error < 0.02


def test_a_reader_with_too_few_cases_is_left_out_and_counted():
    frame = ratings(6, 60)
    found = mrmc(frame[(frame.reader > 0) | (frame.case < 3)])
    assert found.get("auc_difference").estimate == mrmc(frame[frame.reader > 0]).get("auc_difference").estimate
    assert found.get("auc_difference").notes == "without 1 of the readers, who had too few cases"
    assert found.get("accuracy_difference").n == 303


def test_the_margins_test_agrees_with_the_interval():
    frame = ratings(6, 60, seed=1)
    low = mrmc(frame).get("specificity_difference_robust").low
    assert low < 0
    found = mrmc(frame, primary="specificity_difference", margin=-low)
    assert found.get("specificity_non_inferiority").p_value == pytest.approx(0.025)
    assert found.get("auc_non_inferiority") is None


def test_scores_come_from_answer_and_confidence_or_from_ratings_before_the_cut():
    frame = simulate(5, 40)
    rated = frame.copy()
    for read in ("initial", "final"):
        sign = np.where(frame[read] == "yes", 1, -1)
        rated[f"{read}_score"] = sign * frame[f"{read}_confidence"]
    assert mrmc(frame).get("auc_difference") == mrmc(rated).get("auc_difference")
    frame = ratings()
    expected, scores_only = mrmc(frame), frame.drop(columns=["initial", "final"])
    for table in (scores_only, scores_only.rename(columns={"initial_score": "initial", "final_score": "final"})):
        for metric in ("auc_difference", "sensitivity_final", "specificity_initial"):
            assert mrmc(table, cut=0.6).get(metric) == expected.get(metric)


def test_uncertain_is_neither_a_true_positive_nor_a_true_negative():
    found = mrmc(ratings().assign(final="uncertain"))
    assert (found.get("sensitivity_final").estimate, found.get("specificity_final").estimate) == (0, 0)


def test_unaided_rows_are_never_pooled_with_aided_ones():
    frame = simulate(6, 30).assign(support="AI")
    unaided = frame.assign(reader="U" + frame.reader, support="none", advice="", final=frame.initial)
    assert mrmc(pd.concat([frame, unaided])).results == mrmc(frame).results


def test_one_class_one_reader_and_no_change_each_say_so():
    frame = ratings()
    positives = mrmc(frame[frame.truth == "yes"])
    assert positives.get("auc_difference").note == "undefined: no reader has two scored cases of each class"
    assert positives.get("sensitivity_difference").low is not None
    assert "for this reader only" in mrmc(frame[frame.reader == 0]).get("auc_difference").notes
    same = mrmc(frame.assign(final_score=frame.initial_score), margin=0.05).get("auc_non_inferiority")
    assert (same.estimate, same.low, same.p_value) == (0, None, None)
