"""Queuing a report. The worker makes it, with `studies.results.building`."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from studies.audit.recording import record_action
from studies.models import Report, Study
from studies.refusals import Refused

from .queue import enqueue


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
    action = "interim report" if report.interim else "report"
    details: dict[str, object] = {"report": report.pk}
    if reason:
        details["reason"] = reason
    record_action(study, by, action, **details)
    return report
