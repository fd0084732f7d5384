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
# Gauss–Hermite quadrature, for means over a standard normal.
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(96)


class NotAShareError(ValueError):
    """A rate or a correlation does not lie between 0 and 1."""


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
                raise NotAShareError(f"{name} must lie between 0 and 1, not {value}")

    @property
    def expected_gain(self) -> float:
        """Final minus initial accuracy in a very large study with two answers to choose from."""
        # Each array has one chance for each difficulty of case, averaged over readers.
        difficulty = NODES
        reader_right = ndtr((self.ease - self.difficulty_spread * difficulty) / math.hypot(1, self.skill_spread))
        shared = min(self.shared_difficulty, 0.999)
        advice_right = ndtr((ndtri(self.advice_accuracy) - shared * difficulty) / math.sqrt(1 - shared**2))

        corrected = (1 - reader_right) * advice_right * self.follow_right
        misled = reader_right * (1 - advice_right) * self.follow_wrong
        kept_wrong = (1 - reader_right) * (1 - advice_right * self.follow_right)
        kept_right = reader_right * (1 - (1 - advice_right) * self.follow_wrong)
        gain = corrected - misled + self.second_thoughts * (kept_wrong - kept_right)
        return float((WEIGHTS / WEIGHTS.sum()) @ gain)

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
    return SimulatedCase(difficulty=rng.standard_normal(size), persuasion=rng.standard_normal(size))


def another_answer(rng: np.random.Generator, answer: Values, options: int) -> Integers:
    """Any of the answers 0 to options − 1 but this one."""
    offset = rng.integers(1, max(options, 2), np.shape(answer))
    return np.asarray((answer + offset) % options)


def draw_advice(
    rng: np.random.Generator, population: Population, case: SimulatedCase, truth: Values, options: int
) -> Integers:
    """The AI's answer to each case."""
    shared = population.shared_difficulty
    noise = rng.standard_normal(np.shape(truth))
    difficulty_for_ai = shared * case.difficulty + math.sqrt(1 - shared**2) * noise
    right = difficulty_for_ai < ndtri(population.advice_accuracy)
    return np.where(right, truth, another_answer(rng, truth, options))


def initial_answer(
    rng: np.random.Generator, population: Population, skill: Values, case: SimulatedCase, truth: Values, options: int
) -> tuple[Integers, Floats]:
    """The unaided answer, and the reader's doubt as a standard score."""
    ease = population.ease + population.skill_spread * skill - population.difficulty_spread * case.difficulty
    shape = np.shape(ease)
    truth = np.broadcast_to(truth, shape)
    right = rng.standard_normal(shape) < ease
    answer = np.where(right, truth, another_answer(rng, truth, options))
    doubt = np.asarray(rng.standard_normal(shape))
    return answer, doubt


def urge_to_follow(
    rng: np.random.Generator,
    population: Population,
    readiness: Values,
    case: SimulatedCase,
    doubt: Values,
    advice_right: Values,
) -> Floats:
    """How strongly the advice draws the reader, as a probit: above 0, it is followed."""
    total_spread = math.hypot(1, population.readiness_spread, population.persuasion_spread)
    middle = np.where(advice_right, ndtri(population.follow_right), ndtri(population.follow_wrong)) * total_spread
    of_reader = population.readiness_spread * readiness
    of_case = population.persuasion_spread * case.persuasion
    noise = DOUBT * doubt + math.sqrt(1 - DOUBT**2) * rng.standard_normal(np.shape(doubt))
    return np.asarray(middle + of_reader + of_case + noise)


def revised_answer(
    rng: np.random.Generator, population: Population, urge: Values, answer: Values, advice: Values, options: int
) -> Integers:
    has_second_thoughts = rng.random(np.shape(answer)) < population.second_thoughts
    own_answer = np.where(has_second_thoughts, another_answer(rng, answer, options), answer)
    follows = (answer != advice) & (urge > 0)
    return np.where(follows, advice, own_answer)


def initial_certainty(doubt: Values, right: Values) -> Floats:
    """From 0 to 1, and higher for right answers."""
    middle = np.where(right, 0.4, -0.2)
    return np.asarray(ndtr(middle - 0.7 * doubt))


def revised_certainty(rng: np.random.Generator, certainty: Values, agreed: Values) -> Floats:
    """Agreement reassures and disagreement unsettles."""
    shift = np.where(agreed, 0.45, -0.3) + 0.35 * rng.standard_normal(np.shape(certainty))
    return np.asarray(ndtr(ndtri(certainty) + shift))


def confidence_level(certainty: Values, levels: int) -> Integers:
    """Certainty on a scale from 1 to `levels`."""
    from_zero = np.minimum(np.floor(certainty * levels), levels - 1)
    return np.asarray(from_zero + 1, dtype=np.int64)


def initial_estimate(
    rng: np.random.Generator,
    population: Population,
    skill: Values,
    case: SimulatedCase,
    truth: Values,
    tolerance: float,
) -> tuple[Floats, Floats]:
    """An unaided number, within `tolerance` of the truth as often as a label would be right, and the doubt."""
    label, doubt = initial_answer(rng, population, skill, case, truth=1, options=2)
    error = tolerance * draw_error(rng, right=label == 1)
    return np.asarray(truth + error), doubt


def draw_error(rng: np.random.Generator, right: Values) -> Floats:
    """A signed error, in tolerances: under 1 where right, over 1 elsewhere."""
    shape = np.shape(right)
    small = rng.random(shape)
    large = 1 + rng.exponential(0.7, shape)
    sign = rng.choice([-1, 1], shape)
    return np.asarray(np.where(right, small, large) * sign)


def revised_estimate(urge: Values, estimate: Values, advice: Values) -> Floats:
    """Part of the way to the advice: more than half where a label would have been given up, often none."""
    weight_of_advice = np.clip(0.5 + 0.4 * urge, 0, 1)
    return np.asarray(estimate + weight_of_advice * (advice - estimate))
