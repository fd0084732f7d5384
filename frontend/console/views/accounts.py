"""The pages around sign-in that django-allauth does not bring."""

from typing import Any

from allauth.account import views as allauth
from allauth.account.utils import perform_login
from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from frontend.console.forms import refusals_in
from frontend.console.pages import number_in, posted_data, refusals_shown
from studies.mail import sending
from studies.people import accounts as people
from studies.people import colleagues
from studies.permissions import signed_in


class NewAccount(forms.Form):
    email = forms.EmailField(
        label="Your email address", max_length=254, widget=forms.EmailInput({"autocomplete": "username"})
    )
    password = forms.CharField(
        label="Choose a password",
        help_text="At least 12 characters. A few unrelated words make a good one.",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    again = forms.CharField(
        label="The password again", strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    def clean_password(self) -> Any:
        validate_password(self.cleaned_data["password"], User(email=self.cleaned_data.get("email", "")))
        return self.cleaned_data["password"]

    def clean_again(self) -> None:
        if self.cleaned_data["again"] != self.data.get("password"):
            raise forms.ValidationError("The two passwords differ.")


def sign_in(request: HttpRequest, user: User, then: str | None = None) -> HttpResponse:
    response: HttpResponse = perform_login(request, user, redirect_url=then)
    return response


def dead_link(request: HttpRequest) -> HttpResponse:
    return render(request, "console/accounts/dead_link.html", status=404)


@never_cache
def welcome(request: HttpRequest, key: str) -> HttpResponse:
    if not people.is_owner_key(key):
        return dead_link(request)
    form = NewAccount(posted_data(request))
    if form.is_valid():
        with refusals_in(form):
            return sign_in(request, people.create_owner(key, form.cleaned_data["email"], form.cleaned_data["password"]))
    return render(request, "console/accounts/welcome.html", {"form": form})


def forgotten_password(request: HttpRequest) -> HttpResponse:
    if not sending.is_configured():
        return render(request, "console/accounts/no_mail.html")
    response: HttpResponse = allauth.password_reset(request)
    return response


@signed_in
def everyone(request: HttpRequest, user: User) -> HttpResponse:
    """For the server's owner, who lets in again those who have lost a password or a phone."""
    if not user.is_superuser:
        raise Http404
    context: dict[str, Any] = {}
    if request.method == "POST":
        other = get_object_or_404(User, pk=number_in(request.POST, "account"), is_superuser=False)
        match request.POST.get("do"):
            case "password":
                context = {"helped": other, "link": people.password_link(other)}
            case "two-factor":
                people.remove_two_factor(other)
                messages.success(
                    request, f"Two-factor sign-in is off for {other.email}. Its sessions and tokens have ended."
                )
            case "on" | "off" as switch:
                with refusals_shown(request):
                    colleagues.set_active(other, switch == "on", user)
        if not context:
            return redirect("console:accounts")
    accounts = User.objects.annotate(apps=Count("authenticator", filter=Q(authenticator__type="totp")))
    return render(request, "console/accounts/everyone.html", {"accounts": accounts.order_by("email"), **context})
