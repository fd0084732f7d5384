"""The report's interval of the accuracy gain, for many simulated studies at once. A test holds the two equal."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from metrics.statistics import Codes, Floats, Mask
from metrics.statistics.resampling.limits import TAIL, distance_to_limit, unseen_share
from metrics.statistics.resampling.spread import NO_VARIANCE, combine_variances, effective_df
from metrics.statistics.resampling.unseen import likely_loss, missed_share


def gain_limits(initial: Mask, advice: Mask, final: Mask, patient: Codes) -> tuple[Floats, Floats]:
    """Each mask tells which decisions were right, as studies × readers × cases. A patient's cases lie side by side."""
    _, readers, cases = initial.shape
    patient_sizes = np.bincount(patient)
    patients = len(patient_sizes)
    # How many more answers were right at the end, as studies × readers × patients.
    changes = final.astype(np.int32) - initial
    if patients < cases:
        first_cases = np.cumsum(patient_sizes) - patient_sizes
        changes = np.add.reduceat(changes, first_cases, axis=2)
    reader_gains = changes.sum(axis=2) / cases
    gain = reader_gains.mean(axis=1)
    patient_gains = changes.sum(axis=1) / (readers * patient_sizes)
    variance, df, skew = _jackknife_moments(changes, reader_gains, patient_sizes)
    t_quantile = stdtrit(df, 1 - TAIL)

    def distance_on(side: int, most_shift: Floats, shift_by_following: Floats) -> Floats:
        """From the gain to its limit: by the sample's variance, or by what the sample may have missed if further."""
        by_variance = distance_to_limit(variance, t_quantile, np.maximum(side * skew, 0))
        without_variance = unseen_share(min(readers, patients)) * (1 - side * gain)
        by_sample = np.where(variance > NO_VARIANCE, by_variance, without_variance)

        shifts = np.maximum(side * patient_gains, 0)
        likely_shift = likely_loss(shifts.sum(axis=1), (shifts**2).sum(axis=1), most_shift)
        by_unseen_patients = missed_share(patients) * (likely_shift - side * gain)
        by_unseen_readers = missed_share(readers) * shift_by_following
        return np.asarray(np.maximum.reduce([by_sample, by_unseen_patients, by_unseen_readers]))

    unaided_accuracy = initial.mean(axis=(1, 2))
    # What a reader would lose by taking all wrong advice, and gain by taking all right advice.
    wrong_advice_resisted = (final & ~advice).mean(axis=(1, 2))
    right_advice_ignored = (advice & ~final).mean(axis=(1, 2))
    low = gain - distance_on(-1, unaided_accuracy, wrong_advice_resisted)
    high = gain + distance_on(1, unaided_accuracy + gain, right_advice_ignored)
    return np.maximum(low, -1), np.minimum(high, 1)


def _jackknife_moments(
    changes: NDArray[Any], reader_gains: Floats, patient_sizes: Codes
) -> tuple[Floats, Floats, Floats]:
    """Each study's variance over readers and patients, its degrees of freedom, and its skew."""
    studies, readers, _ = changes.shape
    cases = int(patient_sizes.sum())
    # The gain is the mean of the readers' own. This is what it loses without one reader's cases of one patient.
    losses = (changes - reader_gains[..., None] * patient_sizes) / (readers * (cases - patient_sizes))
    of_cells = _jackknife_terms(losses.reshape(studies, -1))
    of_patients = _jackknife_terms(losses.sum(axis=1))
    of_readers = _jackknife_terms(reader_gains / (readers - 1))

    between_readers = (of_readers**2).sum(axis=1)
    between_patients = (of_patients**2).sum(axis=1)
    between_cells = (of_cells**2).sum(axis=1)
    variance, df = combine_variances(
        between_readers, readers - 1, between_patients, effective_df(patient_sizes), between_cells
    )
    cubes = (of_readers**3).sum(axis=1) + (of_patients**3).sum(axis=1)
    skew = cubes / np.maximum(between_readers + between_patients, NO_VARIANCE)
    return variance, df, skew


def _jackknife_terms(losses: Floats) -> Floats:
    """How far each unit moves the gain, centred and scaled so that the squares add up to its variance."""
    units = losses.shape[1]
    centred = losses - losses.mean(axis=1, keepdims=True)
    return np.asarray(centred * np.sqrt(1 - 1 / units))
