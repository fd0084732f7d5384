"""The influence framework of Campagner, Fregosi, Natali and Cabitza, with intervals over readers and cases."""

from typing import TYPE_CHECKING

from metrics.options import Options
from metrics.results import Findings

if TYPE_CHECKING:  # Checking a study reads the catalogue, and should not wait for pandas.
    from metrics.table import DecisionTable


def applies(table: "DecisionTable", options: Options) -> bool:
    """Whether some task has final answers that can be called right or wrong."""
    return any(task.has("final") and task.scorable for _, task in table.tasks())


def run(table: "DecisionTable", options: Options) -> Findings:
    from metrics.influence.analysis import findings

    return findings(table, options)
