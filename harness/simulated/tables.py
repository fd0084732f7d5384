"""Simulated tables in the shapes of the papers' studies, with effects that are known."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metrics.simulation import simulate

ARMS = {"control": 0.0, "counterfactual": 0.10, "feature_importance": 0.04}
WEIGHT, DOWN, READER_SD, RESIDUAL_SD = 0.55, 0.06, 0.15, 0.25
LOADINGS = np.array([0.85, 0.8, 0.85, 0.75, 0.8, 0.8, 0.6, 0.7, 0.8, 0.8, 0.8, 0.55])
FACTOR_CORRELATION = -0.3


def polyps(readers: int = 21, cases: int = 504, seed: int = 0) -> pd.DataFrame:
    """With abstentions, expertise, times and the AI's label on each frame."""
    rng = np.random.default_rng(seed)
    frame = simulate(readers, cases, seed=rng, labels=("non-adenoma", "adenoma"), levels=4)
    reader, case = np.divmod(np.arange(len(frame)), cases)
    steady, abstained = rng.random(cases), (rng.random(cases) < 0.13)[case]
    clips = [
        "|".join(["analysing", *np.where(rng.random(30) < 0.7 + 0.3 * share, advice, "uncertain")])
        for share, advice in zip(steady, frame["advice"][:cases], strict=True)
    ]
    return frame.assign(
        expertise=np.where(reader % 2, "expert", "non-expert"),
        advice=frame["advice"].mask(abstained, "uncertain"),
        final=frame["final"].mask(abstained, frame["initial"]),
        advice_frames=np.array(clips, dtype=object)[case],
        perceived_advice_confidence=np.clip(np.ceil(4 * steady[case] + rng.normal(0, 0.6, len(case))), 1, 4),
        initial_seconds=rng.lognormal(3.5 - 0.1 * frame["initial_confidence"], 0.6),
        final_seconds=rng.lognormal(3.5 - 0.1 * frame["final_confidence"], 0.6),
    )


def prices(readers: int = 380, cases: int = 6, seed: int = 0) -> pd.DataFrame:
    """Three arms, advice 10 to 20% from the reader's own estimate, a trust scale, and certainty before and after."""
    rng = np.random.default_rng(seed)
    reader, case = np.divmod(np.arange(readers * cases), cases)
    arm, readiness = np.arange(readers) % len(ARMS), rng.standard_normal(readers)
    down = rng.permuted(np.tile(np.arange(cases) % 2, (readers, 1)), axis=1).ravel()
    weight = WEIGHT + np.array(list(ARMS.values()))[arm][reader] + DOWN * down
    weight += READER_SD * readiness[reader] + rng.normal(0, RESIDUAL_SD, len(reader))
    initial = rng.lognormal(7, 0.2, len(reader))
    advice = initial * (1 + (1 - 2 * down) * rng.uniform(0.1, 0.2, len(reader)))

    trust = 0.5 * readiness + np.sqrt(0.75) * rng.standard_normal(readers)
    distrust = FACTOR_CORRELATION * trust + np.sqrt(1 - FACTOR_CORRELATION**2) * rng.standard_normal(readers)
    items = np.column_stack([distrust] * 5 + [trust] * 7) * LOADINGS
    items += rng.standard_normal((readers, 12)) * np.sqrt(1 - LOADINGS**2)
    certainty = rng.integers(3, 9, readers)
    own = {f"tpa_{n}": np.clip(np.round(4 + 1.2 * item), 1, 7) for n, item in enumerate(items.T, 1)}
    own |= {"certainty_before": certainty, "certainty_after": certainty + rng.integers(-1, 3, readers)}
    own["arm"] = np.array(list(ARMS))[arm]
    decisions = {"initial": initial, "advice": advice, "final": initial + weight * (advice - initial)}
    return pd.DataFrame({"reader": reader, "case": case} | decisions | {name: own[name][reader] for name in own})


def latent_ratings(
    readers: int, positive: NDArray[np.bool_], rng: np.random.Generator, shift: float = 0.3, spread: float = 1.0
) -> NDArray[np.float64]:
    """Roe and Metz's model, as 2 reads × readers × cases. `spread` scales how much readers differ."""
    cases = len(positive)
    skill = spread * (rng.normal(0, 0.25, (readers, 1)) + rng.normal(0, 0.15, (2, readers, 1)))
    noise = rng.normal(0, 0.3**0.5, cases) + rng.normal(0, 0.3**0.5, (2, 1, cases))
    noise = noise + rng.normal(0, 0.2**0.5, (readers, cases)) + rng.normal(0, 0.2**0.5, (2, readers, cases))
    return np.asarray(positive * (1.2 + np.array([0, shift])[:, None, None] + skill) + noise)


def ratings(readers: int = 5, cases: int = 114, seed: int = 0) -> pd.DataFrame:
    """Two ratings of each case, positive from 0.6."""
    positive = np.arange(cases) % 5 < 2
    initial, final = latent_ratings(readers, positive, np.random.default_rng(seed)).reshape(2, -1).round(1)
    reader, case = np.divmod(np.arange(readers * cases), cases)
    columns = {"truth": positive[case], "initial": initial >= 0.6, "final": final >= 0.6}
    labels = {name: np.where(values, "yes", "no") for name, values in columns.items()}
    return pd.DataFrame({"reader": reader, "case": case, "initial_score": initial, "final_score": final} | labels)
