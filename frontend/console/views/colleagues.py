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
from studies.models import Membership
from studies.people import colleagues
from studies.permissions import Access, Permission, needs

from .accounts import NewAccount, dead_link, sign_in

Role = Membership.Role
ROLES = {
    Role.OWNER: "all that an editor does; gives roles, erases and deletes",
    Role.EDITOR: "sets up, launches, invites, excludes, closes and sees results",
    Role.ANALYST: "sees the protocol and results, but no names, addresses or links",
    Role.MONITOR: "sees progress by pseudonym, but never truth, advice or outcomes",
}


class OfferForm(forms.Form):
    email = forms.EmailField(label="Email address", max_length=254)
    role = forms.ChoiceField(
        label="Role",
        choices=[(role.value, f"{role.label}: {text}") for role, text in ROLES.items()],
        widget=forms.RadioSelect,
    )


@needs(Permission.MANAGE)
def index(request: HttpRequest, access: Access) -> HttpResponse:
    study, form = access.study, OfferForm(posted_data(request))
    if form.is_valid():
        with refusals_in(form):
            offer = colleagues.offer_role(study, by=access.user, **form.cleaned_data)
            how = "The mail is queued." if offer.job else "No mail was sent: copy the link below and pass it on."
            messages.success(request, f"Invited {offer.email}. {how}")
            return redirect("console:people", study.name)
    members = list(study.memberships.select_related("user").order_by("user__email"))
    return study_page(
        request,
        access,
        "console/colleagues.html",
        "people",
        form=form,
        roles=list(ROLES),
        members=members,
        by_default=not any(member.user == access.user and member.role == Role.OWNER for member in members),
        offers=study.offers.select_related("job").order_by("email"),
        now=timezone.now(),
    )


@needs(Permission.MANAGE)
@require_POST
def change(request: HttpRequest, access: Access) -> HttpResponse:
    study, role = access.study, None if "remove" in request.POST else request.POST.get("role", "")
    with refusals_shown(request):
        if "offer" in request.POST:
            colleagues.withdraw_offer(get_object_or_404(study.offers, pk=number_in(request.POST, "offer")), access.user)
            messages.success(request, "The invitation is withdrawn.")
        elif role is None or role in ROLES:
            colleague = get_object_or_404(study.memberships, user=number_in(request.POST, "colleague")).user
            colleagues.set_role(study, colleague, role, access.user)
            messages.success(request, f"{colleague.email} {f'is now {role}' if role else 'has no access any more'}.")
            if colleague == access.user and role != Role.OWNER:
                return redirect("console:studies")
        else:
            raise Http404
    return redirect("console:people", study.name)


@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    """Opening the link changes nothing."""
    if not (offer := colleagues.offer_by_token(token)):
        return dead_link(request)
    then = reverse("console:study", args=[offer.study.name])
    form: forms.Form
    if isinstance(request.user, User):
        form = forms.Form(posted_data(request))
        if form.is_valid():
            with refusals_in(form):
                colleagues.accept_offer(offer, request.user)
                return redirect(then)
    elif User.objects.filter(email=offer.email).exists():
        return redirect_to_login(request.path)
    else:
        form = NewAccount(posted_data(request), initial={"email": offer.email})
        form.fields["email"].disabled = True
        if form.is_valid():
            with refusals_in(form):
                return sign_in(request, colleagues.accept_as_newcomer(offer, form.cleaned_data["password"]), then)
    return render(request, "console/accounts/join.html", {"form": form, "offer": offer})
