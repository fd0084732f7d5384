"""How a simulated reader decides. Every function takes one decision or an array of them.

Effects are normal on the probit scale, where the mean over readers and cases has a closed form. So the rates that
a planner states are the rates that a large study shows, whatever the spreads.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

Values = Any  # a number, or an array that broadcasts to readers × cases
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

# How far doubt about one's own answer raises the chance of following the advice, as a correlation.
DOUBT = 0.5
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(96)


@dataclass(frozen=True)
class Population:
    """Readers, cases and an AI. Rates are means over readers and cases; spreads are probit standard deviations.

    Near an accuracy of 70%, a `skill_spread` of 0.3 is a standard deviation of about 9 points between readers.
    """

    accuracy: float = 0.70  # unaided
    advice_accuracy: float = 0.80
    follow_right: float = 0.55  # of disagreements in which the AI is right, the share that end with its answer
    follow_wrong: float = 0.35  # the same where the AI is wrong
    skill_spread: float = 0.3
    readiness_spread: float = 0.5
    difficulty_spread: float = 0.6
    persuasion_spread: float = 0.3
    shared_difficulty: float = 0.4  # correlation between what is hard for readers and what is hard for the AI
    second_thoughts: float = 0.02  # share of the answers otherwise kept that change for no reason
    cases_per_patient: float = 1.0
    case_likeness: float = 0.5  # correlation, between two cases of a patient, of all that belongs to the case
    reading_likeness: float = 0.2  # the same for what belongs to one reader's look at it

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name.endswith("spread"):
                if not 0 <= value < math.inf:
                    raise ValueError(f"{name} must be 0 or more, not {value}")
            elif name == "cases_per_patient":
                if not 1 <= value < math.inf:
                    raise ValueError(f"{name} must be 1 or more, not {value}")
            elif not 0 <= value <= 1:
                raise ValueError(f"{name} must lie between 0 and 1, not {value}")

    @property
    def expected_gain(self) -> float:
        """Final minus initial accuracy in a very large study with two answers to choose from."""
        difficulty, weights = NODES, WEIGHTS / WEIGHTS.sum()
        reader = ndtr((self.ease - self.difficulty_spread * difficulty) / math.hypot(1, self.skill_spread))
        shared = min(self.shared_difficulty, 0.999)
        advice = ndtr((ndtri(self.advice_accuracy) - shared * difficulty) / math.sqrt(1 - shared**2))
        followed = (1 - reader) * advice * self.follow_right - reader * (1 - advice) * self.follow_wrong
        kept_wrong = (1 - reader) * (1 - advice * self.follow_right)
        kept_right = reader * (1 - (1 - advice) * self.follow_wrong)
        return float(weights @ (followed + self.second_thoughts * (kept_wrong - kept_right)))

    @property
    def ease(self) -> float:
        """The probit of a right answer for the middle reader on the middle case."""
        return float(ndtri(self.accuracy)) * math.hypot(1, self.skill_spread, self.difficulty_spread)


DEFAULT = Population()


@dataclass(frozen=True)
class SimulatedCase:
    """A case's standard scores: how hard it is, and how convincing its advice looks."""

    difficulty: Values = 0.0
    persuasion: Values = 0.0


def draw_case(rng: np.random.Generator, size: int | None = None) -> SimulatedCase:
    return SimulatedCase(rng.standard_normal(size), rng.standard_normal(size))


def another(rng: np.random.Generator, answer: Values, options: int) -> Integers:
    """Any of the answers 0 to options − 1 but this one."""
    return np.asarray((answer + rng.integers(1, max(options, 2), np.shape(answer))) % options)


def advise(rng: np.random.Generator, people: Population, case: SimulatedCase, truth: Values, options: int) -> Integers:
    """The AI's answer to each case."""
    shared = people.shared_difficulty
    trouble = shared * case.difficulty + math.sqrt(1 - shared**2) * rng.standard_normal(np.shape(truth))
    return np.where(trouble < ndtri(people.advice_accuracy), truth, another(rng, truth, options))


def first_answer(
    rng: np.random.Generator, people: Population, skill: Values, case: SimulatedCase, truth: Values, options: int
) -> tuple[Integers, Floats]:
    """The unaided answer, and the reader's doubt as a standard score."""
    ease = people.ease + people.skill_spread * skill - people.difficulty_spread * case.difficulty
    truth = np.broadcast_to(truth, np.shape(ease))
    right = rng.standard_normal(np.shape(ease)) < ease
    return np.where(right, truth, another(rng, truth, options)), np.asarray(rng.standard_normal(np.shape(ease)))


def pull(
    rng: np.random.Generator, people: Population, readiness: Values, case: SimulatedCase, doubt: Values, right: Values
) -> Floats:
    """How strongly the advice draws the reader: above 0, it is followed."""
    spread = math.hypot(1, people.readiness_spread, people.persuasion_spread)
    middle = np.where(right, ndtri(people.follow_right), ndtri(people.follow_wrong)) * spread
    noise = DOUBT * doubt + math.sqrt(1 - DOUBT**2) * rng.standard_normal(np.shape(doubt))
    return np.asarray(middle + people.readiness_spread * readiness + people.persuasion_spread * case.persuasion + noise)


def second_answer(
    rng: np.random.Generator, people: Population, drawn: Values, answer: Values, advice: Values, options: int
) -> Integers:
    kept = np.where(rng.random(np.shape(answer)) < people.second_thoughts, another(rng, answer, options), answer)
    return np.where((answer != advice) & (drawn > 0), advice, kept)


def first_certainty(doubt: Values, right: Values) -> Floats:
    """From 0 to 1, and higher for right answers."""
    return np.asarray(ndtr(np.where(right, 0.4, -0.2) - 0.7 * doubt))


def second_certainty(rng: np.random.Generator, certainty: Values, agreed: Values) -> Floats:
    """Agreement reassures and disagreement unsettles."""
    shift = np.where(agreed, 0.45, -0.3) + 0.35 * rng.standard_normal(np.shape(certainty))
    return np.asarray(ndtr(ndtri(certainty) + shift))


def level(certainty: Values, levels: int) -> Integers:
    """Certainty on a scale from 1 to `levels`."""
    return np.asarray(np.minimum(np.floor(certainty * levels), levels - 1) + 1, dtype=np.int64)


def first_estimate(
    rng: np.random.Generator, people: Population, skill: Values, case: SimulatedCase, truth: Values, tolerance: float
) -> tuple[Floats, Floats]:
    """An unaided number, within `tolerance` of the truth as often as a label would be right, and the doubt."""
    right, doubt = first_answer(rng, people, skill, case, 1, 2)
    return np.asarray(truth + tolerance * miss(rng, right == 1)), doubt


def miss(rng: np.random.Generator, right: Values) -> Floats:
    """A signed error, in tolerances: under 1 where right, over 1 elsewhere."""
    shape = np.shape(right)
    size = np.where(right, rng.random(shape), 1 + rng.exponential(0.7, shape))
    return np.asarray(size * rng.choice([-1, 1], shape))


def second_estimate(drawn: Values, estimate: Values, advice: Values) -> Floats:
    """Part of the way to the advice: more than half where a label would have been given up, often none."""
    return np.asarray(estimate + np.clip(0.5 + 0.4 * drawn, 0, 1) * (advice - estimate))
