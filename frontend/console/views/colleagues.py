"""A study's colleagues, and the link by which one joins."""

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from frontend.console.forms import refusals_in
from frontend.console.pages import number_in, posted_data, refusals_shown, study_page
from studies.models import Membership, Offer
from studies.people import colleagues
from studies.permissions import Access, Permission, needs

from .accounts import NewAccountForm, dead_link_page, sign_in

Role = Membership.Role
ROLE_DESCRIPTIONS = {
    Role.OWNER: "all that an editor does; gives roles, erases and deletes",
    Role.EDITOR: "sets up, launches, invites, excludes, closes and sees results",
    Role.ANALYST: "sees the protocol and results, but no names, addresses or links",
    Role.MONITOR: "sees progress by pseudonym, but never truth, advice or outcomes",
}


class OfferForm(forms.Form):
    email = forms.EmailField(label="Email address", max_length=254)
    role = forms.ChoiceField(
        label="Role",
        choices=[(role.value, f"{role.label}: {description}") for role, description in ROLE_DESCRIPTIONS.items()],
        widget=forms.RadioSelect,
    )


@needs(Permission.MANAGE)
def list_and_invite(request: HttpRequest, access: Access) -> HttpResponse:
    study = access.study
    form = OfferForm(posted_data(request))
    if form.is_valid():
        with refusals_in(form):
            offer = colleagues.offer_role(study, by=access.user, **form.cleaned_data)
            if offer.job:
                about_mail = "The mail is queued."
            else:
                about_mail = "No mail was sent: copy the link below and pass it on."
            messages.success(request, f"Invited {offer.email}. {about_mail}")
            return redirect("console:people", study.name)

    members = list(study.memberships.select_related("user").order_by("user__email"))
    owners = [member.user for member in members if member.role == Role.OWNER]
    return study_page(
        request,
        access,
        "console/colleagues.html",
        tab="people",
        form=form,
        roles=list(ROLE_DESCRIPTIONS),
        members=members,
        here_as_server_owner=access.user not in owners,
        offers=study.offers.select_related("job").order_by("email"),
        now=timezone.now(),
    )


@needs(Permission.MANAGE)
@require_POST
def change_colleague(request: HttpRequest, access: Access) -> HttpResponse:
    """The buttons beside a colleague or an invitation: Change, Remove and Withdraw."""
    if "offer" in request.POST:
        return _withdraw_offer(request, access)
    if "remove" in request.POST:
        return _set_role(request, access, None)
    role = request.POST.get("role", "")
    if role not in ROLE_DESCRIPTIONS:
        raise Http404
    return _set_role(request, access, role)


def _withdraw_offer(request: HttpRequest, access: Access) -> HttpResponse:
    offer = get_object_or_404(access.study.offers, pk=number_in(request.POST, "offer"))
    with refusals_shown(request):
        colleagues.withdraw_offer(offer, access.user)
        messages.success(request, "The invitation is withdrawn.")
    return redirect("console:people", access.study.name)


def _set_role(request: HttpRequest, access: Access, role: str | None) -> HttpResponse:
    """With no role, the colleague's access ends."""
    membership = get_object_or_404(access.study.memberships, user=number_in(request.POST, "colleague"))
    colleague = membership.user
    with refusals_shown(request):
        colleagues.set_role(access.study, colleague, role, access.user)
        if role:
            messages.success(request, f"{colleague.email} is now {role}.")
        else:
            messages.success(request, f"{colleague.email} has no access any more.")
        if colleague == access.user and role != Role.OWNER:
            # Only an owner may see the page that they came from.
            return redirect("console:studies")
    return redirect("console:people", access.study.name)


@never_cache
def join_study(request: HttpRequest, token: str) -> HttpResponse:
    """The page behind an invitation's link. Opening it changes nothing: only its button accepts."""
    offer = colleagues.offer_by_token(token)
    if not offer:
        return dead_link_page(request)
    study_url = reverse("console:study", args=[offer.study.name])
    if isinstance(request.user, User):
        return _join_as_user(request, offer, request.user, study_url)
    if User.objects.filter(email=offer.email).exists():
        return redirect_to_login(request.path)
    return _join_as_newcomer(request, offer, study_url)


def _join_as_user(request: HttpRequest, offer: Offer, user: User, study_url: str) -> HttpResponse:
    # The form has no fields. It is there to show a refusal.
    form = forms.Form(posted_data(request))
    if form.is_valid():
        with refusals_in(form):
            colleagues.accept_offer(offer, user)
            return redirect(study_url)
    return render(request, "console/accounts/join.html", {"form": form, "offer": offer})


def _join_as_newcomer(request: HttpRequest, offer: Offer, study_url: str) -> HttpResponse:
    form = NewAccountForm(posted_data(request), initial={"email": offer.email})
    form.fields["email"].disabled = True
    if form.is_valid():
        with refusals_in(form):
            user = colleagues.accept_as_newcomer(offer, form.cleaned_data["password"])
            return sign_in(request, user, study_url)
    return render(request, "console/accounts/join.html", {"form": form, "offer": offer})
