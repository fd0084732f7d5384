"""Giving, changing and ending roles in a study. A study always keeps an owner."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from studies.audit.recording import record_action
from studies.jobs.queue import enqueue
from studies.mail import sending as mail
from studies.models import Job, Membership, Offer, Study
from studies.readers.enrolment import Invitee
from studies.readers.roster import check_invitees
from studies.refusals import Refused

from .accounts import create_account, sign_out_everywhere

Role = Membership.Role
OFFER_LASTS = timedelta(days=14)


@transaction.atomic
def offer_role(study: Study, email: str, role: str, by: User) -> Offer:
    """Make the link that gives a role, in place of any earlier one to that address. It is mailed if mail is set up."""
    check_invitees([("email", Invitee(email=email))])
    _lock(study, by)
    if not _owners(study).filter(user=by).exists():
        raise Refused("Only an owner can invite colleagues.")
    email = email.lower()
    if study.memberships.filter(user__email=email).exists():
        raise Refused(f"{email} has a role in this study already.")
    study.offers.filter(email=email).delete()
    job = enqueue("offer", study) if mail.is_configured() else None
    record_action(study, by, "role offered", colleague=email, role=Role(role).value)
    return study.offers.create(email=email, role=role, made_by=by, expires_at=timezone.now() + OFFER_LASTS, job=job)


def send_offer(job: Job) -> None:
    if offer := Offer.objects.select_related("study").filter(job=job).first():
        mail.deliver(job, offer.email, mail.compose("offer", offer.study.title, offer=offer))


@transaction.atomic
def withdraw_offer(offer: Offer, by: User) -> None:
    offer.delete()
    record_action(offer.study, by, "offer withdrawn", colleague=offer.email)


def offer_by_token(token: str) -> Offer | None:
    return Offer.objects.select_related("study").filter(token=token, expires_at__gt=timezone.now()).first()


@transaction.atomic
def accept_offer(offer: Offer, user: User) -> None:
    if user.email != offer.email:
        raise Refused(f"This link is for {offer.email}. Sign out, then open it again.")
    if not Offer.objects.filter(pk=offer.pk).delete()[0]:
        raise Refused("This link has been used or withdrawn.", "unknown")
    Membership.objects.get_or_create(study=offer.study, user=user, defaults={"role": offer.role})
    record_action(offer.study, user, "joined", role=offer.role)


@transaction.atomic
def accept_as_newcomer(offer: Offer, password: str) -> User:
    user = create_account(offer.email, password)
    accept_offer(offer, user)
    return user


@transaction.atomic
def set_role(study: Study, colleague: User, role: str | None, by: User) -> None:
    """None ends the colleague's access. The invitations that an owner made end with that role."""
    _lock(study, by)
    held = study.memberships.filter(user=colleague)
    if not (held.update(role=Role(role)) if role else held.delete()[0]):
        raise Refused("That colleague has no role in this study.")
    if not _owners(study).exists():
        raise Refused("A study needs an owner. Make a colleague the owner first.")
    record_action(study, by, "role changed" if role else "role ended", colleague=colleague.email, role=role)
    if role != Role.OWNER:
        for offer in study.offers.filter(made_by=colleague):
            withdraw_offer(offer, by)


@transaction.atomic
def set_active(user: User, active: bool, by: User) -> None:
    """An account that is switched off keeps its roles and its place in audit trails, and opens nothing.

    Its sessions, tokens and invitations end for good: switching it on again brings none of them back.
    """
    if user.is_superuser:
        raise Refused("The server's owner cannot be switched off.")
    if User.objects.filter(pk=user.pk, is_active=not active).update(is_active=active):
        sign_out_everywhere(user)
        for offer in user.offers_made.select_related("study"):
            withdraw_offer(offer, by)


def _lock(study: Study, by: User) -> None:
    """The server's owner holds an ownerless study only by default, and would lose it to the first owner named."""
    if study.disposable:
        raise Refused("A copy has the colleagues of its original.")
    Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    if by.is_superuser and not _owners(study).exists():
        Membership.objects.update_or_create(study=study, user=by, defaults={"role": Role.OWNER})


def _owners(study: Study) -> QuerySet[Membership]:
    return study.memberships.filter(role=Role.OWNER, user__is_active=True)
