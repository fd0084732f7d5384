"""The earlier measures of reliance that Campagner et al. list in their Table 1."""

from metrics.influence import formulas
from metrics.influence.metric import POSITIVE_NUMBERS, Metric, proportion

NO_RISK = "the AI was never wrong where a reader was right"
NO_CHANCE = "the AI was never right where a reader was wrong"
NO_DISAGREEMENT = "no initial answer differed from the AI's"

RELATED = (
    proportion(
        id="switch_fraction",
        name="Switch fraction",
        formula="changed to the AI's answer / initial disagreements",
        reading="How often readers give way when the AI disagrees with them.",
        count=lambda totals: totals.switched,
        out_of=lambda totals: totals.disagreed,
        undefined=NO_DISAGREEMENT,
    ),
    proportion(
        id="accuracy_wid",
        name="Accuracy with initial disagreement",
        formula="finally right / initial disagreements",
        reading="How often a disagreement with the AI ends in the right answer.",
        count=lambda totals: totals.disagreed_right,
        out_of=lambda totals: totals.disagreed,
        undefined=NO_DISAGREEMENT,
    ),
    proportion(
        id="rair",
        name="Relative AI reliance",
        formula="011 / (011 + 010)",
        reading="How often right advice puts a wrong answer right.",
        count=lambda totals: totals.p011,
        out_of=lambda totals: totals.p011 + totals.p010,
        undefined=NO_CHANCE,
    ),
    proportion(
        id="rsr",
        name="Relative self-reliance",
        formula="101 / (101 + 100)",
        reading="How often a right answer survives wrong advice.",
        count=lambda totals: totals.p101,
        out_of=lambda totals: totals.p101 + totals.p100,
        undefined=NO_RISK,
    ),
    Metric(
        id="aor",
        name="Appropriateness of reliance",
        kind="count",
        formula="1 when `rair` and `rsr` are both 1, else 0",
        reading="Whether reliance was perfect. It has no interval.",
        value=formulas.perfect_reliance,
        undefined=f"{NO_CHANCE}, or never wrong where a reader was right",
        bounds=(0, 1),
        interval="none",
    ),
    proportion(
        id="agreement_with_right_advice",
        name="Agreement with right advice",
        formula="FHD same as AI where it was right / right advice",
        reading="Brachman's appropriate reliance: how often right advice is the final answer.",
        count=lambda totals: totals.agreed_with_right,
        out_of=lambda totals: totals.advice,
        undefined="the AI was never right",
    ),
    proportion(
        id="right_switches",
        name="Right switches",
        formula="011 / N",
        reading="Guo's appropriate reliance: how often a decision is put right by the AI.",
        count=lambda totals: totals.p011,
    ),
    Metric(
        id="failure_detection",
        name="Failure detection",
        kind="ratio",
        formula="share of wrong advice rejected / share of right advice rejected",
        reading="Above 1, readers turn down wrong advice more readily than right advice.",
        value=formulas.failure_detection,
        decisions=lambda totals: totals.n - totals.advice,
        undefined="it needs wrong advice, and right advice that was rejected",
        bounds=POSITIVE_NUMBERS,
        neutral=1,
        exact_limits=formulas.exact_detection_limits,
    ),
)

RELIANCE_RATE = proportion(
    id="reliance_rate",
    name="Reliance rate",
    formula="FHD same as AI / N, in each window of 10 consecutive cases",
    reading="Agreement as the study goes on. It needs the column `position`.",
    count=lambda totals: totals.agreed,
)
