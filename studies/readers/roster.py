"""What a coordinator does with readers: adding them, their links, and leaving them out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models.functions import Now

from studies.audit.reasons import clean_reason, store_withheld_words
from studies.audit.recording import record_action
from studies.definition.base import UNSTORABLE
from studies.jobs.report_jobs import request_report
from studies.models import Erasure, Invitation, Reader, Study
from studies.models.locks import lock_roster
from studies.models.studies import new_token
from studies.refusals import Refused

from .enrolment import Invitee, invite_readers, reclaim_place

MAX_ATTRIBUTES = 50
MAX_CELL = 200
FAULTS_SHOWN = 20


class Added(NamedTuple):
    readers: list[Reader]
    skipped: list[Invitee]


def check_invitees(rows: Iterable[tuple[str, Invitee]]) -> None:
    """Each invitee comes with where it stands, such as "Row 4"."""
    faults = (f"{where}: {fault}" for where, invitee in rows for fault in _faults(invitee))
    if found := list(islice(faults, FAULTS_SHOWN)):
        if more := sum(1 for _ in faults):
            found.append(f"And {more:,} more.")
        raise Refused("\n".join(found), "invalid")


def _faults(invitee: Invitee) -> Iterator[str]:
    if invitee.email and not _is_address(invitee.email):
        yield f"“{UNSTORABLE.sub('', invitee.email[:80])}” is not one email address."
    if len(invitee.attributes) > MAX_ATTRIBUTES:
        yield f"a reader can have {MAX_ATTRIBUTES} attributes at most."
    for text in (invitee.name, invitee.participant, *invitee.attributes, *invitee.attributes.values()):
        if found := UNSTORABLE.search(text):
            yield f"a cell holds the invisible character U+{ord(found[0]):04X}. Type it again."
        elif len(text) > MAX_CELL:
            yield f"“{text[:30]}…” is longer than {MAX_CELL} characters."


def _is_address(text: str) -> bool:
    try:
        validate_email(text)
        text.rpartition("@")[2].encode("idna")
    except (ValidationError, UnicodeError):
        return False
    return len(text) <= 254 and text.isprintable() and text.rpartition("@")[0].isascii()


def split_new_and_known(study: Study, invitees: Sequence[Invitee]) -> tuple[list[Invitee], list[Invitee]]:
    """The new ones, and those whose address is in the study already or earlier in the list."""
    seen = {email.lower() for email in study.invitations.exclude(email="").values_list("email", flat=True)}
    new: list[Invitee] = []
    known: list[Invitee] = []
    for invitee in invitees:
        (known if invitee.email and invitee.email.lower() in seen else new).append(invitee)
        seen.add(invitee.email.lower())
    return new, known


@transaction.atomic
def add_readers(study: Study, invitees: Sequence[Invitee], by: User | None = None) -> Added:
    """Make a link for each new address, and for each invitee without one. This sends nothing."""
    check_invitees((f"Reader {number}", invitee) for number, invitee in enumerate(invitees, 1))
    lock_roster(study.pk)
    new, known = split_new_and_known(study, invitees)
    earlier = study.readers.values_list("attributes", flat=True).distinct()
    return Added(invite_readers(study, list(tidied(new, earlier)), by) if new else [], known)


def tidied(invitees: Iterable[Invitee], earlier: Iterable[Mapping[str, str]] = ()) -> Iterator[Invitee]:
    """`Site` and `site` must be one column, and `North` and `north` one group: the first spelling stands for all.

    A name is one line, for it heads a mail.
    """
    from metrics.table.cells import key, tidy  # It brings pandas, which few web requests need.

    spellings = {(name, value.casefold()): value for given in earlier for name, value in given.items()}
    for one in invitees:
        cells = {key(name): tidy(value) for name, value in one.attributes.items() if key(name) and tidy(value)}
        attributes = {name: spellings.setdefault((name, value.casefold()), value) for name, value in cells.items()}
        yield replace(one, name=tidy(one.name), attributes=attributes)


@transaction.atomic
def change_identity(reader: Reader, name: str, email: str, by: User | None = None) -> None:
    """Mend a name or an address. If a link went to the wrong address, `reissue` is the next step.

    Mail, reminders and the opt-out belong to the address, so a new one starts afresh.
    """
    check_invitees([(reader.pseudonym, Invitee(name, email))])
    _lock_unless_erased(reader)
    if email and reader.study.invitations.filter(email__iexact=email).exclude(reader=reader).exists():
        raise Refused("Another reader of this study has that address.")
    store_withheld_words(reader.study)
    invitation = Invitation.objects.filter(reader=reader)
    if invitation.exclude(email__iexact=email).update(opted_out=False):
        reader.letters.filter(address_changed_at=None).update(address_changed_at=Now())
    if invitation.exclude(name=name, email=email).update(name=name, email=email):
        record_action(reader.study, by, "name or address changed", reader=reader.pseudonym)


@transaction.atomic
def change_attributes(reader: Reader, changes: Mapping[str, str], by: User | None = None) -> None:
    """Set these attributes and leave the others. An empty value removes one.

    The audit trail gets their names alone, because the values must go if the reader is erased.
    """
    from metrics.table.cells import key  # It brings pandas, which few web requests need.

    if not all(map(key, changes)):
        raise Refused("An attribute needs a name, such as site.", "invalid")
    study = _lock_unless_erased(reader)
    before = Reader.objects.get(pk=reader.pk).attributes
    wanted = Invitee(attributes=before | {key(name): value for name, value in changes.items()})
    check_invitees([(reader.pseudonym, wanted)])
    others = study.readers.exclude(pk=reader.pk).values_list("attributes", flat=True).distinct()
    after = dict(next(tidied([wanted], others)).attributes)
    if changed := sorted(name for name in before | after if before.get(name) != after.get(name)):
        Reader.objects.filter(pk=reader.pk).update(attributes=after)
        record_action(study, by, "attributes changed", reader=reader.pseudonym, attributes=", ".join(changed))
        if study.state == Study.State.CLOSED:
            request_report(study, by)
    reader.attributes = after


def _lock(reader: Reader) -> Study:
    """The roster before the study's row, as an answer takes them."""
    lock_roster(reader.study_id)
    return Study.objects.select_for_update(no_key=True).get(pk=reader.study_id)


def _lock_unless_erased(reader: Reader) -> Study:
    """An erasure under way ends first, and nothing about the reader is stored after it."""
    study = _lock(reader)
    if Erasure.objects.filter(reader=reader).exists():
        raise Refused(f"{reader} was erased. To let that person take part again, add them as a new reader.")
    return study


@transaction.atomic
def revoke_link(reader: Reader, by: User | None = None) -> None:
    """The link stops working at once. The answers and the place stay."""
    if Reader.objects.filter(pk=reader.pk, token__isnull=False).update(token=None):
        record_action(reader.study, by, "link revoked", reader=reader.pseudonym)
    reader.token = None


@transaction.atomic
def reissue_link(reader: Reader, by: User | None = None) -> None:
    """A new link takes the old one's place, and leads to where the reader was."""
    _lock_unless_erased(reader)
    reader.token = new_token()
    reader.save(update_fields=["token"])
    reader.letters.filter(link_changed_at=None).update(link_changed_at=Now())
    record_action(reader.study, by, "link reissued", reader=reader.pseudonym)


@transaction.atomic
def replace_open_link(study: Study, by: User | None = None) -> None:
    """The old open link admits no one more. Those whom it admitted keep their personal links."""
    study.join_code = new_token()
    study.save(update_fields=["join_code"])
    record_action(study, by, "open link replaced")


def exclude_reader(reader: Reader, reason: str, by: User | None = None) -> None:
    """Leave a reader out of the analysis. The answers stay, and the reader can go on reading."""
    reason = clean_reason(reader.study, reason)
    _set_exclusion(reader, reason, by, "excluded", reason=reason)


def include_reader(reader: Reader, by: User | None = None) -> None:
    _set_exclusion(reader, "", by, "included again")


@transaction.atomic
def _set_exclusion(reader: Reader, excluded: str, by: User | None, action: str, **details: str) -> None:
    study = _lock(reader)
    if not excluded:
        reclaim_place(reader)
    if Reader.objects.filter(pk=reader.pk).exclude(excluded=excluded).update(excluded=excluded):
        record_action(study, by, action, reader=reader.pseudonym, **details)
        if study.state == Study.State.CLOSED:
            request_report(study, by)
    reader.excluded = excluded
