"""Asking for a report. `reporting` makes it, in the worker."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.db import transaction

from studies.audit.recording import record_action
from studies.definition.base import UNSTORABLE
from studies.models import Report, Study
from studies.refusals import Refused

from .queue import enqueue

if TYPE_CHECKING:
    from metrics.analyses import Analysis


@transaction.atomic
def request_report(
    study: Study,
    by: User | None = None,
    *,
    strata: Sequence[str] | None = None,
    with_excluded: bool = False,
    with_unfinished: bool = False,
    reason: str = "",
) -> Report:
    """Queue a report. While the study runs, that is an interim look: it is logged and marked as one."""
    if study.state == Study.State.DRAFT:
        raise Refused("The study is not launched, so there is nothing to report.")
    report = Report.objects.create(
        study=study,
        job=enqueue("report", study),
        interim=study.state == Study.State.RUNNING,
        by=None if strata is None else list(strata),
        with_excluded=with_excluded,
        with_unfinished=with_unfinished,
    )
    why = {"reason": reason} if reason else {}
    record_action(study, by, "interim report" if report.interim else "report", report=report.pk, **why)
    return report


def warnings_of(found: "Analysis") -> list[str]:
    """What to tell whoever asked for an analysis, before they open its report."""
    return [UNSTORABLE.sub("", line) for line in (*found.warnings, *found.problems)]
