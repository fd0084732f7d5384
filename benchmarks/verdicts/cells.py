"""The designs that are simulated, and the claims that are counted in each. All but those of `power` are false."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from benchmarks.verdicts.trials import Cell, differed, helped, learned, plan
from harness.simulated import designs
from harness.simulated.designs import Change
from harness.simulated.worlds import Answers, Estimates, Ratings
from metrics.statistics.logistic import fit_logistic

MARGIN, SECONDS_MARGIN = 0.05, 5.0
POSITIVE = {"positive": "yes"}
NEW_ARM = "arm=new vs control"
PAIRED = ("accuracy_gain", "accuracy_difference", "sensitivity_difference", "specificity_difference")
FINAL = ("accuracy_final_difference", "sensitivity_final_difference", "specificity_final_difference")

CEILING = Answers(20, 20, 20, accuracy=0.95, follow_right=0.7, follow_wrong=0.7).alike()
FEW_POSITIVES = Answers(10, 10, 60, accuracy=0.97, follow_right=0.7, follow_wrong=0.7).alike()
NO_EFFECT = Answers(24, 50, 50, follow_right=0, follow_wrong=0, difficulty_spread=1)
# Most readers hardly ever take the advice of an AI that is worse than they are, and a few nearly always do.
FOLLOWERS = Answers(10, 50, 50, accuracy=0.85, follow_right=0.25, follow_wrong=0.25, readiness_spread=2)


def paired(world: Answers, gain: float, *changes: Change) -> Cell:
    """Readers decide twice, and the true gain is 0 or lies on the margin."""
    checks = [plan(*PAIRED, margin=-gain)] if gain else [plan(*PAIRED, "decision_impact"), helped]
    if gain and not world.hopeless:
        errors = 1 - world.accuracy, 1 - world.accuracy - gain
        checks.append(plan("decision_impact", margin=errors[0] / (1 - errors[0]) * (1 - errors[1]) / errors[1]))
    return Cell(world.with_gain(gain), ["influence", "mrmc"], checks, changes, POSITIVE)


def rated(world: Ratings, gain: float) -> Cell:
    return Cell(world.with_gain(gain), ["mrmc"], [plan("auc_difference", margin=-gain or None)], options=POSITIVE)


def between_arms(world: Answers, *changes: Change, on_margin: bool = False, group: str | None = NEW_ARM) -> Cell:
    margin, seconds_margin = (MARGIN, SECONDS_MARGIN) if on_margin else (None, None)
    checks = [plan(*FINAL, margin=margin, group=group), plan("seconds_difference", margin=seconds_margin, group=group)]
    return Cell(world, ["influence"], checks, changes, POSITIVE | {"primary": FINAL[0]})


def uneven_arm(readers: int) -> Cell:
    """On average the arm is like the 16 controls, but a few of its readers are very slow or very inaccurate."""
    world = replace(NO_EFFECT, readers=readers + 16, positives=20, negatives=20, accuracy=0.9).alike()
    changes = designs.arms(readers), designs.new_arm_varies_in_pace, designs.a_few_of_the_new_arm_guess
    return between_arms(world, *changes)


def odds_margins(world: Answers) -> dict[str, Any]:
    """Margins that equal the odds ratios of a very large study."""
    study = replace(world, readers=300, positives=1500, negatives=1500).study(np.random.default_rng(0))

    def odds_ratio(rows: Any) -> float:
        right = [(rows[read] == rows.truth).to_numpy() for read in ("initial", "final")]
        reader, case = rows.reader.to_numpy(), rows.case.to_numpy()
        return float(np.exp(fit_logistic(right[0], right[1], reader, case).log_odds_ratio))

    return {"safety_margin": odds_ratio(study[study.advice != study.truth])}


def safety(world: Answers) -> Cell:
    checks = [plan("safety_or", "safety_or_wrong_advice")]
    return Cell(world, ["hybrid"], checks, options=partial(odds_margins, world))


def weights(world: Estimates, group: str = NEW_ARM) -> Cell:
    return Cell(world, ["advice"], [plan("woa_difference", group=group)])


CELLS = {
    "ceiling": paired(CEILING, 0),
    "ceiling-80-cases": paired(replace(CEILING, readers=10, positives=40, negatives=40), 0),
    "few-positives": paired(FEW_POSITIVES, -MARGIN),
    "few-positives-20": paired(replace(FEW_POSITIVES, positives=20, negatives=35), -MARGIN),
    "persuasive-errors": paired(Answers(15, 20, 20, accuracy=0.85, follow_right=0.3, follow_wrong=0.9), 0),
    "hopeless-cases": paired(replace(FEW_POSITIVES, positives=25, negatives=25, hopeless=0.2), -MARGIN),
    "one-large-patient": paired(Answers(10, 50, 50, patients=[25, *[4] * 3, *[3] * 21]), 0),
    "few-followers": paired(FOLLOWERS, -MARGIN),
    "few-credulous": paired(Answers(10, 60, 60, accuracy=0.8, follow_wrong=0.05, credulous=0.15), 0),
    "drop-outs": paired(Answers(8, 30, 30, accuracy=0.85), 0, designs.half_stop_early),
    "blank-errors": paired(Answers(12, 30, 30), 0, designs.aided_errors_left_blank),
    "sparse": paired(Answers(40, 40, 160, accuracy=0.9), -MARGIN, designs.sparse),
    "auc-ceiling": rated(Ratings(10, 15, 40, area=0.97, pull=1.5), 0),
    "auc-few-positives": rated(Ratings(6, 10, 60, area=0.92, pull=1.5), -MARGIN),
    "auc-three-readers": rated(Ratings(3, 40, 40, area=0.85, pull=1), 0),
    "arms-advice-missing": between_arms(NO_EFFECT, designs.arms(12), designs.no_advice_on_the_hardest_fifth),
    "arms-drop-outs": between_arms(
        replace(NO_EFFECT, positives=30, negatives=30), designs.arms(12), designs.new_arm_stops_before_the_hard_cases
    ),
    "arms-blank-errors": between_arms(
        replace(NO_EFFECT, positives=30, negatives=30), designs.arms(12), designs.aided_errors_left_blank
    ),
    "arms-fatigue": between_arms(
        replace(NO_EFFECT, positives=40, negatives=40, accuracy=0.85),
        designs.arms(12),
        designs.new_arm_stops_before_it_tires,
    ),
    "arms-unequal": between_arms(Answers(30, 15, 25, accuracy=0.9).with_gain(0), designs.arms(6)),
    "arms-few-positives": between_arms(
        replace(FEW_POSITIVES, readers=20, negatives=30).with_gain(-MARGIN),
        designs.arms(10, slower=SECONDS_MARGIN),
        on_margin=True,
    ),
    "arms-own-cases": between_arms(CEILING.with_gain(0), designs.arms(10), designs.arms_on_their_own_cases),
    "arms-withheld": between_arms(CEILING.with_gain(0), designs.withheld, group=None),
    "arms-uneven-6": uneven_arm(6),
    "arms-uneven-12": uneven_arm(12),
    "odds-no-influence": Cell(
        Answers(8, 15, 15, follow_right=0, follow_wrong=0, afresh=True),
        ["hybrid"],
        [plan("influence_or", "accuracy_or", "effectiveness_or")],
    ),
    "odds-ceiling": Cell(replace(CEILING, readers=12, accuracy=0.9).with_gain(0), ["hybrid"], [plan("accuracy_or")]),
    "odds-safety": safety(Answers(12, 25, 25, advice_accuracy=0.88, follow_right=0.7, follow_wrong=0.3)),
    "woa-within-readers": weights(Estimates(30, 24, reader_by_arm=0.2 * np.sqrt(2))),
    "woa-unequal-arms": weights(Estimates(30, 24, new_readers=8, reader_spreads=(0.1, 0.25))),
    "woa-own-cases": weights(Estimates(30, 24, new_readers=15, own_cases=True, case_spread=0.2)),
    "woa-direction": weights(Estimates(30, 24, 15, case_spread=0.1, direction_by_case=True), "direction=down vs up"),
    "groups-of-readers": Cell(
        Answers(25, 15, 15, accuracy=0.9), ["influence"], [differed], [designs.few_experts], {"by": ["group"]}
    ),
    "groups-of-cases": Cell(
        replace(CEILING, readers=12, positives=45, negatives=45).with_gain(0),
        ["influence"],
        [differed],
        [designs.a_rare_kind_of_case],
        {"by": ["group"]},
    ),
    "groups-by-skill": Cell(Answers(21, 10, 10, skill_spread=0), ["influence"], [differed], options={"by": ["skill"]}),
    "learning": Cell(Answers(24, 30, 30, skill_spread=0.7), ["influence"], [learned], [designs.weakest_third_stop]),
    "power-21x20": Cell(
        Answers(21, 10, 10, advice_accuracy=0.85),
        ["influence"],
        [plan("accuracy_gain", "decision_impact")],
        earlier_power={"accuracy_gain superior": 30.7, "decision_impact superior": 25.1},
    ),
    "power-12x120": Cell(
        Answers(12, 50, 70, accuracy=0.75, advice_accuracy=0.85),
        ["influence", "mrmc"],
        [plan(*PAIRED)],
        options=POSITIVE,
        earlier_power={
            "accuracy_gain superior": 56.6,
            "accuracy_difference superior": 56.3,
            "sensitivity_difference superior": 32.7,
            "specificity_difference superior": 40.1,
        },
    ),
    "power-margin": Cell(
        Answers(10, 60, 60, accuracy=0.8, follow_wrong=0.35).with_gain(0),
        ["influence", "mrmc"],
        [plan(*PAIRED[:3], margin=MARGIN)],
        options=POSITIVE,
        earlier_power={
            "accuracy_gain non-inferior": 57.8,
            "accuracy_difference non-inferior": 60.2,
            "sensitivity_difference non-inferior": 41.4,
        },
    ),
    "power-auc": Cell(
        Ratings(6, 50, 50, advice_accuracy=0.75, pull=0.35),
        ["mrmc"],
        [plan("auc_difference")],
        options=POSITIVE,
        earlier_power={"auc_difference superior": 88.7},
    ),
    "power-arms": Cell(
        Answers(24, 30, 30, advice_accuracy=0.88, follow_right=0.6),
        ["influence"],
        [plan(FINAL[0], "seconds_difference", group=NEW_ARM)],
        [designs.arms(12, slower=-10)],
        {"primary": FINAL[0]},
        {"accuracy_final_difference superior": 73.6, "seconds_difference superior": 59.4},
    ),
    "power-groups": Cell(
        Answers(20, 30, 30, advice_accuracy=0.85),
        ["influence"],
        [differed],
        [designs.half_hardly_listen],
        {"by": ["group"]},
        {"accuracy_gain differed upwards": 45.5},
    ),
    "power-odds": Cell(
        Answers(12, 25, 25, advice_accuracy=0.85),
        ["hybrid"],
        [plan("accuracy_or")],
        earlier_power={"accuracy_or superior": 54.3},
    ),
    "power-woa": Cell(
        Estimates(60, 8, 30, effect=0.1),
        ["advice"],
        [plan("woa_difference", group=NEW_ARM)],
        earlier_power={"woa_difference higher": 62.6},
    ),
}
