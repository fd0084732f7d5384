"""The influence framework of Campagner, Fregosi, Natali and Cabitza, with intervals over readers and cases.

Start at `analysis`. A *transition* is the move from one of a reader's answers to a later one, such as initial to final;
results name it in their `step`. `tallies` counts what happened in each, `catalogue` defines every metric on those
counts, `estimates` adds the intervals, and `details` holds what the report is given.
"""

from typing import TYPE_CHECKING

from metrics.options import Options
from metrics.results import Findings

if TYPE_CHECKING:  # Checking a study reads the catalogue, and should not wait for pandas.
    from metrics.table import DecisionTable


def applies(table: "DecisionTable", options: Options) -> bool:
    """Whether some task has final answers that can be called right or wrong."""
    return any(task.has("final") and task.scorable for _, task in table.tasks())


def run(table: "DecisionTable", options: Options) -> Findings:
    from metrics.influence.analysis import analyse_table

    return analyse_table(table, options)
