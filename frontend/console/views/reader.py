"""One reader. Each part of the page, and each thing to do, needs its own capability."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from frontend.console.forms import StorableText, refusals_in
from frontend.console.pages import refusals_shown, study_page
from studies.mail import letters, recipients
from studies.models import Reader
from studies.models.mail import CURRENT_LETTER
from studies.permissions import Access, Permission, needs
from studies.progress.monitor import readers_with_status
from studies.protocol.markup import html
from studies.readers import enrolment, erasure, roster
from studies.readers.erasure_status import backups_warning
from studies.readers.listing import attribute_names, consent_of

from .readers import can_mail


class IdentityForm(forms.Form):
    name = StorableText(label="Name", max_length=200, required=False)
    email = forms.EmailField(label="Email address", max_length=254, required=False)


class AttributesForm(forms.Form):
    """A field for each attribute that the study has, and a pair for one that it lacks."""

    prefix = "attribute"

    def __init__(self, reader: Reader, data: QueryDict | None = None) -> None:
        super().__init__(data)
        self.names = attribute_names(reader.study)
        for name in self.names:
            label = name.replace("_", " ").capitalize()
            self.fields[name] = StorableText(label=label, initial=reader.attributes.get(name), required=False)
        # No attribute's name has a hyphen.
        self.fields["new-name"] = StorableText(label="A new attribute", help_text="Such as site.", required=False)
        self.fields["new-value"] = StorableText(label="Its value", required=False)

    def clean(self) -> None:
        if not self.errors and bool(self.cleaned_data["new-name"]) != bool(self.cleaned_data["new-value"]):
            raise forms.ValidationError("A new attribute needs both a name and a value.")

    def changes(self) -> dict[str, str]:
        """An attribute that a colleague added after the page was drawn was not sent, and stays."""
        typed = self.cleaned_data
        changes = {name: typed[name] for name in self.names if self.add_prefix(name) in self.data}
        if typed["new-name"]:
            changes[typed["new-name"]] = typed["new-value"]
        return changes


class ExclusionForm(forms.Form):
    reason = StorableText(
        label="Reason for excluding", help_text="It goes into the exports, so leave out who the reader is."
    )


class ErasureForm(forms.Form):
    prefix = "erase"
    reason = StorableText(
        label="Reason for erasing", help_text="It stays in the audit trail, so leave out who the reader is."
    )
    sure = forms.BooleanField(label="I understand that this cannot be undone")


def _reader(access: Access, pseudonym: str) -> Reader:
    reader: Reader = get_object_or_404(readers_with_status(access.study), pseudonym=pseudonym)
    return reader


def _back(access: Access, reader: Reader) -> HttpResponse:
    return redirect("console:reader", access.study.name, reader.pseudonym)


def _page(request: HttpRequest, access: Access, reader: Reader, **refused: forms.Form) -> HttpResponse:
    consent = consent_of(reader)
    context: dict[str, Any] = {
        "reader": reader,
        "consent": consent,
        "consent_html": consent and html(consent.text),
        "slips": reader.events.filter(type="slip").count(),
        "erased": hasattr(reader, "erasure"),
        "live_url": reverse("console:reader", args=[access.study.name, reader.pseudonym]),
    }
    if Permission.MANAGE in access.can:
        context["out_of_reach"] = backups_warning()
    if Permission.READERS in access.can:
        who = reader.invitation
        context |= {
            "who": who,
            "letters": recipients.letters_with_outcome().filter(reader=reader),
            "mailed": reader.letters.filter(CURRENT_LETTER).exists(),
            "can_mail": can_mail(access.study)
            and recipients.reachable_readers(access.study).filter(pk=reader.pk).exists(),
            "identity": IdentityForm(initial={"name": who.name, "email": who.email}),
            "attributes": AttributesForm(reader),
            "exclusion": ExclusionForm(),
            "erasure": ErasureForm(),
        }
    return study_page(request, access, "console/readers/reader.html", "monitor", **context | refused)


@needs(Permission.PROGRESS)
def show(request: HttpRequest, access: Access, pseudonym: str) -> HttpResponse:
    return _page(request, access, _reader(access, pseudonym))


BUTTONS: dict[str, tuple[Any, str]] = {
    "revoke": (roster.revoke_link, "The link no longer works."),
    "reissue": (roster.reissue_link, "The reader has a new link, and the old one no longer works. No mail was sent."),
    "mail": (letters.send_link, "The mail is queued."),
    "include": (roster.include_reader, "The reader is in the analysis again."),
    "reopen": (enrolment.reopen_place, "The next reader of this stratum gets the place."),
    "withdraw": (
        lambda reader, by: erasure.withdraw_reader(reader, True, by),
        "The reader has withdrawn. The answers stay.",
    ),
}


@needs(Permission.READERS)
@require_POST
def change(request: HttpRequest, access: Access, pseudonym: str) -> HttpResponse:
    reader = _reader(access, pseudonym)
    if request.POST.get("do") not in BUTTONS:
        raise Http404
    action, done = BUTTONS[request.POST["do"]]
    with refusals_shown(request):
        action(reader, access.user)
        messages.success(request, done)
    return _back(access, reader)


@needs(Permission.READERS)
@require_POST
def identity(request: HttpRequest, access: Access, pseudonym: str) -> HttpResponse:
    reader, form = _reader(access, pseudonym), IdentityForm(request.POST)
    if form.is_valid():
        with refusals_in(form):
            roster.change_identity(reader, form.cleaned_data["name"], form.cleaned_data["email"], access.user)
            messages.success(request, "Saved. No mail was sent. If the link went to a wrong address, reissue it.")
            return _back(access, reader)
    return _page(request, access, reader, identity=form)


@needs(Permission.READERS)
@require_POST
def attributes(request: HttpRequest, access: Access, pseudonym: str) -> HttpResponse:
    reader = _reader(access, pseudonym)
    form = AttributesForm(reader, request.POST)
    if form.is_valid():
        with refusals_in(form):
            roster.change_attributes(reader, form.changes(), access.user)
            messages.success(request, "The attributes are saved.")
            return _back(access, reader)
    return _page(request, access, reader, attributes=form)


@needs(Permission.READERS)
@require_POST
def exclude(request: HttpRequest, access: Access, pseudonym: str) -> HttpResponse:
    reader, form = _reader(access, pseudonym), ExclusionForm(request.POST)
    if form.is_valid():
        with refusals_in(form, "reason"):
            roster.exclude_reader(reader, form.cleaned_data["reason"], access.user)
            messages.success(request, "The reader is excluded from the analysis. The answers stay.")
            return _back(access, reader)
    return _page(request, access, reader, exclusion=form)


@needs(Permission.MANAGE)
@require_POST
def erase(request: HttpRequest, access: Access, pseudonym: str) -> HttpResponse:
    reader, form = _reader(access, pseudonym), ErasureForm(request.POST)
    if form.is_valid():
        with refusals_in(form, "reason"):
            erasure.erase_reader(reader, access.user, form.cleaned_data["reason"])
            messages.success(request, "The reader is erased.")
            return _back(access, reader)
    return _page(request, access, reader, erasure=form)
