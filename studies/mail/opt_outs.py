"""A reader's way out of reminders. The link belongs to the address that it was mailed to, and ends with it."""

from django.conf import settings
from django.core import signing
from django.db.models import Max

from studies.models import Invitation, Letter

SEPARATOR = "."


def opt_out_link(reader: int) -> str:
    """It holds no reading link, so a mail provider that follows it learns nothing else."""
    return f"{settings.PUBLIC_URL}/reminders/{_signer(reader).sign(str(reader))}/"


def invitation_by_key(key: str) -> Invitation | None:
    number = key.partition(SEPARATOR)[0]
    if not (number.isascii() and number.isdecimal() and len(number) < 18):
        return None
    invitation = Invitation.objects.select_related("study").exclude(email="").filter(pk=int(number)).first()
    if not invitation:
        return None
    try:
        _signer(invitation.pk).unsign(key)
    except signing.BadSignature:
        return None
    return invitation


def opt_out(invitation: Invitation, out: bool = True) -> None:
    """Nothing is noted if the address has gone meanwhile."""
    Invitation.objects.filter(pk=invitation.pk, email=invitation.email).update(opted_out=out)
    invitation.opted_out = out


def _signer(reader: int) -> signing.Signer:
    """The salt changes with the address, so the links in mail to an earlier one stop working."""
    changed_at = Letter.objects.filter(reader=reader).aggregate(last=Max("address_changed_at"))["last"]
    salt = f"reminders {changed_at.timestamp()}" if changed_at else "reminders"
    return signing.Signer(salt=salt, sep=SEPARATOR)
