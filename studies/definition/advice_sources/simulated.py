"""Advice that is drawn from the truth, and is right exactly as often as the study says."""

from collections.abc import Iterator, Sequence
from typing import Literal

from studies.definition.answer_kinds.base import AnswerKind
from studies.definition.answer_kinds.classes import ClassKind
from studies.definition.balance import sorted_by_stratum
from studies.definition.base import Share
from studies.definition.cases import Case, share_of
from studies.definition.draws import Draws, systematic_sample
from studies.definition.faults import Fault

from .base import AdviceSource, AdvisedTask, RateGroup


class SimulatedAdvice(AdviceSource):
    title = "A simulated AI"
    summary = "Drawn from the truth, and right exactly as often as you say."
    placeholder = "Simulated"
    needs_truth = True

    source: Literal["simulated"] = "simulated"
    """drawn from the truth, and right at an exact rate."""
    accuracy: Share | None = None
    """The share of right advice."""
    sensitivity: Share | None = None
    """The share of right advice among the positive cases. Give it with `specificity`, in the place of `accuracy`."""
    specificity: Share | None = None
    """The share of right advice among the negative cases."""

    def faults(self, answer: AnswerKind) -> Iterator[Fault]:
        given = {name for name in ("accuracy", "sensitivity", "specificity") if getattr(self, name) is not None}
        if given not in ({"accuracy"}, {"sensitivity", "specificity"}):
            yield Fault("Give either `accuracy`, or both `sensitivity` and `specificity`.", code="rates_not_stated")
        if not isinstance(answer, ClassKind):
            message = f"{answer.title} cannot be simulated at a rate. Use `source: table` or `relative`."
            yield Fault(message, code="cannot_be_simulated")
        if self.sensitivity is not None and not answer.has_positives:
            message = "Sensitivity needs a positive class. Give the answer a `positive` or a `cut`."
            yield Fault(message, code="no_positive_class")

    def case_problem(self, task: AdvisedTask, case: Case) -> str | None:
        if case.use != "study" or self.accuracy == 1 or self._wrong_labels(task, case):
            return None
        if task.columns_by_advice:
            remedy = f"Fill in {' and '.join(task.columns_by_advice)} for a wrong answer."
        else:
            remedy = "Narrow the tolerance, or move the cut."
        return f"There is no wrong advice to draw for this case. {remedy}"

    def variants_for(self, task: AdvisedTask, case: Case) -> list[str]:
        if case.use != "study":
            return [case.truth]
        return [case.truth, *self._wrong_labels(task, case)]

    def rate_groups(self, answer: AnswerKind, cases: Sequence[Case]) -> list[RateGroup]:
        groups = []
        if self.accuracy is not None:
            groups.append(_rate_group("accuracy", self.accuracy, list(cases)))
        if self.sensitivity is not None:
            positives = [case for case in cases if answer.is_positive(case.truth)]
            groups.append(_rate_group("sensitivity", self.sensitivity, positives))
        if self.specificity is not None:
            negatives = [case for case in cases if not answer.is_positive(case.truth)]
            groups.append(_rate_group("specificity", self.specificity, negatives))
        return groups

    def draw(self, task: AdvisedTask, cases: Sequence[Case], draws: Draws) -> dict[Case, str]:
        advice = {case: case.truth for case in cases}
        for group in self.rate_groups(task.answer, cases):
            group_draws = draws.about(group.name)
            for case in _cases_to_err_on(task.answer, group, group_draws):
                labels = task.answer.likeliest_errors(case.truth, self._wrong_labels(task, case))
                advice[case] = labels[group_draws.about(case.draw_name).below(len(labels))]
        return advice

    def for_extra_case(self, case: Case) -> str:
        return case.truth

    def _wrong_labels(self, task: AdvisedTask, case: Case) -> list[str]:
        """What it may say when it errs on this case."""
        wrong = [label for label in task.answer.classes if self._is_error(task.answer, label, case.truth)]
        return [label for label in wrong if task.can_explain(case, label)]

    def _is_error(self, answer: AnswerKind, label: str, truth: str) -> bool:
        """Sensitivity and specificity count only the errors that cross from positive to negative, or back."""
        if self.accuracy is None:
            return answer.is_positive(label) != answer.is_positive(truth)
        return not answer.is_right(label, truth)


def _rate_group(name: str, rate: float, cases: list[Case]) -> RateGroup:
    return RateGroup(name, rate, cases, share_of(len(cases), rate))


def _cases_to_err_on(answer: AnswerKind, group: RateGroup, draws: Draws) -> list[Case]:
    """The errors are spread evenly over the truths."""
    by_truth = sorted_by_stratum(answer, group.cases, {}, draws)
    error_count = len(group.cases) - group.right_count
    start = draws.about("start").below(len(group.cases))
    return systematic_sample(by_truth, error_count, start)
