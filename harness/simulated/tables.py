"""Simulated tables in the shapes of the papers' studies, with effects that are known.

Tests and published figures depend on the exact values, so keep the order of the random draws.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import ndtr

from metrics.simulation import simulate

Array = NDArray[Any]

# The weight of advice in `prices`: its base, what each arm adds, and what advice to go down adds.
WEIGHT = 0.55
ARMS = {"control": 0.0, "counterfactual": 0.10, "feature_importance": 0.04}
DOWN = 0.06
READER_SD = 0.15
RESIDUAL_SD = 0.25
# The trust scale in `prices` has five items of distrust, and then seven of trust.
LOADINGS = np.array([0.85, 0.8, 0.85, 0.75, 0.8, 0.8, 0.6, 0.7, 0.8, 0.8, 0.8, 0.55])
FACTOR_CORRELATION = -0.3

# In `latent_ratings`, negative cases lie at 0, and positive ones at the separation and then further by its gain.
SEPARATION = 1.2
SEPARATION_GAIN = 0.3
SKILL_SD = 0.25
SKILL_BY_READ_SD = 0.15
RATING_CUT = 0.6
POSITIVE_SHARE = 0.4


def polyps(readers: int = 21, cases: int = 504, seed: int = 0) -> pd.DataFrame:
    """With abstentions, expertise, times and the AI's label on each frame."""
    rng = np.random.default_rng(seed)
    frame = simulate(readers, cases, seed=rng, labels=("non-adenoma", "adenoma"), levels=4)
    reader, case = _readers_and_cases(readers, cases)
    steadiness = rng.random(cases)
    abstained = (rng.random(cases) < 0.13)[case]
    frame_labels = [_frame_labels(frame["advice"].iloc[number], steadiness[number], rng) for number in range(cases)]
    seeming_confidence = np.ceil(4 * steadiness[case] + rng.normal(0, 0.6, len(case)))
    return frame.assign(
        expertise=np.where(reader % 2, "expert", "non-expert"),
        advice=frame["advice"].mask(abstained, "uncertain"),
        final=frame["final"].mask(abstained, frame["initial"]),
        advice_frames=np.array(frame_labels, dtype=object)[case],
        perceived_advice_confidence=np.clip(seeming_confidence, 1, 4),
        initial_seconds=rng.lognormal(3.5 - 0.1 * frame["initial_confidence"], 0.6),
        final_seconds=rng.lognormal(3.5 - 0.1 * frame["final_confidence"], 0.6),
    )


def _frame_labels(advice: str, steadiness: float, rng: Generator) -> str:
    """The steadier the AI, the more of a clip's 30 frames have its advice."""
    has_advice = rng.random(30) < 0.7 + 0.3 * steadiness
    return "|".join(["analysing", *np.where(has_advice, advice, "uncertain")])


def prices(readers: int = 380, cases: int = 6, seed: int = 0) -> pd.DataFrame:
    """Three arms, advice 10 to 20% from the reader's own estimate, a trust scale, and certainty before and after."""
    rng = np.random.default_rng(seed)
    reader, case = _readers_and_cases(readers, cases)
    arm = np.arange(readers) % len(ARMS)
    arm_effect = np.array(list(ARMS.values()))[arm]
    readiness = rng.standard_normal(readers)
    half_down = np.tile(np.arange(cases) % 2, (readers, 1))
    down = rng.permuted(half_down, axis=1).ravel()
    weight = WEIGHT + arm_effect[reader] + DOWN * down
    weight += READER_SD * readiness[reader] + rng.normal(0, RESIDUAL_SD, len(reader))
    initial = rng.lognormal(7, 0.2, len(reader))
    direction = np.where(down, -1, 1)
    advice = initial * (1 + direction * rng.uniform(0.1, 0.2, len(reader)))
    final = initial + weight * (advice - initial)

    columns = {"reader": reader, "case": case, "initial": initial, "advice": advice, "final": final}
    for name, answers in _questionnaire_answers(readiness, rng).items():
        columns[name] = answers[reader]
    columns["arm"] = np.array(list(ARMS))[arm][reader]
    return pd.DataFrame(columns)


def _questionnaire_answers(readiness: Array, rng: Generator) -> dict[str, Array]:
    """One answer for each reader. Those who are readier to take advice also trust more."""
    readers = len(readiness)
    trust = 0.5 * readiness + np.sqrt(0.75) * rng.standard_normal(readers)
    distrust = FACTOR_CORRELATION * trust + np.sqrt(1 - FACTOR_CORRELATION**2) * rng.standard_normal(readers)
    items = np.column_stack([distrust] * 5 + [trust] * 7) * LOADINGS
    items += rng.standard_normal((readers, len(LOADINGS))) * np.sqrt(1 - LOADINGS**2)
    answers = {}
    for number, item in enumerate(items.T, start=1):
        answers[f"tpa_{number}"] = np.clip(np.round(4 + 1.2 * item), 1, 7)
    answers["certainty_before"] = rng.integers(3, 9, readers)
    answers["certainty_after"] = answers["certainty_before"] + rng.integers(-1, 3, readers)
    return answers


def latent_ratings(readers: int, positive: NDArray[np.bool_], rng: Generator) -> NDArray[np.float64]:
    """Roe and Metz's model, as 2 reads × readers × cases."""
    cases = len(positive)
    skill = rng.normal(0, SKILL_SD, (readers, 1)) + rng.normal(0, SKILL_BY_READ_SD, (2, readers, 1))
    # The variances of these four add up to 1.
    of_case = rng.normal(0, 0.3**0.5, cases)
    of_case_and_read = rng.normal(0, 0.3**0.5, (2, 1, cases))
    of_case_and_reader = rng.normal(0, 0.2**0.5, (readers, cases))
    residual = rng.normal(0, 0.2**0.5, (2, readers, cases))
    noise = of_case + of_case_and_read + of_case_and_reader + residual
    separation = SEPARATION + np.array([0, SEPARATION_GAIN])[:, None, None]
    return np.asarray(positive * (separation + skill) + noise)


def true_rating_differences() -> dict[str, float]:
    """What the second read of `latent_ratings` gains. Ratings have variance 1, and readers' skill adds its own."""
    separations = np.array([SEPARATION, SEPARATION + SEPARATION_GAIN])
    skill_variance = SKILL_SD**2 + SKILL_BY_READ_SD**2
    areas = ndtr(separations / np.sqrt(2 + skill_variance))
    sensitivities = ndtr((separations - RATING_CUT) / np.sqrt(1 + skill_variance))
    sensitivity_gain = sensitivities[1] - sensitivities[0]
    return {
        "auc": areas[1] - areas[0],
        "sensitivity": sensitivity_gain,
        "specificity": 0.0,
        "accuracy": POSITIVE_SHARE * sensitivity_gain,
    }


def ratings(readers: int = 5, cases: int = 114, seed: int = 0) -> pd.DataFrame:
    """Two ratings of each case, which count as positive from the cut on. Two cases in five are positive."""
    positive = np.arange(cases) % 5 < 2
    scores = latent_ratings(readers, positive, np.random.default_rng(seed))
    initial, final = scores.reshape(2, -1).round(1)
    reader, case = _readers_and_cases(readers, cases)
    return pd.DataFrame(
        {
            "reader": reader,
            "case": case,
            "initial_score": initial,
            "final_score": final,
            "truth": np.where(positive[case], "yes", "no"),
            "initial": np.where(initial >= RATING_CUT, "yes", "no"),
            "final": np.where(final >= RATING_CUT, "yes", "no"),
        }
    )


def _readers_and_cases(readers: int, cases: int) -> tuple[Array, Array]:
    """The reader and the case of each row, where every reader has every case."""
    return np.divmod(np.arange(readers * cases), cases)
