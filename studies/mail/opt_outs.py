"""Opting out of reminders. The link belongs to the address that it was mailed to, and ends with that address."""

from django.conf import settings
from django.core import signing
from django.db.models import Max

from studies.models import Invitation, Letter

SEPARATOR = "."
# A longer number could overflow PostgreSQL's bigint.
MAX_ID_DIGITS = 17


def opt_out_link(reader_id: int) -> str:
    """The link holds no reading token, so a mail provider that follows it learns nothing else."""
    key = _signer_for(reader_id).sign(str(reader_id))
    return f"{settings.PUBLIC_URL}/reminders/{key}/"


def unsubscribe_headers(opt_out_url: str) -> dict[str, str]:
    """The headers behind a mail program's own button. RFC 8058 allows its single click only with HTTPS."""
    headers = {"List-Unsubscribe": f"<{opt_out_url}>"}
    if opt_out_url.startswith("https://"):
        headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    return headers


def invitation_by_key(key: str) -> Invitation | None:
    """The invitation that an opt-out link's key belongs to. None if the key is mangled, or its address is gone."""
    reader_id = key.partition(SEPARATOR)[0]
    if not reader_id.isascii() or not reader_id.isdecimal() or len(reader_id) > MAX_ID_DIGITS:
        return None
    with_address = Invitation.objects.select_related("study").exclude(email="")
    invitation = with_address.filter(pk=int(reader_id)).first()
    if not invitation:
        return None
    try:
        _signer_for(invitation.pk).unsign(key)
    except signing.BadSignature:
        return None
    return invitation


def opt_out(invitation: Invitation, opted_out: bool = True) -> None:
    """Store the reader's choice, unless the address has changed since `invitation` was read."""
    Invitation.objects.filter(pk=invitation.pk, email=invitation.email).update(opted_out=opted_out)
    invitation.opted_out = opted_out


def _signer_for(reader_id: int) -> signing.Signer:
    """The salt changes with the address, so the links in mail to an earlier address stop working."""
    letters = Letter.objects.filter(reader=reader_id)
    address_changed_at = letters.aggregate(last=Max("address_changed_at"))["last"]
    salt = "reminders"
    if address_changed_at:
        salt = f"reminders {address_changed_at.timestamp()}"
    return signing.Signer(salt=salt, sep=SEPARATOR)
