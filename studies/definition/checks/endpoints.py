"""Which endpoints a design can give. `validate` and the console's list both ask here."""

from metrics.endpoints import Endpoint, Need, endpoints
from studies.definition.study import Definition
from studies.definition.tasks import Task


def lack(study: Definition, endpoint: Endpoint, task_name: str | None = None) -> Need | None:
    """What the endpoint needs and the design does not have. One task that has it all is enough, unless one is named."""
    tasks = [task for task in study.tasks if task.name == task_name] or study.tasks
    lacking = [[need for need in endpoint.needs if not _gives(study, task)[need]] for task in tasks]
    fewest = min(lacking, key=len)
    return fewest[0] if fewest else None


def possible_endpoints(study: Definition) -> list[Endpoint]:
    return [endpoint for endpoint in endpoints().values() if lack(study, endpoint) is None]


def _gives(study: Definition, task: Task) -> dict[Need, bool]:
    answer = task.answer
    deciding_twice = sum(arm.design.decides_twice for arm in study.arms)
    withholds = bool(task.advice.withhold) and study.gives_advice
    return {
        Need.TWO_DECISIONS: deciding_twice >= 1,
        Need.TWO_ARMS: deciding_twice >= 2,
        Need.TWO_CONDITIONS: len(study.arms) >= 2 or withholds,
        Need.RIGHT_ANSWERS: answer.scorable,
        Need.POSITIVE_CLASS: answer.has_positives and answer.tolerance is None,
        Need.RATINGS: answer.has_score or task.confidence is not None,
        Need.NUMBERS: answer.has_numeric_labels,
    }
