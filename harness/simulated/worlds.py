"""Simulated studies whose true effects follow from their parameters. They share no code with the product."""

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


def table(readers: int, cases: int, /, **columns: Any) -> pd.DataFrame:
    """One row for each reader and case, from columns that broadcast to readers × cases."""
    reader, case = np.indices((readers, cases))
    every = {"reader": reader, "case": case} | columns
    return pd.DataFrame({name: np.broadcast_to(values, reader.shape).ravel() for name, values in every.items()})


def label(positive: Array) -> Array:
    return np.where(positive, "yes", "no")


def chance(rate: Any, effects: Array, spread: float) -> Array:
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
        found = brentq(lambda accuracy: replace(self, advice_accuracy=accuracy).gain - gain, 0, 1)
        return replace(self, advice_accuracy=found)

    def alike(self) -> Self:
        """With readers and cases that differ by chance alone."""
        return replace(self, skill_spread=0, difficulty_spread=0, readiness_spread=0)

    def study(self, rng: Generator) -> pd.DataFrame:
        """`ability` and `ease` are the reader's and the case's effects, which a design may select on."""
        shape = self.readers, self.cases
        patient = np.repeat(np.arange(len(self.patients)), self.patients) if self.patients else np.arange(self.cases)
        possible = (rng.random(self.cases) >= self.hopeless)[patient]
        advice = (rng.random(self.cases) < self.advice_accuracy)[patient] & possible
        skill, readiness = rng.standard_normal((2, self.readers, 1))
        ease = rng.standard_normal(self.cases)[patient]
        effects = self.skill_spread * skill + self.difficulty_spread * ease
        right = chance(self.accuracy, effects, np.hypot(self.skill_spread, self.difficulty_spread)) * possible
        initial, again = rng.random((2, *shape)) < right
        follow = np.where(advice, self.follow_right, self.follow_wrong)
        followed = rng.random(shape) < chance(follow, self.readiness_spread * readiness, self.readiness_spread)
        if self.credulous:
            followed |= (rng.random((self.readers, 1)) < self.credulous) & ~advice
        final = np.where(followed, advice, again if self.afresh else initial)
        truth = rng.permutation(self.cases) < self.positives
        answers = {"initial": initial == truth, "advice": advice == truth, "final": final == truth, "truth": truth}
        columns = {name: label(answer) for name, answer in answers.items()}
        if self.patients:
            columns["patient"] = patient
        return table(self.readers, self.cases, **columns, ability=skill, ease=ease)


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
        right, wrong = self.advice_accuracy, 1 - self.advice_accuracy
        areas = ndtr(ndtri(self.area) + np.array([2, 0, -2]) * self.pull / self.spread)
        return float(areas @ [right**2, 2 * right * wrong, wrong**2] - self.area)

    def with_gain(self, gain: float) -> Self:
        found = brentq(lambda accuracy: replace(self, advice_accuracy=accuracy).gain - gain, 0, 1)
        return replace(self, advice_accuracy=found)

    def study(self, rng: Generator) -> pd.DataFrame:
        cases = self.positives + self.negatives
        truth = np.arange(cases) < self.positives
        advice = truth == (rng.random(cases) < self.advice_accuracy)
        separation = ndtri(self.area) * self.spread + self.skill_spread * rng.standard_normal((self.readers, 1))
        seen = (rng.standard_normal(cases) + rng.standard_normal((self.readers, cases))) / np.sqrt(2)
        initial, final = separation * truth + seen + self.noise * rng.standard_normal((2, self.readers, cases))
        final += np.where(advice, self.pull, -self.pull)
        return table(self.readers, cases, truth=label(truth), initial_score=initial, final_score=final)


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
        new = reader < self.new_readers if self.new_readers else (reader + case) % 2 == 0
        down = rng.random(self.cases if self.direction_by_case else shape) < 0.5
        readiness, liking = rng.standard_normal((2, self.readers, 1))
        weight = 0.5 + readiness * np.where(new, *self.reader_spreads[::-1]) + liking * self.reader_by_arm * (new - 0.5)
        weight += self.effect * new + self.effect * down
        weight += self.case_spread * rng.standard_normal(self.cases) + 0.2 * rng.standard_normal(shape)
        initial = rng.uniform(80, 120, shape)
        advice = initial + np.where(down, -20, 20)
        final = initial + weight * (advice - initial)
        found = table(*shape, arm=np.where(new, "new", "control"), initial=initial, advice=advice, final=final)
        return found[(new == (case % 2 == 0)).ravel()] if self.own_cases else found
