"""How alike the cases of one patient are in a pilot, by the method of moments."""

import numpy as np

from metrics.simulation.model import DEFAULT
from metrics.statistics import Codes, Floats, codes, sum_by_group

# The defaults weigh as much as this many patients of the pilot.
WEIGHT_OF_DEFAULTS = 3


def likeness(gains: Floats, reader: Codes, case: Codes, patient: Codes) -> dict[str, float]:
    """The fields of `Population` that describe patients. `gains` is each decision's change in rightness."""
    sizes = np.bincount(patient[np.unique(case, return_index=True)[1]])
    if sizes.max() == 1:
        return {}
    residuals = gains - (sum_by_group(reader, gains) / np.bincount(reader))[reader]
    of_case = pairs(residuals, case)
    of_reading = pairs(residuals, codes(reader * len(sizes) + patient))
    # What is left are pairs with another reader and another case.
    of_patient = pairs(residuals, patient) - of_case - of_reading
    between_cases, between_readings, between_patients = map(covariance, (of_case, of_reading, of_patient))
    noise = residuals.var() - between_cases
    trust = (sizes > 1).sum() / ((sizes > 1).sum() + WEIGHT_OF_DEFAULTS)

    def share(part: float, whole: float, default: float) -> float:
        return float(trust * np.clip(part / whole, 0, 1) + (1 - trust) * default) if whole > 0 else default

    return {
        # A case belongs to a large patient more often than to a small one.
        "cases_per_patient": float(sizes @ sizes / sizes.sum()),
        "case_likeness": share(between_patients, between_cases, DEFAULT.case_likeness),
        "reading_likeness": share(between_readings - between_patients, noise, DEFAULT.reading_likeness),
    }


def pairs(residuals: Floats, group: Codes) -> Floats:
    """Over all pairs of rows within a group: the sum of their products, and their number."""
    sums, counts = sum_by_group(group, residuals), np.bincount(group)
    return np.array([sums @ sums - residuals @ residuals, counts @ (counts - 1)])


def covariance(products_and_count: Floats) -> float:
    products, count = products_and_count
    return float(products / count) if count else 0.0
