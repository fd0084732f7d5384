"""A study's colleagues and their roles."""

from datetime import datetime

from django.shortcuts import get_object_or_404
from pydantic import Field

from studies.api.operations import operation
from studies.api.shapes import RequestData, ResponseBody, RoleName
from studies.definition.base import Line
from studies.models import Offer
from studies.people import colleagues
from studies.permissions import Access, Permission


class Colleague(ResponseBody):
    id: int
    email: str
    role: RoleName


class NewRole(RequestData):
    role: RoleName


class NewOffer(NewRole):
    email: Line = Field(min_length=1)


class RoleOffer(Colleague):
    link: str
    """Whoever opens it takes the role."""
    queued: bool
    """Whether a mail with the link was queued. If not, pass it on yourself."""
    expires_at: datetime


def _describe_offer(offer: Offer) -> RoleOffer:
    return RoleOffer.from_object(offer, queued=offer.job_id is not None)


@operation("GET", "colleagues/", Permission.MANAGE)
def list_colleagues(access: Access) -> list[Colleague]:
    """Everyone with a role in the study."""
    members = access.study.memberships.select_related("user").order_by("user__email")
    return [Colleague.from_object(member.user, role=member.role) for member in members]


@operation("PUT", "colleagues/<int:colleague>", Permission.MANAGE)
def change_role(access: Access, colleague: int, body: NewRole) -> None:
    """Give a colleague another role. A study always keeps an owner."""
    member = get_object_or_404(access.study.memberships, user=colleague)
    colleagues.set_role(access.study, member.user, body.role, access.user)


@operation("DELETE", "colleagues/<int:colleague>", Permission.MANAGE)
def end_role(access: Access, colleague: int) -> None:
    """End a colleague's access."""
    member = get_object_or_404(access.study.memberships, user=colleague)
    colleagues.set_role(access.study, member.user, None, access.user)


@operation("GET", "offers/", Permission.MANAGE)
def list_offers(access: Access) -> list[RoleOffer]:
    """Roles that wait for a colleague."""
    return [_describe_offer(offer) for offer in access.study.offers.order_by("email")]


@operation("POST", "offers/", Permission.MANAGE, status=201)
def offer_role(access: Access, body: NewOffer) -> RoleOffer:
    """Invite a colleague."""
    offer = colleagues.offer_role(access.study, body.email, body.role, access.user)
    return _describe_offer(offer)


@operation("DELETE", "offers/<int:offer>", Permission.MANAGE)
def withdraw_offer(access: Access, offer: int) -> None:
    """Withdraw an invitation."""
    stored_offer = get_object_or_404(access.study.offers, pk=offer)
    colleagues.withdraw_offer(stored_offer, access.user)
