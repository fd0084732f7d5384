"""Ten seconds of a 12-lead ECG, in millivolts, as a sum of bell-shaped waves.

A wave has an axis in the frontal plane, so the limb leads obey Einthoven's law, and an amplitude in each chest lead.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

SAMPLES_PER_SECOND = 500
TIMES = np.arange(10 * SAMPLES_PER_SECOND) / SAMPLES_PER_SECOND
LEADS = ("I", "II", "III", "aVR", "aVL", "aVF", "V1", "V2", "V3", "V4", "V5", "V6")
LIMB_ANGLES = np.radians([0, 60, 120, -150, -30, 90])
AUGMENTED_GAIN = np.sqrt(3) / 2
LIMB_GAINS = np.array([1, 1, 1, AUGMENTED_GAIN, AUGMENTED_GAIN, AUGMENTED_GAIN])

Signal = NDArray[np.float64]


@dataclass(frozen=True)
class Wave:
    peak: float  # seconds after the onset of the QRS complex (for a P wave, after its own onset)
    rise: float  # the bell's standard deviation before the peak, in seconds
    fall: float  # and after it
    size: float  # millivolts along its axis
    axis: float  # degrees in the frontal plane
    chest: tuple[float, ...]  # millivolts in V1 to V6

    def scaled(self, factor: float) -> "Wave":
        chest = tuple(factor * amplitude for amplitude in self.chest)
        return replace(self, size=self.size * factor, chest=chest)

    def amplitudes(self, axis_shift: float) -> Signal:
        """Its height in each of the twelve leads, in a heart that lies turned by so many degrees."""
        angles = LIMB_ANGLES - np.radians(self.axis + axis_shift)
        limbs = self.size * LIMB_GAINS * np.cos(angles)
        return np.concatenate([limbs, self.chest])

    def repeated_at(self, onsets: Signal) -> Signal:
        """Its course over time, with a bell of height 1 after each onset."""
        from_peak = TIMES - onsets[:, None] - self.peak
        spread = np.where(from_peak < 0, self.rise, self.fall)
        squared_distance = np.minimum((from_peak / spread) ** 2, 60)
        bells = np.exp(-squared_distance / 2)
        return np.asarray(bells.sum(axis=0))


P = Wave(0.05, 0.022, 0.02, 0.15, 55, (0.06, 0.08, 0.08, 0.08, 0.08, 0.07))
Q = Wave(0.014, 0.006, 0.006, 0.11, -140, (0.22, 0.42, 0.3, 0.02, -0.09, -0.1))
R = Wave(0.038, 0.009, 0.008, 1.1, 50, (-0.25, 0.1, 0.85, 1.5, 1.55, 1.2))
S = Wave(0.058, 0.009, 0.009, 0.22, -115, (-0.9, -1.4, -0.95, -0.55, -0.28, -0.12))
T = Wave(0.29, 0.052, 0.032, 0.3, 42, (0.04, 0.45, 0.48, 0.42, 0.33, 0.24))
FLUTTER = Wave(0.08, 0.06, 0.025, 0.3, -88, (0.16, 0.08, 0.03, -0.03, -0.06, -0.07))

LEFT_BLOCK = (
    Wave(0.05, 0.02, 0.022, 0.72, -5, (-1.3, -1.7, -1.4, -0.6, 0.7, 0.85)),
    Wave(0.108, 0.02, 0.018, 0.78, -15, (-0.75, -0.95, -0.8, -0.25, 0.85, 0.95)),
    Wave(0.33, 0.095, 0.04, 0.26, 170, (0.5, 0.68, 0.55, 0.22, -0.26, -0.3)),
)
RIGHT_BLOCK = (
    replace(Q, chest=(0.35, 0.45, 0.3, 0.02, -0.09, -0.1)),
    R,
    replace(S, size=0.05, chest=(-0.3, -0.7, -0.4, -0.15, 0, 0)),
    Wave(0.098, 0.017, 0.019, 0.36, 175, (1.05, 0.7, -0.1, -0.38, -0.4, -0.34)),
    replace(T, peak=0.32, chest=(-0.28, -0.2, 0.15, 0.35, 0.33, 0.26)),
)
DELTA = Wave(0.028, 0.026, 0.012, 0.5, 25, (0.3, 0.55, 0.7, 0.75, 0.7, 0.55))
# An injury current lifts the ST segment from the J point on, so it starts steeply and lasts into the T wave.
ANTERIOR = Wave(0.088, 0.014, 0.15, 0.11, -50, (0.2, 0.44, 0.5, 0.36, 0.12, 0.02))
INFERIOR = Wave(0.088, 0.014, 0.15, 0.34, 108, (-0.06, -0.17, -0.1, -0.02, 0.03, 0.06))


def simulate_ecg(rng: np.random.Generator, diagnosis: str, clarity: float) -> Signal:
    """The twelve leads. `clarity` runs from 0, where the criteria are only just met, to 1, the textbook picture."""
    p_onsets, qrs_onsets = _rhythm(rng, diagnosis, clarity)
    signal = np.zeros((len(LEADS), TIMES.size))
    if diagnosis == "atrial_fibrillation":
        signal += _fibrillation_waves(rng, clarity)

    axis_shift = rng.uniform(-12, 12)
    p_wave = FLUTTER if diagnosis == "atrial_flutter" else P
    signal += np.outer(p_wave.amplitudes(axis_shift), p_wave.repeated_at(p_onsets))

    # By Bazett's formula, the QT interval shortens with the root of the RR interval.
    mean_rr = float(np.diff(qrs_onsets).mean())
    qt_factor = min(1, (mean_rr / 0.8) ** 0.5)
    for wave in _ventricular_waves(diagnosis, clarity):
        is_t_wave = wave.peak > 0.2
        if is_t_wave:
            wave = replace(wave, peak=wave.peak * qt_factor)
        signal += np.outer(wave.amplitudes(axis_shift), wave.repeated_at(qrs_onsets))
    return _with_artefacts(rng, signal)


def _rhythm(rng: np.random.Generator, diagnosis: str, clarity: float) -> tuple[Signal, Signal]:
    """The onsets of the P waves and of the QRS complexes, in seconds."""
    slowest, fastest = 64, 84
    pr_interval = 0.16
    if diagnosis == "first_degree_block":
        slowest, fastest = 58, 66
        pr_interval = 0.24 + 0.1 * clarity
    elif diagnosis == "pre_excitation":
        pr_interval = 0.115
    heart_rate = rng.uniform(slowest, fastest)
    rr_intervals = rng.normal(60 / heart_rate, 0.012, 20)
    qrs_onsets = np.cumsum(rr_intervals) - 1.4
    p_onsets = qrs_onsets - pr_interval

    if diagnosis == "atrial_fibrillation":
        p_onsets = np.array([])
        rr_intervals = 0.42 + rng.gamma(3, 0.06 + 0.05 * clarity, 30)
        qrs_onsets = np.cumsum(rr_intervals) - 1
    elif diagnosis == "atrial_flutter":
        p_onsets = np.arange(-0.6, 10.4, 0.204)
        conduction_ratio = 4 if clarity > 0.5 else 2
        qrs_onsets = p_onsets[::conduction_ratio] + 0.12
    elif diagnosis == "complete_block":
        escape_rate = 47 - 12 * clarity
        qrs_onsets = np.arange(rng.uniform(0.3, 0.7), 10, 60 / escape_rate)
    return p_onsets, qrs_onsets


def _fibrillation_waves(rng: np.random.Generator, clarity: float) -> Signal:
    """A fine ripple, whose frequency changes ten times a second."""
    frequencies = np.repeat(rng.uniform(4.5, 9.5, 100), SAMPLES_PER_SECOND // 10)
    ripple = np.sin(2 * np.pi * np.cumsum(frequencies) / SAMPLES_PER_SECOND)
    return np.outer(FLUTTER.amplitudes(0), ripple) * (0.08 + 0.14 * clarity)


def _ventricular_waves(diagnosis: str, clarity: float) -> list[Wave]:
    """The waves of one beat, from the QRS complex to the T wave."""
    match diagnosis:
        case "left_bundle_block":
            return [wave.scaled(0.7 + 0.3 * clarity) for wave in LEFT_BLOCK]
        case "right_bundle_block":
            q, r, s, r_prime, t = RIGHT_BLOCK
            return [q, r, s, r_prime.scaled(0.6 + 0.4 * clarity), t]
        case "pre_excitation":
            delta = DELTA.scaled(0.55 + 0.45 * clarity)
            return [delta, R.scaled(0.7), S.scaled(0.5), T.scaled(0.6)]
        case "anterior_infarction":
            return _infarction_waves(ANTERIOR, clarity)
        case "inferior_infarction":
            return _infarction_waves(INFERIOR, clarity)
    return [Q, R, S, T]


def _infarction_waves(injury: Wave, clarity: float) -> list[Wave]:
    elevation = injury.scaled(0.55 + 0.5 * clarity)
    dome = replace(elevation.scaled(0.75), peak=0.26, rise=0.07, fall=0.04)
    return [Q, R.scaled(0.85), S.scaled(0.7), elevation, dome, T.scaled(0.6)]


def _with_artefacts(rng: np.random.Generator, signal: Signal) -> Signal:
    """Breathing changes the gain and moves the baseline, and the electrodes add noise."""
    breath = np.sin(2 * np.pi * 0.24 * TIMES + rng.uniform(0, 6))
    gain = rng.uniform(0.88, 1.05) * (1 + 0.035 * breath)
    baseline = rng.normal(0, 0.018, (len(LEADS), 1)) * breath
    noise = rng.normal(0, 0.005, signal.shape)
    return np.asarray(signal * gain + baseline + noise)
