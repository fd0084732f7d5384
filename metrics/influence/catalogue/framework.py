"""The 14 metrics of Campagner et al."""

import math

from metrics.influence import formulas
from metrics.influence.metric import POSITIVE_NUMBERS, Derivation, Metric, proportion

FRAMEWORK = (
    proportion(
        id="percent_agreement",
        name="Agreement",
        formula="FHD same as AI / N",
        reading=(
            "How often the final answer is the AI's. High even for readers who ignore the AI, if both are accurate."
        ),
        count=lambda totals: totals.agreed,
    ),
    proportion(
        id="error_rate_in_agreement",
        name="Error rate in agreement",
        formula="(FHD same as AI, and wrong) / FHD same as AI",
        reading="How often reader and AI are wrong when they agree. Lower is better.",
        count=lambda totals: totals.agreed_wrongly,
        out_of=lambda totals: totals.agreed,
        undefined="no final answer was the AI's",
        interval="jackknife",
    ),
    proportion(
        id="dominance_strength",
        name="Dominance strength",
        formula="changed / N",
        reading="How often readers change their answer, in any direction.",
        count=lambda totals: totals.changed,
    ),
    Metric(
        id="dominance_orientation",
        name="Dominance orientation",
        kind="score",
        formula="(made right − made wrong) / changed",
        reading="From −1, every change for the worse, to 1, every change for the better. From wrong to wrong counts 0.",
        value=lambda totals: totals.changed_net / totals.changed,
        decisions=lambda totals: totals.changed,
        undefined="no answer was changed",
        bounds=(-1, 1),
        neutral=0,
    ),
    proportion(
        id="deference_strength",
        name="Deference strength",
        formula="changed to the AI's answer / N",
        reading="How often readers give up their own answer for the AI's.",
        count=lambda totals: totals.deferred,
    ),
    Metric(
        id="deference_orientation",
        name="Deference orientation",
        kind="score",
        formula="(made right − made wrong) / changed, among changes to the AI's answer",
        reading="From −1 to 1. Above 0, following the AI helped more often than it harmed.",
        value=lambda totals: totals.deferred_net / totals.deferred,
        decisions=lambda totals: totals.deferred,
        undefined="no answer was changed to the AI's",
        bounds=(-1, 1),
        neutral=0,
    ),
    Metric(
        id="decision_impact",
        name="Decision impact",
        kind="ratio",
        formula="odds(N·UER) / odds(N·AIER)",
        reading="The odds of an error before the advice over those after it. Above 1, the AI helped.",
        value=lambda totals: formulas.decision_impact(totals, formulas.accuracy_gain(totals)),
        bounds=POSITIVE_NUMBERS,
        neutral=1,
        exact_limits=formulas.exact_impact_limits,
    ),
    Metric(
        id="team_effect",
        name="Team effect",
        kind="score",
        formula="(UER − AIER) / SD of the readers' HD1 accuracy",
        reading=(
            "The gain in units of how much readers differ (Glass's Δ). "
            "It grows with the number of cases that each reads."
        ),
        value=formulas.team_effect,
        undefined="it needs two or more readers who differ in initial accuracy",
        neutral=0,
        interval="jackknife",
        exact_limits=formulas.exact_team_effect_limits,
    ),
    Metric(
        id="nnd",
        name="Number needed of decisions",
        kind="count",
        formula="ceil(1 / (Φ(team effect − Φ⁻¹(UER)) − (1 − UER)))",
        reading=(
            "The team effect on another scale; lower is a larger effect. It is not a count of decisions or of errors."
        ),
        value=lambda totals: formulas.number_needed(totals, formulas.team_effect(totals)),
        undefined="the team effect is undefined or not positive",
        bounds=(1, math.inf),
        derived=Derivation("team_effect", formulas.number_needed),
    ),
    Metric(
        id="appropriate_reliance",
        name="Appropriate reliance",
        kind="proportion",
        formula="(011 + 101 + 001 + 111 with confidence up + 000 unchanged with confidence down) / N",
        reading="How often the advice moved answer or confidence the right way, or wrong advice was withstood.",
        value=formulas.appropriate_reliance,
        bounds=(0, 1),
    ),
    Metric(
        id="automation_bias",
        name="Automation bias",
        kind="ratio",
        formula="odds(100 with FHD same as AI) / odds(101)",
        reading=(
            "Right answers lost to wrong advice, against those kept. It passes 1 only when most are lost, "
            "so a value below 1 is not an absence of bias."
        ),
        value=lambda totals: formulas.bias_ratio(totals.lost, totals.p101, totals.n),
        decisions=lambda totals: totals.lost + totals.p101,
        undefined="no right answer was either kept against wrong advice or given up for it",
        bounds=POSITIVE_NUMBERS,
        neutral=1,
        exact_limits=lambda totals, unseen: formulas.exact_bias_limits(totals.lost, totals.p101, unseen),
        has_zero_count=lambda totals: totals.lost * totals.p101 == 0,
    ),
    Metric(
        id="self_anchoring_bias",
        name="Self-anchoring bias",
        kind="ratio",
        formula="odds(010 unchanged) / odds(011)",
        reading=(
            "Wrong answers kept against right advice, against those put right. It passes 1 only when most are kept, "
            "so a value below 1 is not an absence of bias."
        ),
        value=lambda totals: formulas.bias_ratio(totals.ignored, totals.p011, totals.n),
        decisions=lambda totals: totals.ignored + totals.p011,
        undefined="no wrong answer was either kept against right advice or given up for it",
        bounds=POSITIVE_NUMBERS,
        neutral=1,
        exact_limits=lambda totals, unseen: formulas.exact_bias_limits(totals.ignored, totals.p011, unseen),
        has_zero_count=lambda totals: totals.ignored * totals.p011 == 0,
    ),
    Metric(
        id="appropriate_influence",
        name="Appropriate influence",
        kind="score",
        formula="1 − (1 − appropriate reliance) / (1 − E)",
        reading="Appropriate reliance beyond chance, at most 1. It follows confidence more than accuracy.",
        value=lambda totals: formulas.appropriate_influence(totals, formulas.appropriate_reliance(totals)),
        undefined="readers were always right and the AI always wrong, so chance explains everything",
        bounds=(-math.inf, 1),
        neutral=0,
        exact_limits=formulas.exact_influence_limits,
    ),
    Metric(
        id="influence_index",
        name="Influence index",
        kind="score",
        formula="mean over readers of κ(FHD, AI) − κ(HD1, AI)",
        reading=(
            "How much closer to the AI readers come, for better or worse. κ is on right and wrong, "
            "and a reader whose advice was all right or all wrong is left out."
        ),
        value=lambda totals: totals.agreement_gains / totals.mixed_readers,
        undefined="no reader met both right and wrong advice",
        bounds=(-2, 2),
        neutral=0,
        interval="wider",
    ),
)
