"""The report's interval of the accuracy gain, for many simulated studies at once. A test holds the two equal."""

import numpy as np
from scipy.special import stdtrit

from metrics.statistics import Codes, Floats, Mask
from metrics.statistics.resampling.limits import TAIL, distance_to_limit, unseen_share
from metrics.statistics.resampling.spread import NO_VARIANCE, combine_variances, effective_df
from metrics.statistics.resampling.unseen import likely_loss, missed_share


def gain_limits(initial: Mask, advice: Mask, final: Mask, patient: Codes) -> tuple[Floats, Floats]:
    """Each mask tells which decisions were right, as studies × readers × cases. A patient's cases lie side by side."""
    studies, readers, cases = initial.shape
    sizes = np.bincount(patient)
    starts = np.cumsum(sizes) - sizes
    changes = final.astype(np.int32) - initial
    if len(sizes) < cases:
        changes = np.add.reduceat(changes, starts, axis=2)
    own_gains = changes.sum(axis=2) / cases
    gain = own_gains.mean(axis=1)
    of_patients = changes.sum(axis=1)

    # The gain is the mean of the readers' own. This is what it loses without one reader's cases of one patient.
    moves = (changes - own_gains[..., None] * sizes) / (readers * (cases - sizes))
    by_cell = jackknife(moves.reshape(studies, -1))
    by_patient = jackknife(moves.sum(axis=1))
    by_reader = jackknife(own_gains / (readers - 1))
    between_readers, between_patients, between_cells = ((x**2).sum(axis=1) for x in (by_reader, by_patient, by_cell))
    variance, df = combine_variances(between_readers, readers - 1, between_patients, effective_df(sizes), between_cells)
    cubes = (by_reader**3).sum(axis=1) + (by_patient**3).sum(axis=1)
    skew = cubes / np.maximum(between_readers + between_patients, NO_VARIANCE)
    t = stdtrit(df, 1 - TAIL)

    unaided = initial.mean(axis=(1, 2))
    # What a reader would lose by taking all wrong advice, and gain by taking all right advice.
    withstood, passed_over = (final & ~advice).mean(axis=(1, 2)), (advice & ~final).mean(axis=(1, 2))
    reaches = []
    for side, most, by_taking in ((-1, unaided, withstood), (1, unaided + gain, passed_over)):
        shifts = np.maximum(side * of_patients / (readers * sizes), 0)
        likely_shift = likely_loss(shifts.sum(axis=1), (shifts**2).sum(axis=1), most)
        seen = np.where(
            variance > NO_VARIANCE,
            distance_to_limit(variance, t, np.maximum(side * skew, 0)),
            unseen_share(min(readers, len(sizes))) * (1 - side * gain),
        )
        unseen_patients = missed_share(len(sizes)) * (likely_shift - side * gain)
        unseen_readers = missed_share(readers) * by_taking
        reaches.append(np.maximum.reduce([seen, unseen_patients, unseen_readers]))
    return np.maximum(gain - reaches[0], -1), np.minimum(gain + reaches[1], 1)


def jackknife(moves: Floats) -> Floats:
    """How far each unit moves the gain, centred and scaled so that the squares add up to its variance."""
    units = moves.shape[1]
    return np.asarray((moves - moves.mean(axis=1, keepdims=True)) * np.sqrt(1 - 1 / units))
