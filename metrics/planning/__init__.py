"""How many readers and cases a study needs to show its accuracy gain."""

from metrics.planning.assumptions import PlanError, assume
from metrics.planning.pilot import Pilot, from_pilot
from metrics.planning.power import Plan, Size, plan
from metrics.sizes import CASES, READERS

__all__ = ["CASES", "READERS", "Pilot", "Plan", "PlanError", "Size", "assume", "from_pilot", "plan"]
