"""Giving, changing and ending roles in a study. A study always keeps an owner."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from studies.audit.recording import record_action
from studies.jobs.queue import enqueue
from studies.mail import sending
from studies.models import Job, Membership, Offer, Study
from studies.readers.invitees import Invitee, check_invitees
from studies.refusals import Refused

from .accounts import create_account, sign_out_everywhere

Role = Membership.Role
OFFER_LASTS = timedelta(days=14)


@transaction.atomic
def offer_role(study: Study, email: str, role: str, by: User) -> Offer:
    """Make the link that gives a role, in place of any earlier one to that address. It is mailed if mail is set up."""
    check_invitees([("email", Invitee(email=email))])
    _lock_roles(study, by)
    if not _active_owners(study).filter(user=by).exists():
        raise Refused("Only an owner can invite colleagues.")
    email = email.lower()
    if study.memberships.filter(user__email=email).exists():
        raise Refused(f"{email} has a role in this study already.")

    study.offers.filter(email=email).delete()
    mail_job = None
    if sending.is_configured():
        mail_job = enqueue("offer", study)
    record_action(study, by, "role offered", colleague=email, role=Role(role).value)
    expires_at = timezone.now() + OFFER_LASTS
    return study.offers.create(email=email, role=role, made_by=by, expires_at=expires_at, job=mail_job)


def send_offer(job: Job) -> None:
    """The job that mails an offer, unless it was withdrawn meanwhile."""
    offer = Offer.objects.select_related("study").filter(job=job).first()
    if offer:
        text = sending.compose("offer", offer.study.title, offer=offer)
        sending.deliver(job, offer.email, text)


@transaction.atomic
def withdraw_offer(offer: Offer, by: User) -> None:
    offer.delete()
    record_action(offer.study, by, "offer withdrawn", colleague=offer.email)


def offer_by_token(token: str) -> Offer | None:
    """None if the offer has expired, or was used or withdrawn."""
    return Offer.objects.select_related("study").filter(token=token, expires_at__gt=timezone.now()).first()


@transaction.atomic
def accept_offer(offer: Offer, user: User) -> None:
    if user.email != offer.email:
        raise Refused(f"This link is for {offer.email}. Sign out, then open it again.")
    deleted, _ = Offer.objects.filter(pk=offer.pk).delete()
    if not deleted:
        raise Refused("This link has been used or withdrawn.", "unknown")
    Membership.objects.get_or_create(study=offer.study, user=user, defaults={"role": offer.role})
    record_action(offer.study, user, "joined", role=offer.role)


@transaction.atomic
def accept_as_newcomer(offer: Offer, password: str) -> User:
    """Create an account for the offer's address, and accept the offer with it."""
    user = create_account(offer.email, password)
    accept_offer(offer, user)
    return user


@transaction.atomic
def set_role(study: Study, colleague: User, role: str | None, by: User) -> None:
    """Change a colleague's role, or end their access with None. One who is no longer an owner loses their offers."""
    _lock_roles(study, by)
    membership = study.memberships.filter(user=colleague)
    if role:
        changed = membership.update(role=Role(role))
        action = "role changed"
    else:
        changed, _ = membership.delete()
        action = "role ended"
    if not changed:
        raise Refused("That colleague has no role in this study.")
    if not _active_owners(study).exists():
        raise Refused("A study needs an owner. Make a colleague the owner first.")

    record_action(study, by, action, colleague=colleague.email, role=role)
    if role != Role.OWNER:
        for offer in study.offers.filter(made_by=colleague):
            withdraw_offer(offer, by)


@transaction.atomic
def set_active(user: User, active: bool, by: User) -> None:
    """Switch an account on or off.

    An account that is off opens nothing, but keeps its roles and its entries in audit trails. Its sessions, tokens
    and offers end for good: switching it on again brings none of them back.
    """
    if user.is_superuser:
        raise Refused("The server's owner cannot be switched off.")
    changed = User.objects.filter(pk=user.pk, is_active=not active).update(is_active=active)
    if changed:
        sign_out_everywhere(user)
        for offer in user.offers_made.select_related("study"):
            withdraw_offer(offer, by)


def _lock_roles(study: Study, by: User) -> None:
    """Keep others from changing the study's roles until the transaction ends."""
    if study.disposable:
        raise Refused("A copy has the colleagues of its original.")
    Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    # The server's owner holds an ownerless study only by default, and would lose it to the first owner they name.
    if by.is_superuser and not _active_owners(study).exists():
        Membership.objects.update_or_create(study=study, user=by, defaults={"role": Role.OWNER})


def _active_owners(study: Study) -> QuerySet[Membership]:
    return study.memberships.filter(role=Role.OWNER, user__is_active=True)
