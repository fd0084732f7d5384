"""Advice that a real AI gave before the study, and that the case table holds."""

from collections.abc import Sequence
from typing import Literal

from studies.definition.cases import Case
from studies.definition.draws import Draws

from .base import AdviceSource, AdvisedTask


class TableAdvice(AdviceSource):
    title = "Your AI"
    summary = "Its output is a column of your case table."
    is_real = True
    in_case_table = True

    source: Literal["table"] = "table"
    """the case table's `advice` column, with `uncertain` where the AI abstained."""

    def variants_for(self, task: AdvisedTask, case: Case) -> list[str]:
        return [case.advice]

    def draw(self, task: AdvisedTask, cases: Sequence[Case], draws: Draws) -> dict[Case, str]:
        return {case: case.advice for case in cases}
