"""How often the advice that readers will get is right."""

from collections.abc import Sequence
from dataclasses import dataclass

from studies.definition.base import UNCERTAIN
from studies.definition.cases import Case, rate_groups
from studies.definition.tasks import Task

from .matching import is_answer


@dataclass(frozen=True)
class Rate:
    name: str
    count: int
    total: int

    @property
    def percent(self) -> float:
        return 100 * self.count / self.total


def verdict(task: Task, case: Case) -> bool | None:
    """Whether the table's advice is right. None where that cannot be told."""
    answer = task.answer
    labels = (case.truth, case.advice)
    if task.advice.source != "table" or not answer.scorable or case.truth == UNCERTAIN:
        return None
    return answer.is_right(case.advice, case.truth) if all(one and is_answer(answer, one) for one in labels) else None


def rates(task: Task, cases: Sequence[Case]) -> list[Rate]:
    """Over the task's study cases that have a truth and are not excluded. To abstain counts as wrong."""
    answer = task.answer
    known = [case for case in cases if case.task == task.name and case.use == "study"]
    known = [case for case in known if case.truth not in ("", UNCERTAIN) and is_answer(answer, case.truth)]
    if task.advice.source == "simulated":
        found = [Rate(name, right, len(group)) for name, _, group, right in rate_groups(task, known)]
        if len(found) > 1:
            found.insert(0, Rate("accuracy", sum(rate.count for rate in found), len(known)))
        return [rate for rate in found if rate.total]
    judged = {case: right for case in known if not case.exclusion and (right := verdict(task, case)) is not None}
    groups = {"accuracy": list(judged)}
    if answer.positive_class or answer.numeric_cut is not None:
        groups["sensitivity"] = [case for case in judged if answer.is_positive(case.truth)]
        groups["specificity"] = [case for case in judged if not answer.is_positive(case.truth)]

    def counts(name: str, case: Case) -> bool:
        if name == "accuracy" or case.advice == UNCERTAIN:
            return judged[case]
        return answer.is_positive(case.advice) == answer.is_positive(case.truth)

    found = [Rate(name, sum(counts(name, case) for case in group), len(group)) for name, group in groups.items()]
    if abstained := sum(case.advice == UNCERTAIN for case in judged):
        found.append(Rate("abstained", abstained, len(judged)))
    return [rate for rate in found if rate.total]
