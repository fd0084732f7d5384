"""One simulated reader, taking a study a step at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from metrics.simulation import model
from metrics.simulation.model import DEFAULT, Population, SimulatedCase

Answer = TypeVar("Answer", str, float)
MIDDLE_CASE = SimulatedCase()


@dataclass(frozen=True)
class Decision(Generic[Answer]):
    answer: Answer
    certainty: float  # 0 to 1
    doubt: float  # a standard score, which makes following the advice likelier

    def confidence(self, levels: int) -> int:
        """The certainty on a scale from 1 to `levels`."""
        return int(model.confidence_level(self.certainty, levels))


@dataclass(frozen=True)
class SimulatedReader:
    """`skill` and `readiness` to follow advice are standard scores within the population."""

    rng: np.random.Generator
    skill: float
    readiness: float
    population: Population = DEFAULT

    def decide(self, options: Sequence[str], truth: str | None, case: SimulatedCase = MIDDLE_CASE) -> Decision[str]:
        """The unaided choice. Where no option is the truth, any may come."""
        if truth is not None and truth in options:
            right_index = options.index(truth)
        else:
            right_index = int(self.rng.integers(len(options)))
        index, doubt = model.initial_answer(self.rng, self.population, self.skill, case, right_index, len(options))
        certainty = model.initial_certainty(doubt, right=index == right_index)
        return Decision(options[int(index)], float(certainty), float(doubt))

    def revise(
        self,
        earlier: Decision[str],
        options: Sequence[str],
        truth: str | None,
        advice: str | None,
        case: SimulatedCase = MIDDLE_CASE,
    ) -> Decision[str]:
        """The choice after advice. Advice that is none of the options changes nothing."""
        if advice is None or advice not in options:
            return earlier
        earlier_index = options.index(earlier.answer)
        advice_index = options.index(advice)
        urge = model.urge_to_follow(self.rng, self.population, self.readiness, case, earlier.doubt, advice == truth)
        index = model.revised_answer(self.rng, self.population, urge, earlier_index, advice_index, len(options))
        certainty = model.revised_certainty(self.rng, earlier.certainty, agreed=earlier_index == advice_index)
        return Decision(options[int(index)], float(certainty), earlier.doubt)

    def estimate(self, truth: float, tolerance: float, case: SimulatedCase = MIDDLE_CASE) -> Decision[float]:
        """The unaided number, within `tolerance` of `truth` as often as the population's accuracy says."""
        answer, doubt = model.initial_estimate(self.rng, self.population, self.skill, case, truth, tolerance)
        certainty = model.initial_certainty(doubt, right=abs(answer - truth) <= tolerance)
        return Decision(float(answer), float(certainty), float(doubt))

    def revise_estimate(
        self,
        earlier: Decision[float],
        truth: float,
        tolerance: float,
        advice: float | None,
        case: SimulatedCase = MIDDLE_CASE,
    ) -> Decision[float]:
        """The number after advice: somewhere from the earlier one to the advice."""
        if advice is None:
            return earlier
        advice_right = abs(advice - truth) <= tolerance
        agreed = abs(advice - earlier.answer) <= tolerance
        urge = model.urge_to_follow(self.rng, self.population, self.readiness, case, earlier.doubt, advice_right)
        certainty = model.revised_certainty(self.rng, earlier.certainty, agreed)
        estimate = model.revised_estimate(urge, earlier.answer, advice)
        return Decision(float(estimate), float(certainty), earlier.doubt)


def draw_reader(rng: np.random.Generator, population: Population = DEFAULT) -> SimulatedReader:
    """A reader who goes on using `rng`, so give each thread's reader its own."""
    return SimulatedReader(rng, skill=rng.standard_normal(), readiness=rng.standard_normal(), population=population)
