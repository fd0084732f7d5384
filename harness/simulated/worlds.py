"""Simulated studies whose true effects follow from their parameters. They share no code with the product.

Tests and published figures depend on the exact values, so keep the order of the random draws.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

Array = NDArray[Any]


def _full_table(readers: int, cases: int, /, **columns: Any) -> pd.DataFrame:
    """One row for each reader and case, from columns that broadcast to readers × cases."""
    reader, case = np.indices((readers, cases))
    columns = {"reader": reader, "case": case} | columns
    return pd.DataFrame({name: np.broadcast_to(values, reader.shape).ravel() for name, values in columns.items()})


def _yes_or_no(positive: Array) -> Array:
    return np.where(positive, "yes", "no")


def _probabilities(rate: Any, effects: Array, spread: float) -> Array:
    """Probabilities whose mean is `rate`, from normal `effects` of this standard deviation on the probit scale."""
    return np.asarray(ndtr(ndtri(rate) * np.hypot(1, spread) + effects))


@dataclass(frozen=True)
class Answers:
    """Readers answer yes or no, see the AI's answer, and may take it. Rates are the same in both classes of case."""

    readers: int
    positives: int
    negatives: int
    accuracy: float = 0.7
    advice_accuracy: float = 0.8
    follow_right: float = 0.5
    follow_wrong: float = 0.5
    skill_spread: float = 0.3
    difficulty_spread: float = 0.6
    readiness_spread: float = 0.5
    hopeless: float = 0.0
    """The share of cases that readers and AI all get wrong. The other rates are those of the remaining cases."""
    patients: Sequence[int] = ()
    """The number of cases of each patient. The AI is right on all of a patient's cases or on none."""
    credulous: float = 0.0
    """The share of readers who take all wrong advice. `follow_wrong` is that of the others."""
    afresh: bool = False
    """The final answer is a new reading, in which the first plays no part."""

    @property
    def cases(self) -> int:
        return self.positives + self.negatives

    @property
    def gain(self) -> float:
        """The true change in accuracy, sensitivity and specificity."""
        put_right = self.advice_accuracy * (1 - self.accuracy) * self.follow_right
        follow_wrong = self.credulous + (1 - self.credulous) * self.follow_wrong
        made_wrong = (1 - self.advice_accuracy) * self.accuracy * follow_wrong
        return (1 - self.hopeless) * (put_right - made_wrong)

    def with_gain(self, gain: float) -> Self:
        """With an AI that is just so accurate as to give this gain."""
        advice_accuracy = brentq(lambda accuracy: replace(self, advice_accuracy=accuracy).gain - gain, 0, 1)
        return replace(self, advice_accuracy=advice_accuracy)

    def alike(self) -> Self:
        """With readers and cases that differ by chance alone."""
        return replace(self, skill_spread=0, difficulty_spread=0, readiness_spread=0)

    def study(self, rng: Generator) -> pd.DataFrame:
        """`ability` and `ease` are the reader's and the case's effects, which a design may select on."""
        patient = self._patient_of_each_case()
        solvable = (rng.random(self.cases) >= self.hopeless)[patient]
        advice_right = (rng.random(self.cases) < self.advice_accuracy)[patient] & solvable
        skill, readiness = rng.standard_normal((2, self.readers, 1))
        ease = rng.standard_normal(self.cases)[patient]
        effects = self.skill_spread * skill + self.difficulty_spread * ease
        effect_spread = np.hypot(self.skill_spread, self.difficulty_spread)
        chance_right = np.where(solvable, _probabilities(self.accuracy, effects, effect_spread), 0)
        initial_right, right_afresh = rng.random((2, self.readers, self.cases)) < chance_right
        own_right = right_afresh if self.afresh else initial_right
        final_right = np.where(self._follows_advice(advice_right, readiness, rng), advice_right, own_right)

        # An answer is yes where it is right on a positive case, or wrong on a negative one.
        positive = rng.permutation(self.cases) < self.positives
        columns = {
            "initial": _yes_or_no(initial_right == positive),
            "advice": _yes_or_no(advice_right == positive),
            "final": _yes_or_no(final_right == positive),
            "truth": _yes_or_no(positive),
        }
        if self.patients:
            columns["patient"] = patient
        return _full_table(self.readers, self.cases, **columns, ability=skill, ease=ease)

    def _patient_of_each_case(self) -> Array:
        if not self.patients:
            return np.arange(self.cases)
        return np.repeat(np.arange(len(self.patients)), self.patients)

    def _follows_advice(self, advice_right: Array, readiness: Array, rng: Generator) -> Array:
        rate = np.where(advice_right, self.follow_right, self.follow_wrong)
        chance = _probabilities(rate, self.readiness_spread * readiness, self.readiness_spread)
        follows = rng.random((self.readers, self.cases)) < chance
        if self.credulous:
            is_credulous = rng.random((self.readers, 1)) < self.credulous
            follows |= is_credulous & ~advice_right
        return follows


@dataclass(frozen=True)
class Ratings:
    """Readers rate each case, and the AI's answer moves the rating by `pull` standard deviations."""

    readers: int
    positives: int
    negatives: int
    area: float = 0.8
    advice_accuracy: float = 0.8
    pull: float = 0.5
    skill_spread: float = 0.25
    noise: float = 0.3
    """How far a second rating of the same case differs from the first for no reason."""

    @property
    def spread(self) -> float:
        """Of the difference between one reader's ratings of a positive and a negative case."""
        return float(np.sqrt(2 + 2 * self.noise**2 + self.skill_spread**2))

    @property
    def gain(self) -> float:
        """The true change in the area. Of a pair of cases, the AI is right on both, on one or on neither."""
        right = self.advice_accuracy
        wrong = 1 - right
        areas = ndtr(ndtri(self.area) + np.array([2, 0, -2]) * self.pull / self.spread)
        return float(areas @ [right**2, 2 * right * wrong, wrong**2] - self.area)

    def with_gain(self, gain: float) -> Self:
        advice_accuracy = brentq(lambda accuracy: replace(self, advice_accuracy=accuracy).gain - gain, 0, 1)
        return replace(self, advice_accuracy=advice_accuracy)

    def study(self, rng: Generator) -> pd.DataFrame:
        cases = self.positives + self.negatives
        shape = self.readers, cases
        positive = np.arange(cases) < self.positives
        advice_right = rng.random(cases) < self.advice_accuracy
        advised_positive = positive == advice_right
        separation = ndtri(self.area) * self.spread + self.skill_spread * rng.standard_normal((self.readers, 1))
        # Half of an impression's variance is the case's, and half is the reader's own view of that case.
        impression = (rng.standard_normal(cases) + rng.standard_normal(shape)) / np.sqrt(2)
        initial, final = separation * positive + impression + self.noise * rng.standard_normal((2, *shape))
        final += np.where(advised_positive, self.pull, -self.pull)
        return _full_table(*shape, truth=_yes_or_no(positive), initial_score=initial, final_score=final)


@dataclass(frozen=True)
class Estimates:
    """Readers move a number part of the way to the advice, as far in either arm and either direction."""

    readers: int
    cases: int
    new_readers: int = 0
    """How many are in the new arm. With none, each reader has every other case in it."""
    own_cases: bool = False
    """Each arm has half of the cases to itself."""
    reader_spreads: tuple[float, float] = (0.15, 0.15)
    """In the control arm and in the new one."""
    reader_by_arm: float = 0.0
    case_spread: float = 0.0
    direction_by_case: bool = False
    """A case's advice lies on the same side for every reader."""
    effect: float = 0.0
    """Of the new arm, and of advice to go down."""

    def study(self, rng: Generator) -> pd.DataFrame:
        shape = self.readers, self.cases
        reader, case = np.indices(shape)
        in_new_arm = reader < self.new_readers if self.new_readers else (reader + case) % 2 == 0
        down = rng.random(self.cases if self.direction_by_case else shape) < 0.5
        weight = self._weights_of_advice(in_new_arm, down, rng)
        initial = rng.uniform(80, 120, shape)
        advice = initial + np.where(down, -20, 20)
        final = initial + weight * (advice - initial)
        arm = np.where(in_new_arm, "new", "control")
        table = _full_table(*shape, arm=arm, initial=initial, advice=advice, final=final)
        if self.own_cases:
            is_case_of_the_arm: Array = in_new_arm == (case % 2 == 0)
            return table[is_case_of_the_arm.ravel()]
        return table

    def _weights_of_advice(self, in_new_arm: Array, down: Array, rng: Generator) -> Array:
        readiness, liking_for_new_arm = rng.standard_normal((2, self.readers, 1))
        control_spread, new_spread = self.reader_spreads
        reader_effect = readiness * np.where(in_new_arm, new_spread, control_spread)
        reader_by_arm_effect = liking_for_new_arm * self.reader_by_arm * (in_new_arm - 0.5)
        weight = 0.5 + reader_effect + reader_by_arm_effect
        weight += self.effect * in_new_arm + self.effect * down
        weight += self.case_spread * rng.standard_normal(self.cases) + 0.2 * rng.standard_normal(in_new_arm.shape)
        return np.asarray(weight)
