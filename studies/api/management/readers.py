"""Invitations, mail, progress, exclusion and erasure."""

from datetime import datetime
from typing import Any, Literal

from django.db import transaction
from django.shortcuts import get_object_or_404
from pydantic import Field, field_validator

from studies.api.operations import operation
from studies.api.shapes import Count, In, Out, Reason, Window
from studies.definition.base import Line, Markdown
from studies.mail import letters, recipients
from studies.models import Reader, Study
from studies.permissions import Access, Permission
from studies.progress import monitor
from studies.progress.breakdowns import progress_breakdowns
from studies.readers import enrolment, erasure, invitees, listing, roster


class Level(Out):
    label: str
    finished: int
    under_way: int
    readers: int
    target: int | None


class Breakdown(Out):
    title: str
    levels: list[Level]


class ArmProgress(Out):
    name: str
    share: int
    """Its part of the planned readers."""
    finished: int
    under_way: int
    lacking: int
    """How many newcomers it needs, even if all who are under way finish."""


class Progress(Out):
    readers: int
    finished: int
    """Excluded readers are not counted."""
    target: int
    cases_done: int
    counts: dict[str, int]
    """Readers by status and by flag."""
    expected_finish: datetime | None
    arms: list[ArmProgress]
    breakdowns: list[Breakdown]


class ReaderProgress(Out):
    pseudonym: str
    status: str
    arm: str
    cases_done: int
    cases_total: int | None
    flags: list[str]
    excluded: bool
    started_at: datetime | None
    last_answer_at: datetime | None
    resume_at: datetime | None
    """The end of a washout."""


class Invitation(Out):
    pseudonym: str
    name: str
    email: str
    participant: str
    attributes: dict[str, str]
    link: str
    """Empty once it is revoked."""
    excluded: str
    """The reason, if the analysis leaves the reader out."""


class Identity(In):
    """What is left out stays as it is."""

    name: Line | None = None
    email: Line | None = None
    attributes: dict[Line, Line] = {}
    """Those to set. An empty value removes one."""


class Invitee(In):
    name: Line = ""
    email: Line = ""
    attributes: dict[Line, Line] = {}
    """They go into the exports, so they must not identify anyone."""


class NewReaders(In):
    readers: list[Invitee] = Field(min_length=1, max_length=10_000)
    mail: bool = False
    """Also queue their invitations. Without it, nothing is sent."""


class AddedReaders(Out):
    readers: list[Invitation]
    skipped: list[str]
    """Addresses that the study had already."""
    queued: int
    """Mails that wait for the worker."""


class Among(Window):
    only: Literal[("", *monitor.FILTERS)] = ""  # type: ignore[valid-type]
    """A key of the progress's `counts`, such as `stalled` or `fast`."""


class AmongInvited(Window):
    only: Literal[("", *monitor.FILTERS, *recipients.GROUPS)] = ""  # type: ignore[valid-type]
    """A key of the progress's `counts`; `mail_failed` or `not_mailed`; or whom a reminder would go to now."""


class Deed(In):
    action: Literal["revoke", "reissue", "mail", "withdraw", "reopen"]
    """End the link; replace it; mail it; note that the reader has withdrawn; give the place to the next reader."""


class Post(In):
    what: Literal["invitations", "not_started", "stopped", "washout", "failed"]
    """The invitations not yet mailed; a group's reminders; or the mails that failed, again."""


class MailSettings(In):
    revision: int = Field(ge=0, lt=2**30)
    """The one that you read."""
    message: Markdown = Field("", max_length=10_000)
    reply_to: Line = ""
    remind_after_days: int | None = Field(7, ge=1, le=365)

    @field_validator("reply_to")
    @classmethod
    def one_address(cls, address: str) -> str:
        invitees.check_invitees([("reply_to", invitees.Invitee(email=address))])
        return address


class MailState(Out):
    revision: int
    message: str
    reply_to: str
    remind_after_days: int | None
    letters: dict[str, int]
    """How many are `sent`, `queued` and `failed`."""


class OpenLink(Out):
    link: str
    """Empty if the protocol has none."""


def _reader(access: Access, pseudonym: str) -> Reader:
    return get_object_or_404(access.study.readers.select_related("invitation"), pseudonym=pseudonym)


def _invitation(reader: Any) -> Invitation:
    who = reader.invitation
    return Invitation.read(reader, name=who.name, email=who.email, participant=who.participant)


@operation("GET", "progress", Permission.PROGRESS)
def get_progress(access: Access) -> Progress:
    """How far the study is, by arm, profile and attribute."""
    study = access.study
    return Progress.read(
        monitor.summarise_progress(study),
        breakdowns=progress_breakdowns(study) if study.state != Study.State.DRAFT else [],
    )


@operation("GET", "progress/readers/", Permission.PROGRESS)
def list_progress(access: Access, query: Among) -> list[ReaderProgress]:
    """How far each reader is, by pseudonym."""
    found = query.of(monitor.readers_with_status(access.study, query.only).order_by(*listing.BY_PSEUDONYM))
    return [ReaderProgress.read(one, flags=monitor.flags_of(one), excluded=bool(one.excluded)) for one in found]


@operation("GET", "readers/", Permission.READERS)
def list_readers(access: Access, query: AmongInvited) -> list[Invitation]:
    """Names, addresses and links."""
    return [_invitation(reader) for reader in query.of(listing.readers_with_identities(access.study, query.only))]


@operation("POST", "readers/", Permission.READERS, 201)
@transaction.atomic
def add_readers(access: Access, body: NewReaders) -> AddedReaders:
    """Make a link for each new address, and for each reader without one."""
    added = roster.add_readers(
        access.study, [invitees.Invitee(**one.model_dump()) for one in body.readers], access.user
    )
    queued = letters.send_invitations(access.study, access.user, added.readers) if body.mail else 0
    invitations = [_invitation(reader) for reader in added.readers]
    return AddedReaders(readers=invitations, skipped=[one.email for one in added.skipped], queued=queued)


@operation("PUT", "readers/<slug:pseudonym>/", Permission.READERS)
@transaction.atomic
def change_identity(access: Access, pseudonym: str, body: Identity) -> Invitation:
    """Mend a name, an address or attributes."""
    reader = _reader(access, pseudonym)
    name = reader.invitation.name if body.name is None else body.name
    email = reader.invitation.email if body.email is None else body.email
    roster.change_identity(reader, name, email, access.user)
    roster.change_attributes(reader, body.attributes, access.user)
    return _invitation(_reader(access, pseudonym))


@operation("POST", "readers/<slug:pseudonym>/", Permission.READERS)
def act_on_reader(access: Access, pseudonym: str, body: Deed) -> Invitation:
    """Revoke, reissue or mail a link, note a withdrawal, or reopen a place."""
    reader = _reader(access, pseudonym)
    if body.action == "withdraw":
        erasure.withdraw_reader(reader, True, access.user)
    else:
        deeds = {
            "revoke": roster.revoke_link,
            "reissue": roster.reissue_link,
            "mail": letters.send_link,
            "reopen": enrolment.reopen_place,
        }
        deeds[body.action](reader, access.user)
    return _invitation(_reader(access, pseudonym))


@operation("PUT", "readers/<slug:pseudonym>/exclusion", Permission.READERS)
def exclude_reader(access: Access, pseudonym: str, body: Reason) -> None:
    """Leave a reader out of the analysis. The answers stay."""
    roster.exclude_reader(_reader(access, pseudonym), body.reason, access.user)


@operation("DELETE", "readers/<slug:pseudonym>/exclusion", Permission.READERS)
def include_reader(access: Access, pseudonym: str) -> None:
    """Take a reader into the analysis again."""
    roster.include_reader(_reader(access, pseudonym), access.user)


@operation("POST", "readers/<slug:pseudonym>/erasure", Permission.MANAGE)
def erase_reader(access: Access, pseudonym: str, body: Reason) -> None:
    """Erase a reader's answers, identity and link, and the study's reports, for good. Backups are not reached."""
    erasure.erase_reader(_reader(access, pseudonym), access.user, body.reason)


@operation("GET", "open-link", Permission.READERS)
def get_open_link(access: Access) -> OpenLink:
    """The one link for a crowd platform."""
    return OpenLink(link=listing.open_link_url(access.study))


@operation("POST", "open-link", Permission.READERS)
def replace_open_link(access: Access) -> OpenLink:
    """Replace the open link. Those whom the old one admitted keep their personal links."""
    roster.replace_open_link(access.study, access.user)
    return get_open_link(access)


@operation("GET", "mail", Permission.READERS)
def get_mail(access: Access) -> MailState:
    """The mail's settings, and how much of it has gone."""
    return MailState.read(recipients.mailing_of(access.study), letters=recipients.count_letters(access.study))


@operation("PUT", "mail", Permission.READERS)
def change_mail(access: Access, body: MailSettings) -> MailState:
    """Set your own words in the invitation, the address for replies, and when reminders go."""
    letters.set_mailing(access.study, access.user, **body.model_dump())
    return get_mail(access)


@operation("POST", "mail", Permission.READERS, 202)
def send_mail(access: Access, body: Post) -> Count:
    """Queue invitations or reminders. The count is of mails queued, not of mails sent."""
    if body.what == "invitations":
        return Count(count=letters.send_invitations(access.study, access.user))
    if body.what == "failed":
        return Count(count=letters.retry_failed(access.study, access.user))
    return Count(count=letters.send_reminders(access.study, access.user, [body.what]))
