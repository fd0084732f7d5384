"""The one way past the rule that answers are final."""

import pgtrigger
from django.contrib.auth.models import User
from django.db import connection, transaction

from studies.audit.reasons import clean_reason, store_withheld_words
from studies.audit.recording import record_action
from studies.jobs.cleanup import remove_stored, schedule_cleanup
from studies.jobs.report_jobs import request_report
from studies.models import Answer, Draft, Erasure, Event, Invitation, Job, PlannedStep, Reader, Study
from studies.models.erasures import link_digest
from studies.refusals import Refused

PROTECTED = [f"studies.{model}:no_delete" for model in ("Answer", "Event", "PlannedStep")]
PROTOCOL = [f"studies.{model}:no_delete" for model in ("Version", "Truth", "AuditEntry")]
NO_ONE = {"name": "", "email": "", "participant": "", "opted_out": False}
# Django would first fetch every one of thousands.
DELETE_LETTERS = """
WITH jobs AS (DELETE FROM studies_job WHERE study_id = %s AND kind = 'letter' RETURNING id)
DELETE FROM studies_letter WHERE job_id IN (SELECT id FROM jobs)
"""


@transaction.atomic
def withdraw_reader(reader: Reader, keep_answers: bool, by: User | None = None) -> None:
    """End a reader's part at their wish. A reader who has finished and leaves the answers stays finished."""
    if not keep_answers:
        _erase(reader, by, "the reader withdrew")
    elif Reader.objects.filter(pk=reader.pk, state__in=Reader.ACTIVE).update(state=Reader.State.WITHDRAWN):
        record_action(reader.study, by, "withdrew", reader=reader.pseudonym)


def erase_reader(reader: Reader, by: User | None, reason: str) -> None:
    """Remove a reader's answers, identity, link and plan, and every stored report of the study. The pseudonym stays."""
    _erase(reader, by, clean_reason(reader.study, reason))


@transaction.atomic
def _erase(reader: Reader, by: User | None, reason: str) -> None:
    study = Study.objects.select_for_update(no_key=True).get(pk=reader.study_id)
    store_withheld_words(study)
    # An erasure that finds nothing, such as a second one, leaves the reports alone.
    noted = Reader.objects.filter(pk=reader.pk).exclude(attributes={}, excluded="").exists()
    token = Reader.objects.select_for_update(no_key=True).get(pk=reader.pk).token
    Erasure.objects.get_or_create(reader=reader, defaults={"link_digest": link_digest(token) if token else ""})
    fresh = Reader(state=Reader.State.WITHDRAWN, token=None)
    kept = {"id", "study", "pseudonym", "by_open_link", "created_at", "steps_total"}
    blank = {field.name: getattr(fresh, field.name) for field in Reader._meta.fields if field.name not in kept}
    Reader.objects.filter(pk=reader.pk).update(**blank)
    with pgtrigger.ignore(*PROTECTED):
        answers, _ = Answer.objects.filter(reader=reader).delete()
        events, _ = Event.objects.filter(reader=reader).delete()
        PlannedStep.objects.filter(reader=reader).delete()
    Invitation.objects.filter(reader=reader).update(**NO_ONE)
    Job.objects.filter(letter__reader=reader).delete()
    record_action(study, by, "erased", reader=reader.pseudonym, answers=answers, reason=reason)
    if answers or events or noted:
        _remove_reports(study)
        if study.state == Study.State.CLOSED:
            request_report(study, by)


@transaction.atomic
def drop_identities(study: Study, by: User | None = None) -> None:
    """Cut every tie between a closed study's pseudonyms and people. Links go too: a mailbox tells whose they are."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
    if study.state != Study.State.CLOSED:
        raise Refused("Identities can be dropped once the study is closed.")
    store_withheld_words(study)
    readers = study.invitations.update(**NO_ONE)
    study.readers.update(token=None)
    Erasure.objects.filter(reader__study=study).update(link_digest="")
    with connection.cursor() as cursor:
        cursor.execute(DELETE_LETTERS, [study.pk])
    record_action(study, by, "identities dropped", readers=readers)


@transaction.atomic
def delete_study(study: Study) -> None:
    """Delete a disposable copy, or a study that was never launched, with its copies."""
    Draft.objects.select_for_update().only("pk").filter(study=study).first()  # In an import's order, or they deadlock.
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    if not study.disposable and study.state != Study.State.DRAFT:
        raise Refused("A launched study cannot be deleted.")
    schedule_cleanup(study.sources.all())
    for copy in study.copies.all():
        delete_study(copy)
    _remove_reports(study)
    with pgtrigger.ignore(*PROTECTED, *PROTOCOL):
        Answer.objects.filter(reader__study=study).delete()
        Event.objects.filter(reader__study=study).delete()
        study.delete()


def _remove_reports(study: Study) -> None:
    """A report that is being computed finds its row gone, and stores nothing."""
    for report in study.reports.select_for_update():
        remove_stored(report.stored_name(""))
    Job.objects.filter(report__study=study).delete()
