"""The job that writes and sends one queued letter."""

from django.db.models.functions import Now

from studies.models import Job, Letter, Mailing, Reader, Study
from studies.versions.protocols import protocol_of

from . import recipients, sending
from .opt_outs import opt_out_link, unsubscribe_headers


def send_letter(job: Job) -> None:
    unsent = Letter.objects.filter(job=job, sent_at=None)
    letter = unsent.select_related("reader__study", "reader__invitation").first()
    if not letter:
        return
    if not _is_still_wanted(letter, job):
        letter.delete()  # A reminder that was never sent must not count as the reader's one reminder.
        return

    reader = letter.reader
    mailing = recipients.mailing_of(reader.study)
    opt_out_url = opt_out_link(reader.pk)
    sent_to_address = list(reader.letters.filter(address_changed_at=None, sent_at__isnull=False))
    replaces_link = bool(sent_to_address) and all(earlier.link_changed_at for earlier in sent_to_address)
    purpose = _choose_purpose(letter, first_to_address=not sent_to_address, replaces_link=replaces_link)
    text = compose_letter(mailing, purpose, reader.invitation.name, reader.link, opt_out_url, replaces_link)
    sending.deliver(job, reader.invitation.email, text, mailing.reply_to, unsubscribe_headers(opt_out_url))
    Letter.objects.filter(pk=letter.pk).update(sent_at=Now())


def _is_still_wanted(letter: Letter, job: Job) -> bool:
    """A letter can wait for days, so the reason that it was queued for is checked again before it goes."""
    reader = letter.reader
    if letter.address_changed_at or letter.link_changed_at:
        return False
    if reader.study.state != Study.State.RUNNING:
        return False
    if not recipients.reachable_readers(reader.study).filter(pk=reader.pk).exists():
        return False
    if job.payload.get("to_one_reader"):
        return True
    if reader.excluded:
        return False
    if letter.kind == Letter.Kind.INVITATION:
        return True
    answered_meanwhile = reader.last_answer_at is not None and reader.last_answer_at > job.created_at
    return not reader.invitation.opted_out and not answered_meanwhile


def _choose_purpose(letter: Letter, *, first_to_address: bool, replaces_link: bool) -> str:
    """Which text to send. Usually it is that of the letter's kind."""
    if letter.kind == Letter.Kind.NOT_STARTED and first_to_address:
        # The invitation went to another address, so there is nothing to remind this one of.
        return Letter.Kind.INVITATION
    has_started = letter.reader.state == Reader.State.STARTED
    if letter.kind == Letter.Kind.INVITATION and (replaces_link or has_started):
        return "link"
    return letter.kind


def compose_letter(
    mailing: Mailing, purpose: str, name: str, link: str, opt_out_url: str, replaces_link: bool = False
) -> sending.MailText:
    """A letter's text, in the study's language. `purpose` is a kind of letter, or "link" for the link alone."""
    study = mailing.study
    contact = protocol_of(study).definition.contact if study.version_id else ""
    return sending.compose(
        f"reader.{study.language}",
        study.title,
        purpose=purpose,
        study=study,
        message=mailing.message,
        contact=contact,
        name=name,
        link=link,
        stop=opt_out_url,
        replaces_link=replaces_link,
    )
