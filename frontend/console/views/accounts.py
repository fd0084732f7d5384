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
from studies.people import accounts, colleagues
from studies.permissions import signed_in


class NewAccountForm(forms.Form):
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
        password = self.cleaned_data["password"]
        future_user = User(email=self.cleaned_data.get("email", ""))
        validate_password(password, future_user)
        return password

    def clean_again(self) -> None:
        if self.cleaned_data["again"] != self.data.get("password"):
            raise forms.ValidationError("The two passwords differ.")


def sign_in(request: HttpRequest, user: User, next_url: str | None = None) -> HttpResponse:
    response: HttpResponse = perform_login(request, user, redirect_url=next_url)
    return response


def dead_link_page(request: HttpRequest) -> HttpResponse:
    return render(request, "console/accounts/dead_link.html", status=404)


@never_cache
def create_server_owner(request: HttpRequest, key: str) -> HttpResponse:
    """The page behind a new server's first link."""
    if not accounts.is_owner_key(key):
        return dead_link_page(request)
    form = NewAccountForm(posted_data(request))
    if form.is_valid():
        with refusals_in(form):
            owner = accounts.create_owner(key, form.cleaned_data["email"], form.cleaned_data["password"])
            return sign_in(request, owner)
    return render(request, "console/accounts/welcome.html", {"form": form})


def forgotten_password(request: HttpRequest) -> HttpResponse:
    if not sending.can_send():
        return render(request, "console/accounts/no_mail.html")
    response: HttpResponse = allauth.password_reset(request)
    return response


@signed_in
def manage_accounts(request: HttpRequest, user: User) -> HttpResponse:
    """Here the server's owner helps those who have lost a password or a phone, and switches accounts off and on."""
    if not user.is_superuser:
        raise Http404
    if request.method != "POST":
        return _accounts_page(request)

    account = get_object_or_404(User, pk=number_in(request.POST, "account"), is_superuser=False)
    button = request.POST.get("do")
    if button == "password":
        # The link is shown only in this response, so there is no redirect.
        return _accounts_page(request, link_owner=account, link=accounts.password_link(account))
    if button == "two-factor":
        accounts.remove_two_factor(account)
        messages.success(request, f"Two-factor sign-in is off for {account.email}. Its sessions and tokens have ended.")
    elif button in ("on", "off"):
        with refusals_shown(request):
            colleagues.set_active(account, button == "on", user)
    return redirect("console:accounts")


def _accounts_page(request: HttpRequest, **context: Any) -> HttpResponse:
    authenticator_apps = Count("authenticator", filter=Q(authenticator__type="totp"))
    users = User.objects.annotate(authenticator_apps=authenticator_apps).order_by("email")
    return render(request, "console/accounts/everyone.html", {"accounts": users, **context})
