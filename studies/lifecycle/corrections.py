"""Changing a launched study: new wording is a new version, and new truth a new revision of the truth."""

from django.contrib.auth.models import User
from django.db import transaction

from studies.audit.reasons import clean_reason, first_identity_in, store_withheld_words
from studies.audit.recording import record_action
from studies.definition.faults import FaultyStudy
from studies.drafts.storing import check_draft
from studies.jobs.report_jobs import request_report
from studies.models import Study, Truth
from studies.refusals import Refused
from studies.versions.proposed import CLOSED, comes_too_late, correction_faults, next_version
from studies.versions.protocols import protocol_of

from .freezing import freeze_version, protocol_from, truth_from


@transaction.atomic
def correct(study: Study, reason: str, by: User | None = None) -> bool:
    """Apply the draft to a launched study, and say whether anything changed."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    if study.state == Study.State.DRAFT:
        raise Refused("The study is not launched, so its draft needs no correction.")
    old = protocol_of(study)
    checked, draft = check_draft(study)
    proposed = protocol_from(checked, draft.media, old.seed).in_format(old.format)
    if faults := correction_faults(study, old, proposed):
        raise FaultyStudy(faults)
    if comes_too_late(study, old, proposed):
        raise Refused(CLOSED)
    new = next_version(old, proposed)
    truth, latest = truth_from(study, checked.cases), study.truths.latest("number")
    reworded = new.canonical() != old.canonical()
    new_truth = (truth.labels, truth.excluded) != (latest.labels, latest.excluded)
    if not (reworded or new_truth):
        return False
    if not reason.strip():
        raise Refused(f"'{study.name}' is launched, so a change needs a reason.", "reason")
    reason = clean_reason(study, reason)
    if reworded:
        store_withheld_words(study, reason)
        version = freeze_version(study, new, reason)
        record_action(study, by, "corrected", version=version.number, digest=version.digest, reason=reason)
    if new_truth:
        refuse_names(study, _new_exclusions(latest, truth))
        truth.reason = reason
        truth.save()
        record_action(study, by, "truth changed", revision=truth.number, reason=reason)
    if study.state == Study.State.CLOSED:
        request_report(study, by)
    return True


def refuse_names(study: Study, exclusions: set[str]) -> None:
    """The reasons for excluding cases are kept and published, as every reason is."""
    if found := first_identity_in(study, "\n".join(sorted(exclusions))):
        raise Refused(
            f"The reason to exclude a case is kept for good, so write it without a name or address: “{found}” could "
            "tell who someone is.",
            "reason",
        )


def _new_exclusions(old: Truth, new: Truth) -> set[str]:
    return {
        reason
        for task, reasons in new.excluded.items()
        for case, reason in reasons.items()
        if reason != old.excluded.get(task, {}).get(case)
    }
