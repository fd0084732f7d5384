"""What a coordinator does with readers: adding them, changing their details and links, and excluding them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models.functions import Now

from studies.audit.reasons import clean_reason, store_withheld_words
from studies.audit.recording import record_action
from studies.jobs.report_jobs import request_report
from studies.models import Erasure, Invitation, Reader, Study
from studies.models.locks import lock_roster
from studies.models.studies import new_token
from studies.refusals import Refused

from .enrolment import invite_readers, reclaim_place
from .invitees import Invitee, check_invitees, tidy_invitees


class AddedReaders(NamedTuple):
    readers: list[Reader]
    skipped: list[Invitee]
    """The invitees whose address was known already."""


def split_new_and_known(study: Study, invitees: Sequence[Invitee]) -> tuple[list[Invitee], list[Invitee]]:
    """An invitee is known if their address is in the study already, or earlier in the list."""
    stored_addresses = study.invitations.exclude(email="").values_list("email", flat=True)
    seen = {address.lower() for address in stored_addresses}
    new = []
    known = []
    for invitee in invitees:
        address = invitee.email.lower()
        if address and address in seen:
            known.append(invitee)
        else:
            new.append(invitee)
            seen.add(address)
    return new, known


@transaction.atomic
def add_readers(study: Study, invitees: Sequence[Invitee], by: User | None = None) -> AddedReaders:
    """Create a reader for each invitee with a new address, or without one. This sends no mail."""
    check_invitees((f"Reader {number}", invitee) for number, invitee in enumerate(invitees, 1))
    lock_roster(study.pk)
    new, known = split_new_and_known(study, invitees)
    if not new:
        return AddedReaders([], known)
    earlier_attributes = study.readers.values_list("attributes", flat=True).distinct()
    readers = invite_readers(study, tidy_invitees(new, earlier_attributes), by)
    return AddedReaders(readers, known)


@transaction.atomic
def change_identity(reader: Reader, name: str, email: str, by: User | None = None) -> None:
    """Correct a name or an address. If the link went to the wrong address, call `reissue_link` next.

    Letters, reminders and the opt-out belong to the address, so a new address starts afresh.
    """
    check_invitees([(reader.pseudonym, Invitee(name, email))])
    _lock_unless_erased(reader)
    if email and reader.study.invitations.filter(email__iexact=email).exclude(reader=reader).exists():
        raise Refused("Another reader of this study has that address.")
    store_withheld_words(reader.study)

    invitation = Invitation.objects.filter(reader=reader)
    address_changed = invitation.exclude(email__iexact=email).update(opted_out=False)
    if address_changed:
        reader.letters.filter(address_changed_at=None).update(address_changed_at=Now())
    anything_changed = invitation.exclude(name=name, email=email).update(name=name, email=email)
    if anything_changed:
        record_action(reader.study, by, "name or address changed", reader=reader.pseudonym)


@transaction.atomic
def change_attributes(reader: Reader, changes: Mapping[str, str], by: User | None = None) -> None:
    """Set these attributes and leave the others. An empty value removes an attribute.

    The audit trail gets only the attributes' names, because their values must go if the reader is erased.
    """
    from metrics.table.cells import name_key  # It imports pandas, which few web requests need.

    changes_by_column = {name_key(name): value for name, value in changes.items()}
    if "" in changes_by_column:
        raise Refused("An attribute needs a name, such as site.", "invalid")
    study = _lock_unless_erased(reader)
    before = Reader.objects.get(pk=reader.pk).attributes
    requested = Invitee(attributes=before | changes_by_column)
    check_invitees([(reader.pseudonym, requested)])
    attributes_of_others = study.readers.exclude(pk=reader.pk).values_list("attributes", flat=True).distinct()
    after = dict(tidy_invitees([requested], attributes_of_others)[0].attributes)

    changed_names = sorted(name for name in before | after if before.get(name) != after.get(name))
    if changed_names:
        Reader.objects.filter(pk=reader.pk).update(attributes=after)
        record_action(study, by, "attributes changed", reader=reader.pseudonym, attributes=", ".join(changed_names))
        _renew_final_report(study, by)
    reader.attributes = after


@transaction.atomic
def revoke_link(reader: Reader, by: User | None = None) -> None:
    """The link stops working at once. The answers and the place stay."""
    revoked = Reader.objects.filter(pk=reader.pk, token__isnull=False).update(token=None)
    if revoked:
        record_action(reader.study, by, "link revoked", reader=reader.pseudonym)
    reader.token = None


@transaction.atomic
def reissue_link(reader: Reader, by: User | None = None) -> None:
    """Replace the reader's link with a new one, which leads to the step where they were."""
    _lock_unless_erased(reader)
    reader.token = new_token()
    reader.save(update_fields=["token"])
    reader.letters.filter(link_changed_at=None).update(link_changed_at=Now())
    record_action(reader.study, by, "link reissued", reader=reader.pseudonym)


@transaction.atomic
def replace_open_link(study: Study, by: User | None = None) -> None:
    """The old open link admits no one any more. Those whom it admitted keep their personal links."""
    study.join_code = new_token()
    study.save(update_fields=["join_code"])
    record_action(study, by, "open link replaced")


def exclude_reader(reader: Reader, reason: str, by: User | None = None) -> None:
    """Leave a reader out of the analysis. The answers stay, and the reader can go on reading."""
    _set_exclusion(reader, clean_reason(reader.study, reason), by)


def include_reader(reader: Reader, by: User | None = None) -> None:
    """Undo `exclude_reader`."""
    _set_exclusion(reader, "", by)


@transaction.atomic
def _set_exclusion(reader: Reader, reason: str, by: User | None) -> None:
    """An empty reason includes the reader."""
    study = _lock_roster_and_study(reader)
    if not reason:
        reclaim_place(reader)
    changed = Reader.objects.filter(pk=reader.pk).exclude(excluded=reason).update(excluded=reason)
    if changed:
        if reason:
            record_action(study, by, "excluded", reader=reader.pseudonym, reason=reason)
        else:
            record_action(study, by, "included again", reader=reader.pseudonym)
        _renew_final_report(study, by)
    reader.excluded = reason


def _renew_final_report(study: Study, by: User | None) -> None:
    """A closed study's report must follow each change to what is analysed."""
    if study.state == Study.State.CLOSED:
        request_report(study, by)


def _lock_roster_and_study(reader: Reader) -> Study:
    """Lock the roster and then the study's row. An answer takes them in this order too, so there is no deadlock."""
    lock_roster(reader.study_id)
    return Study.objects.select_for_update(no_key=True).get(pk=reader.study_id)


def _lock_unless_erased(reader: Reader) -> Study:
    """Take the locks, and refuse if the reader was erased.

    An erasure that is under way holds the study's lock, so it ends first and nothing is stored after it.
    """
    study = _lock_roster_and_study(reader)
    if Erasure.objects.filter(reader=reader).exists():
        raise Refused(f"{reader} was erased. To let that person take part again, add them as a new reader.")
    return study
