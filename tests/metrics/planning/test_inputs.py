"""The command leaves the checking to the planner, and the server to `PlanInputs`. They must refuse the same."""

import subprocess
import sys

import pytest
from pydantic import ValidationError

from metrics.planning import PlanError
from metrics.planning.inputs import Assumptions, PlanInputs
from metrics.planning.running import plan_from_inputs
from metrics.simulation import Population

SMALL = {"readers": [5], "cases": [20], "studies": 100}


def test_every_field_of_the_population_can_be_assumed():
    assert set(Assumptions.model_fields) == {*vars(Population()), "aided_accuracy"}


@pytest.mark.parametrize(
    "values",
    [
        *({name: -0.1} for name in Assumptions.model_fields),
        {"accuracy": 1},
        {"follow_wrong": 1.1},
        {"skill_spread": float("inf")},
        {"cases_per_patient": 0.5},
        {"readers": [4]},
        {"readers": []},
        {"cases": [4]},
        {"cases": list(range(5, 18))},
        {"margin": 1},
        {"seconds_per_case": 0},
        {"studies": 99},
        {"studies": 100_001},
    ],
    ids=str,
)
def test_the_model_and_the_planner_refuse_the_same_values(values):
    with pytest.raises(ValidationError):
        PlanInputs(**SMALL | values)
    with pytest.raises(PlanError):
        plan_from_inputs(PlanInputs.model_construct(**SMALL | values))


def test_the_model_takes_unusual_values_from_which_a_plan_can_be_made():
    inputs = PlanInputs(**SMALL, skill_spread=6, seconds_per_case=90_000, seed=2**60, power=0.01)
    (size,) = plan_from_inputs(inputs).sizes
    assert size.hours == 500


def test_the_inputs_can_be_read_without_loading_the_planner():
    code = "import sys, metrics.planning.inputs; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
