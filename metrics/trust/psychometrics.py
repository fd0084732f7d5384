"""A scale's reliability and factor structure, as results. Only complete questionnaires count."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from metrics.results import Result
from metrics.statistics import Floats, NoEstimate
from metrics.trust import factors

MOST_FACTORS = 8
READERS_PER_ITEM = 5


@dataclass(frozen=True)
class Structure:
    eigenvalues: Floats
    chance: Floats
    """The 95th centile of each eigenvalue, were the items unrelated."""
    pattern: Floats | None = None
    """The loadings, as items × factors."""
    correlations: Floats | None = None
    """Between the factors."""


def reliability_results(name: str, items: Floats) -> list[Result]:
    items = _complete_questionnaires(items)
    return [
        _reliability(f"{name}_alpha", factors.cronbach_alpha, items, "Cronbach's α; Feldt's interval"),
        _reliability(
            f"{name}_omega", factors.mcdonald_omega, items, "McDonald's ω from one minres factor; delta method"
        ),
    ]


def _reliability(
    metric: str, coefficient: Callable[[Floats], tuple[float, float, float]], items: Floats, method: str
) -> Result:
    try:
        value, low, high = coefficient(items)
    except NoEstimate as reason:
        return Result.undefined(metric, reason, n=len(items))
    note = "negative: check which items are reversed" if value < 0 else ""
    return Result(metric, value, low, high, n=len(items), method=method, note=note)


def factor_structure(names: list[str], answers: Floats, seed: int) -> tuple[list[Result], Structure | None]:
    """The number of factors, and each item's main loading. Reversed items load as they were asked."""
    answers = _complete_questionnaires(answers)
    n = len(answers)
    try:
        count, eigenvalues, chance = factors.parallel_analysis(answers, seed)
    except NoEstimate as reason:
        return [Result.undefined("factors", reason, n=n)], None

    note = ""
    if n < READERS_PER_ITEM * len(names):
        note = "under five readers an item: the structure is unstable"
    results = [Result("factors", count, n=n, method="Horn's parallel analysis, 95th centile", note=note)]
    try:
        pattern, correlations = _rotated_factors(answers, count)
    except NoEstimate as reason:
        results += [Result.undefined(f"main_loading:{name}", reason, n=n) for name in names]
        return results, Structure(eigenvalues, chance)

    for name, loadings in zip(names, pattern, strict=True):
        main = int(np.abs(loadings).argmax())
        method = f"minres, oblimin; factor {main + 1} of {count}"
        results.append(Result(f"main_loading:{name}", loadings[main], n=n, method=method, note=note))
    return results, Structure(eigenvalues, chance, pattern, correlations)


def _rotated_factors(answers: Floats, count: int) -> tuple[Floats, Floats]:
    if count == 0:
        raise NoEstimate("no factor stands out from chance")
    if count > MOST_FACTORS:
        raise NoEstimate(f"more than {MOST_FACTORS} factors")
    loadings = factors.minres_loadings(factors.item_correlations(answers), count)
    return factors.rotate_oblimin(loadings)


def _complete_questionnaires(answers: Floats) -> Floats:
    has_gap = np.isnan(answers).any(axis=1)
    return np.asarray(answers[~has_gap])
