"""How alike the cases of one patient are in a pilot, by the method of moments."""

import numpy as np

from metrics.simulation.model import DEFAULT
from metrics.statistics import Codes, Floats, codes, sum_by_group

# The defaults weigh as much as this many patients of the pilot.
WEIGHT_OF_DEFAULTS = 3


def fit_patients(gains: Floats, reader: Codes, case: Codes, patient: Codes) -> dict[str, float]:
    """The fields of `Population` that describe patients. `gains` is each decision's change in rightness."""
    _, first_row_of_case = np.unique(case, return_index=True)
    patient_sizes = np.bincount(patient[first_row_of_case])
    if patient_sizes.max() == 1:
        return {}

    reader_gains = sum_by_group(reader, gains) / np.bincount(reader)
    residuals = gains - reader_gains[reader]
    reader_and_patient = codes(reader * len(patient_sizes) + patient)
    same_case = _pairs_within(residuals, case)
    same_reader = _pairs_within(residuals, reader_and_patient)
    # What is left of a patient's pairs have another reader and another case.
    same_patient_only = _pairs_within(residuals, patient) - same_case - same_reader

    case_variance = _covariance(same_case)
    patient_variance = _covariance(same_patient_only)
    slip_variance = residuals.var() - case_variance
    shared_slip_variance = _covariance(same_reader) - patient_variance

    informative_patients = (patient_sizes > 1).sum()
    weight = informative_patients / (informative_patients + WEIGHT_OF_DEFAULTS)
    return {
        # A case belongs to a large patient more often than to a small one.
        "cases_per_patient": float(patient_sizes @ patient_sizes / patient_sizes.sum()),
        "case_likeness": _shrunk_share(patient_variance, case_variance, weight, DEFAULT.case_likeness),
        "reading_likeness": _shrunk_share(shared_slip_variance, slip_variance, weight, DEFAULT.reading_likeness),
    }


def _pairs_within(residuals: Floats, group: Codes) -> Floats:
    """Over all pairs of rows within a group: the sum of their products, and their number."""
    sums = sum_by_group(group, residuals)
    sizes = np.bincount(group)
    return np.array([sums @ sums - residuals @ residuals, sizes @ (sizes - 1)])


def _covariance(pairs: Floats) -> float:
    sum_of_products, count = pairs
    if not count:
        return 0.0
    return float(sum_of_products / count)


def _shrunk_share(part: float, whole: float, weight: float, default: float) -> float:
    if whole <= 0:
        return default
    share = np.clip(part / whole, 0, 1)
    return float(weight * share + (1 - weight) * default)
