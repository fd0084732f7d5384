"""How often the advice that readers will get is right."""

from collections.abc import Sequence
from dataclasses import dataclass

from studies.definition.base import UNCERTAIN
from studies.definition.cases import Case
from studies.definition.tasks import Task


@dataclass(frozen=True)
class Rate:
    name: str
    count: int
    total: int

    @property
    def percent(self) -> float:
        return 100 * self.count / self.total


def advice_is_right(task: Task, case: Case) -> bool | None:
    """Whether the table's advice is right. None where that cannot be told."""
    answer = task.answer
    labels = (case.truth, case.advice)
    if not task.advice.in_case_table or not answer.scorable or case.truth == UNCERTAIN:
        return None
    return (
        answer.is_right(case.advice, case.truth)
        if all(one and answer.understands_cell(one) for one in labels)
        else None
    )


def advice_rates(task: Task, cases: Sequence[Case]) -> list[Rate]:
    """Over the task's study cases that have a truth and are not excluded. To abstain counts as wrong."""
    answer = task.answer
    known = [case for case in cases if case.task == task.name and case.use == "study"]
    known = [case for case in known if case.truth not in ("", UNCERTAIN) and answer.understands_cell(case.truth)]
    stated = task.advice.rate_groups(answer, known)
    if stated:
        found = [Rate(group.name, group.right_count, len(group.cases)) for group in stated]
        if len(found) > 1:
            found.insert(0, Rate("accuracy", sum(rate.count for rate in found), len(known)))
        return [rate for rate in found if rate.total]
    judged = {
        case: right for case in known if not case.exclusion and (right := advice_is_right(task, case)) is not None
    }
    groups = {"accuracy": list(judged)}
    if answer.has_positives:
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
