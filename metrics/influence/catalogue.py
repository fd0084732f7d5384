"""Every metric of the influence analysis, defined once."""

import math
from typing import Any, NamedTuple

import numpy as np

from metrics.influence import formulas as f
from metrics.influence.metric import Metric, share

NO_CHANGES = "no answer was changed"
NO_RISK = "the AI was never wrong where a reader was right"
NO_CHANCE = "the AI was never right where a reader was wrong"
NO_DISAGREEMENT = "no initial answer differed from the AI's"
NO_SPREAD = "it needs two or more readers who differ in initial accuracy"
POSITIVE = (0, math.inf)

ACCURACY = (
    Metric(
        "accuracy_gain",
        "Accuracy gain",
        "difference",
        "UER − AIER",
        "The headline: how much more often the average reader is right after the advice than before it.",
        f.gain,
        bounds=(-1, 1),
        neutral=0,
    ),
    Metric(
        "accuracy_initial",
        "Initial accuracy",
        "proportion",
        "1 − UER",
        "How often the average reader is right before the advice.",
        f.accuracy,
        bounds=(0, 1),
    ),
    share(
        "accuracy_advice",
        "AI accuracy",
        "right advice / N",
        "How often the AI is right when it recommends an answer.",
        lambda t: t.advice,
        of_cases=True,
        interval="jackknife",
    ),
    Metric(
        "accuracy_final",
        "Final accuracy",
        "proportion",
        "1 − AIER",
        "How often the average reader is right in the end.",
        lambda t: (f.accuracy(t) + f.gain(t)).clip(0, 1),
        bounds=(0, 1),
    ),
    Metric(
        "decisions_per_error_avoided",
        "Decisions per error avoided",
        "score",
        "1 / (UER − AIER)",
        "Aided decisions that it takes, on balance, to avoid one error. Lower is better.",
        lambda t: f.reciprocal(t, f.gain(t)),
        undefined="accuracy did not rise",
        bounds=(1, math.inf),
        follows=("accuracy_gain", f.reciprocal),
    ),
)


def by_class(stage: str, who: str, **more: Any) -> tuple[Metric, Metric]:
    """Sensitivity and specificity of `initial`, `advice` or `final`."""
    return (
        share(
            f"sensitivity_{stage}",
            f"{who} sensitivity",
            f"positive `{stage}` answers / decisions on positive cases",
            "How often a positive case is called positive.",
            lambda t: getattr(t, f"{stage}_hits"),
            lambda t: t.positives,
            "no case is positive",
            needs_positive=True,
            **more,
        ),
        share(
            f"specificity_{stage}",
            f"{who} specificity",
            f"`{stage}` answers neither positive nor uncertain / decisions on the other cases",
            "How often any other case is called something other than positive.",
            lambda t: getattr(t, f"{stage}_passes"),
            lambda t: t.negatives,
            "every case is positive",
            needs_positive=True,
            **more,
        ),
    )


BY_CLASS = (
    *by_class("initial", "Initial", interval="wider"),
    *by_class("advice", "AI", of_cases=True, interval="jackknife"),
    *by_class("final", "Final", interval="wider"),
)

FRAMEWORK = (
    share(
        "percent_agreement",
        "Agreement",
        "FHD same as AI / N",
        "How often the final answer is the AI's. High even for readers who ignore the AI, if both are accurate.",
        lambda t: t.agreed,
    ),
    share(
        "error_rate_in_agreement",
        "Error rate in agreement",
        "(FHD same as AI, and wrong) / FHD same as AI",
        "How often reader and AI are wrong when they agree. Lower is better.",
        lambda t: t.agreed_wrongly,
        lambda t: t.agreed,
        "no final answer was the AI's",
        interval="jackknife",
    ),
    share(
        "dominance_strength",
        "Dominance strength",
        "changed / N",
        "How often readers change their answer, in any direction.",
        lambda t: t.changed,
    ),
    Metric(
        "dominance_orientation",
        "Dominance orientation",
        "score",
        "(made right − made wrong) / changed",
        "From −1, every change for the worse, to 1, every change for the better. From wrong to wrong counts 0.",
        lambda t: t.changed_net / t.changed,
        lambda t: t.changed,
        NO_CHANGES,
        (-1, 1),
        neutral=0,
    ),
    share(
        "deference_strength",
        "Deference strength",
        "changed to the AI's answer / N",
        "How often readers give up their own answer for the AI's.",
        lambda t: t.deferred,
    ),
    Metric(
        "deference_orientation",
        "Deference orientation",
        "score",
        "(made right − made wrong) / changed, among changes to the AI's answer",
        "From −1 to 1. Above 0, following the AI helped more often than it harmed.",
        lambda t: t.deferred_net / t.deferred,
        lambda t: t.deferred,
        "no answer was changed to the AI's",
        (-1, 1),
        neutral=0,
    ),
    Metric(
        "decision_impact",
        "Decision impact",
        "ratio",
        "odds(N·UER) / odds(N·AIER)",
        "The odds of an error before the advice over those after it. Above 1, the AI helped.",
        lambda t: f.impact(t, f.gain(t)),
        bounds=POSITIVE,
        neutral=1,
        unseen=f.unseen_impact,
    ),
    Metric(
        "team_effect",
        "Team effect",
        "score",
        "(UER − AIER) / SD of the readers' HD1 accuracy",
        "The gain in units of how much readers differ (Glass's Δ). It grows with the number of cases that each reads.",
        lambda t: f.gain(t) / f.deviation(t),
        undefined=NO_SPREAD,
        neutral=0,
        interval="jackknife",
        unseen=f.unseen_effect,
    ),
    Metric(
        "nnd",
        "Number needed of decisions",
        "count",
        "ceil(1 / (Φ(team effect − Φ⁻¹(UER)) − (1 − UER)))",
        "The team effect on another scale; lower is a larger effect. It is not a count of decisions or of errors.",
        lambda t: f.needed(t, f.gain(t) / f.deviation(t)),
        undefined="the team effect is undefined or not positive",
        bounds=(1, math.inf),
        follows=("team_effect", f.needed),
    ),
    Metric(
        "appropriate_reliance",
        "Appropriate reliance",
        "proportion",
        "(011 + 101 + 001 + 111 with confidence up + 000 unchanged with confidence down) / N",
        "How often the advice moved answer or confidence the right way, or wrong advice was withstood.",
        f.reliance,
        bounds=(0, 1),
    ),
    Metric(
        "automation_bias",
        "Automation bias",
        "ratio",
        "odds(100 with FHD same as AI) / odds(101)",
        "Right answers lost to wrong advice, against those kept. It passes 1 only when most are lost, "
        "so a value below 1 is not an absence of bias.",
        lambda t: f.bias(t.lost, t.p101, t.n),
        lambda t: t.lost + t.p101,
        "no right answer was either kept against wrong advice or given up for it",
        POSITIVE,
        neutral=1,
        unseen=lambda t, unseen: f.unseen_bias(t.lost, t.p101, unseen),
        one_sided=lambda t: t.lost * t.p101 == 0,
    ),
    Metric(
        "self_anchoring_bias",
        "Self-anchoring bias",
        "ratio",
        "odds(010 unchanged) / odds(011)",
        "Wrong answers kept against right advice, against those put right. It passes 1 only when most are kept, "
        "so a value below 1 is not an absence of bias.",
        lambda t: f.bias(t.ignored, t.p011, t.n),
        lambda t: t.ignored + t.p011,
        "no wrong answer was either kept against right advice or given up for it",
        POSITIVE,
        neutral=1,
        unseen=lambda t, unseen: f.unseen_bias(t.ignored, t.p011, unseen),
        one_sided=lambda t: t.ignored * t.p011 == 0,
    ),
    Metric(
        "appropriate_influence",
        "Appropriate influence",
        "score",
        "1 − (1 − appropriate reliance) / (1 − E)",
        "Appropriate reliance beyond chance, at most 1. It follows confidence more than accuracy.",
        lambda t: f.beyond_chance(t, f.reliance(t)),
        undefined="readers were always right and the AI always wrong, so chance explains everything",
        bounds=(-math.inf, 1),
        neutral=0,
        unseen=f.unseen_influence,
    ),
    Metric(
        "influence_index",
        "Influence index",
        "score",
        "mean over readers of κ(FHD, AI) − κ(HD1, AI)",
        "How much closer to the AI readers come, for better or worse. κ is on right and wrong, "
        "and a reader whose advice was all right or all wrong is left out.",
        lambda t: t.agreement_gains / t.mixed_readers,
        undefined="no reader met both right and wrong advice",
        bounds=(-2, 2),
        neutral=0,
        interval="wider",
    ),
)

RELATED = (
    share(
        "switch_fraction",
        "Switch fraction",
        "changed to the AI's answer / initial disagreements",
        "How often readers give way when the AI disagrees with them.",
        lambda t: t.switched,
        lambda t: t.disagreed,
        NO_DISAGREEMENT,
    ),
    share(
        "accuracy_wid",
        "Accuracy with initial disagreement",
        "finally right / initial disagreements",
        "How often a disagreement with the AI ends in the right answer.",
        lambda t: t.disagreed_right,
        lambda t: t.disagreed,
        NO_DISAGREEMENT,
    ),
    share(
        "rair",
        "Relative AI reliance",
        "011 / (011 + 010)",
        "How often right advice puts a wrong answer right.",
        lambda t: t.p011,
        lambda t: t.p011 + t.p010,
        NO_CHANCE,
    ),
    share(
        "rsr",
        "Relative self-reliance",
        "101 / (101 + 100)",
        "How often a right answer survives wrong advice.",
        lambda t: t.p101,
        lambda t: t.p101 + t.p100,
        NO_RISK,
    ),
    Metric(
        "aor",
        "Appropriateness of reliance",
        "count",
        "1 when `rair` and `rsr` are both 1, else 0",
        "Whether reliance was perfect. It has no interval.",
        f.both_perfect,
        undefined=f"{NO_CHANCE}, or never wrong where a reader was right",
        bounds=(0, 1),
        interval="none",
    ),
    share(
        "agreement_with_right_advice",
        "Agreement with right advice",
        "FHD same as AI where it was right / right advice",
        "Brachman's appropriate reliance: how often right advice is the final answer.",
        lambda t: t.agreed_with_right,
        lambda t: t.advice,
        "the AI was never right",
    ),
    share(
        "right_switches",
        "Right switches",
        "011 / N",
        "Guo's appropriate reliance: how often a decision is put right by the AI.",
        lambda t: t.p011,
    ),
    Metric(
        "failure_detection",
        "Failure detection",
        "ratio",
        "share of wrong advice rejected / share of right advice rejected",
        "Above 1, readers turn down wrong advice more readily than right advice.",
        f.detection,
        lambda t: t.n - t.advice,
        "it needs wrong advice, and right advice that was rejected",
        POSITIVE,
        neutral=1,
        unseen=f.unseen_detection,
    ),
)

RELIANCE_RATE = share(
    "reliance_rate",
    "Reliance rate",
    "FHD same as AI / N, in each window of 10 consecutive cases",
    "Agreement as the study goes on. It needs the column `position`.",
    lambda t: t.agreed,
)

SECONDS = Metric(
    "seconds",
    "Time on a case",
    "seconds",
    "mean of the visible seconds on all of a case's steps, in the sitting of its final decision",
    "Given for each arm, with no time left out.",
    lambda t: t.seconds / t.timed,
    lambda t: t.timed,
    "no times were recorded",
    POSITIVE,
)

TYPICAL_SECONDS = Metric(
    "seconds_geometric",
    "Geometric mean time",
    "ratio",
    "geometric mean of the same, over times above 0",
    "A few very long times move it less than the mean. Two arms' are compared as `seconds_ratio`.",
    lambda t: np.exp(t.log_seconds / t.logged),
    lambda t: t.logged,
    "no times were recorded",
    POSITIVE,
    interval="jackknife",
)

PROFILE_METRICS = (*ACCURACY, *BY_CLASS, *FRAMEWORK, *RELATED)
METRICS = {metric.id: metric for metric in (*PROFILE_METRICS, RELIANCE_RATE, SECONDS, TYPICAL_SECONDS)}


class Pattern(NamedTuple):
    name: str
    bias: str


# Whether HD1, the advice and FHD were right, as named in Table 2 of Campagner et al.
PATTERN_NAMES = {
    "000": Pattern("detrimental reliance", "automation complacency"),
    "001": Pattern("beneficial under-reliance", "extreme algorithmic aversion"),
    "010": Pattern("detrimental self-reliance", "self-anchoring bias"),
    "011": Pattern("beneficial over-reliance", "algorithm appreciation"),
    "100": Pattern("detrimental over-reliance", "automation bias"),
    "101": Pattern("beneficial self-reliance", "algorithmic aversion"),
    "110": Pattern("detrimental under-reliance", "extreme algorithmic aversion"),
    "111": Pattern("beneficial reliance", "confirmation bias"),
}
