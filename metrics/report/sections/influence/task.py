"""The influence findings, task by task."""

from collections.abc import Iterator
from dataclasses import dataclass

from metrics.influence.details import ArmGrouping, Comparison, Details, Profile, Recommendation, TransitionDetails
from metrics.report.lookup import Group
from metrics.table import DecisionTable

STEP_NAMES = {"advice": "Advice", "explanation": "Explanation", "overall": "Overall"}


@dataclass(frozen=True)
class InfluenceTask:
    group: Group
    """`{"task": name}`, or empty where the study has only one."""
    table: DecisionTable
    parts: list[TransitionDetails]
    """One for the overall step. Where readers answered three times, also one each for advice and explanation."""
    step_comparisons: list[Comparison]
    recommendations: list[Recommendation]
    arms: list[ArmGrouping]

    @property
    def overall_part(self) -> TransitionDetails | None:
        """From the initial to the final answer. `None` where no decision had a recommendation between the two."""
        for part in self.parts:
            if part.step.name == "overall" and part.overall:
                return part
        return None

    @property
    def profiles_by_step(self) -> dict[str, Profile]:
        """All readers' profile at each step, by the step's name in the report."""
        return {STEP_NAMES[part.step.name]: part.overall for part in self.parts if part.overall}


def split_by_task(details: Details, table: DecisionTable) -> Iterator[InfluenceTask]:
    for group, task_table in table.tasks():
        name = group.get("task")
        yield InfluenceTask(
            group=group,
            table=task_table,
            parts=[part for part in details.parts if part.task == group],
            step_comparisons=[each for each in details.step_comparisons if each.shared.get("task") == name],
            recommendations=[each for each in details.recommendations if each.task == group],
            arms=[each for each in details.arms if each.task == group],
        )
