"""A user's tokens for the management API."""

from uuid import uuid4

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from frontend.console.forms import StorableText, refusals_in
from frontend.console.pages import number_in, posted_data
from studies.people import tokens
from studies.permissions import signed_in

FORM_REMEMBERED_SECONDS = 30 * 24 * 3600


class NewTokenForm(forms.Form):
    # Reloading the page sends its form again. This id keeps that from making a second token.
    once = forms.UUIDField(widget=forms.HiddenInput, initial=uuid4, required=False)
    name = StorableText(
        label="What is it for?", help_text="Such as the script or the computer that will use it.", max_length=100
    )
    days = forms.TypedChoiceField(
        label="It lasts",
        choices=[(30, "30 days"), (365, "A year"), (0, "Until it is revoked")],
        coerce=int,
        initial=365,
    )
    read_only = forms.BooleanField(label="It can only read and download", required=False, initial=True)


@signed_in
def manage_tokens(request: HttpRequest, user: User) -> HttpResponse:
    if "revoke" in request.POST:
        tokens.revoke_token(user, number_in(request.POST, "revoke"))
        messages.success(request, "The token no longer works.")
        return redirect("console:tokens")

    form = NewTokenForm(posted_data(request))
    secret = ""
    if form.is_valid():
        form_id = form.cleaned_data.pop("once")
        cache_key = f"token-form-{form_id}"
        if form_id and cache.get(cache_key):
            messages.info(request, "That token was made already, and cannot be shown again. If it is lost, revoke it.")
            return redirect("console:tokens")
        # No redirect follows, because the secret would have to wait in the session.
        with refusals_in(form):
            secret = tokens.issue_token(user, **form.cleaned_data)
            cache.set(cache_key, True, FORM_REMEMBERED_SECONDS)
            form = NewTokenForm()
    context = {
        "form": form,
        "secret": secret,
        "tokens": user.api_tokens.order_by("-pk"),
        "now": timezone.now(),
        "url": settings.PUBLIC_URL,
    }
    return render(request, "setup/tokens.html", context)
