"""How often readers and the AI are right."""

import math
from typing import Any

from metrics.influence import formulas
from metrics.influence.metric import Derivation, Metric, proportion

ACCURACY = (
    Metric(
        id="accuracy_gain",
        name="Accuracy gain",
        kind="difference",
        formula="UER − AIER",
        reading="The headline: how much more often the average reader is right after the advice than before it.",
        value=formulas.accuracy_gain,
        bounds=(-1, 1),
        neutral=0,
    ),
    Metric(
        id="accuracy_initial",
        name="Initial accuracy",
        kind="proportion",
        formula="1 − UER",
        reading="How often the average reader is right before the advice.",
        value=formulas.initial_accuracy,
        bounds=(0, 1),
    ),
    proportion(
        id="accuracy_advice",
        name="AI accuracy",
        formula="right advice / N",
        reading="How often the AI is right when it recommends an answer.",
        count=lambda totals: totals.advice,
        describes_ai=True,
        interval="jackknife",
    ),
    Metric(
        id="accuracy_final",
        name="Final accuracy",
        kind="proportion",
        formula="1 − AIER",
        reading="How often the average reader is right in the end.",
        value=formulas.final_accuracy,
        bounds=(0, 1),
    ),
    Metric(
        id="decisions_per_error_avoided",
        name="Decisions per error avoided",
        kind="score",
        formula="1 / (UER − AIER)",
        reading="Aided decisions that it takes, on balance, to avoid one error. Lower is better.",
        value=lambda totals: formulas.decisions_per_error(totals, formulas.accuracy_gain(totals)),
        undefined="accuracy did not rise",
        bounds=(1, math.inf),
        derived=Derivation("accuracy_gain", formulas.decisions_per_error),
    ),
)


def _sensitivity_and_specificity(column: str, who: str, **fields: Any) -> tuple[Metric, Metric]:
    """For the answers in `initial`, `advice` or `final`."""
    return (
        proportion(
            id=f"sensitivity_{column}",
            name=f"{who} sensitivity",
            formula=f"positive `{column}` answers / decisions on positive cases",
            reading="How often a positive case is called positive.",
            count=lambda totals: getattr(totals, f"{column}_true_positives"),
            out_of=lambda totals: totals.positives,
            undefined="no case is positive",
            needs_positive=True,
            **fields,
        ),
        proportion(
            id=f"specificity_{column}",
            name=f"{who} specificity",
            formula=f"`{column}` answers neither positive nor uncertain / decisions on the other cases",
            reading="How often any other case is called something other than positive.",
            count=lambda totals: getattr(totals, f"{column}_true_negatives"),
            out_of=lambda totals: totals.negatives,
            undefined="every case is positive",
            needs_positive=True,
            **fields,
        ),
    )


BY_CLASS = (
    *_sensitivity_and_specificity("initial", "Initial", interval="wider"),
    *_sensitivity_and_specificity("advice", "AI", describes_ai=True, interval="jackknife"),
    *_sensitivity_and_specificity("final", "Final", interval="wider"),
)
