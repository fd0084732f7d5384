"""From the planner's inputs, and perhaps a pilot, to a plan. The command and the server's job both call this."""

from dataclasses import asdict

from metrics.planning.assumptions import assume
from metrics.planning.inputs import Assumptions, PlanInputs
from metrics.planning.pilot import Pilot
from metrics.planning.power import Plan, Progress, plan
from metrics.simulation.model import DEFAULT
from metrics.sizes import SECONDS_PER_CASE


def defaults_without_pilot() -> dict[str, float]:
    """What stands in for each input that is left empty."""
    return asdict(DEFAULT) | {"seconds_per_case": SECONDS_PER_CASE}


def plan_from_inputs(inputs: PlanInputs, pilot: Pilot | None = None, progress: Progress | None = None) -> Plan:
    """An input that is given overrides the pilot. Raises `PlanError` where no plan can be made."""
    base = pilot.population if pilot else DEFAULT
    assumptions = {name: getattr(inputs, name) for name in Assumptions.model_fields}
    return plan(
        assume(base, **assumptions),
        inputs.readers,
        inputs.cases,
        margin=inputs.margin,
        seconds_per_case=_seconds_per_case(inputs, pilot),
        studies=inputs.studies,
        seed=inputs.seed,
        progress=progress,
    )


def _seconds_per_case(inputs: PlanInputs, pilot: Pilot | None) -> float:
    if inputs.seconds_per_case is not None:
        return inputs.seconds_per_case
    if pilot and pilot.seconds_per_case:
        return pilot.seconds_per_case
    return SECONDS_PER_CASE
