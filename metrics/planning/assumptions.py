"""From what a planner expects to a population of simulated readers."""

from dataclasses import replace

from scipy.optimize import brentq

from metrics.planning.uncertainty import Estimated
from metrics.simulation import Population
from metrics.simulation.model import DEFAULT


class PlanError(ValueError):
    """Input from which no plan can be made. The message says why, in a user's words."""


def assume(base: Population = DEFAULT, *, aided_accuracy: float | None = None, **rates: float | None) -> Population:
    """`base` with these fields of `Population` changed. `None` changes nothing.

    With `aided_accuracy`, readers follow right advice as often as it takes to reach that accuracy. The gain is then
    stated, and no longer a pilot's estimate.
    """
    given = {name: value for name, value in rates.items() if value is not None}
    try:
        population = replace(base, **given)
    except ValueError as error:
        hint = " Write 70% as 0.7." if "between 0 and 1" in str(error) else ""
        raise PlanError(f"{str(error).replace('_', ' ').capitalize()}.{hint}") from error
    if not 0 < population.accuracy < 1:
        raise PlanError("The unaided accuracy must be above 0 and below 1.")
    if aided_accuracy is None:
        return population
    if "follow_right" in given:
        raise PlanError("Give the aided accuracy or how often right advice is followed: each fixes the other.")
    if isinstance(population, Estimated):
        population = replace(population, gain_error=0.0)

    def reached(follow_right: float) -> float:
        return population.accuracy + replace(population, follow_right=follow_right).expected_gain

    if not reached(0) <= aided_accuracy <= reached(1):
        raise PlanError(
            f"An aided accuracy of {100 * aided_accuracy:g}% is out of reach: with these readers and this AI it lies "
            f"between {reached(0):.1%} and {reached(1):.1%}. Change the AI's accuracy or how often wrong advice is "
            "followed."
        )
    return replace(population, follow_right=float(brentq(lambda share: reached(share) - aided_accuracy, 0, 1)))
