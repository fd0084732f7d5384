"""The list of readers with their links, and adding to it."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import Prefetch
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from pydantic import TypeAdapter, ValidationError

from frontend.console.forms import refusals_in
from frontend.console.pages import page_of, posted_data, refusals_shown, study_page
from studies.definition.base import UNSTORABLE
from studies.mail import letters, recipients, sending
from studies.models import Study
from studies.models.mail import CURRENT_LETTER
from studies.permissions import Access, Permission, needs
from studies.plurals import counted
from studies.progress import monitor
from studies.readers import listing, roster
from studies.readers.invitees import Invitee
from studies.readers.reader_lists import ReaderList, read_file, read_text
from studies.results import outcomes
from studies.versions.protocols import protocol_of

from .monitor import chips

ROWS = 50
PREVIEWED = 100
INVITEES = TypeAdapter(list[Invitee])


class ListForm(forms.Form):
    text = forms.CharField(
        label="Paste addresses",
        help_text="One a line or as your mail program lists them. Or paste rows from a spreadsheet, with their header.",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 8, "placeholder": "name,email,site\nFirst Reader,first@example.org,North"}),
    )
    file = forms.FileField(
        label="Or upload a table",
        help_text="CSV or XLSX, with the columns name and email. Any other column can become an attribute to group by.",
        required=False,
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}),
    )

    def clean(self) -> None:
        if not self.errors and bool(self.cleaned_data["text"].strip()) == bool(self.cleaned_data["file"]):
            raise forms.ValidationError("Either paste a list or choose a file.")

    def read(self) -> ReaderList:
        if not (upload := self.cleaned_data["file"]):
            return read_text(self.cleaned_data["text"])
        with TemporaryDirectory() as scratch:
            path = Path(scratch) / (re.sub(r"[^\w .-]", "", upload.name)[-50:].strip(". ") or "The file")
            with path.open("wb") as file:
                file.writelines(upload.chunks())
            return read_file(path)


class CountForm(forms.Form):
    count = forms.IntegerField(label="Number of links", min_value=1, max_value=10_000)


def can_mail(study: Study) -> bool:
    return sending.is_configured() and study.state == Study.State.RUNNING


def _mail_chips(study: Study, only: str) -> list[tuple[str, str, int]]:
    """The filter for failed mail where it would find someone, and the one in use."""
    counts = {
        group: recipients.readers_in_group(study, group).count()
        for group in recipients.GROUPS
        if group in ("mail_failed", only)
    }
    return [(group, recipients.GROUPS[group], count) for group, count in counts.items() if count or group == only]


@needs(Permission.READERS)
def index(request: HttpRequest, access: Access) -> HttpResponse:
    study, only, search = (
        access.study,
        request.GET.get("only", ""),
        UNSTORABLE.sub("", request.GET.get("q", "")).strip(),
    )
    summary, open_link = monitor.summarise_progress(study), listing.open_link_url(study)
    current_mail = Prefetch("letters", recipients.letters_with_outcome().filter(CURRENT_LETTER), "mail")
    readers = listing.readers_with_identities(study, only, search).prefetch_related(current_mail)
    return study_page(
        request,
        access,
        "console/readers/index.html",
        "readers",
        page=page_of(request, readers, ROWS),
        only=only,
        search=search,
        summary=summary,
        chips=chips(summary, only) + _mail_chips(study, only),
        open_link=open_link,
        crowd=open_link and protocol_of(study).definition.open_link,
        mail_set_up=sending.is_configured(),
        uninvited=recipients.readers_not_mailed(study).count(),
        tally=recipients.count_letters(study),
        troubles=recipients.delivery_errors(study),
    )


@needs(Permission.READERS)
def add(request: HttpRequest, access: Access) -> HttpResponse:
    """A list is only read here. Nothing is stored or mailed before the coordinator has seen how it was understood."""
    by_count = "count" in request.POST
    form = ListForm(None if by_count else posted_data(request), None if by_count else request.FILES or None)
    count_form = CountForm(request.POST if by_count else None)
    if form.is_valid():
        with refusals_in(form):
            return _preview(request, access, form.read())
    if count_form.is_valid():
        with refusals_in(count_form):
            added = roster.add_readers(access.study, [Invitee()] * count_form.cleaned_data["count"], access.user)
            messages.success(request, f"Made {counted(len(added.readers), 'link')}.")
            return redirect("console:readers", access.study.name)
    return study_page(request, access, "console/readers/add.html", "readers", form=form, count_form=count_form)


def _preview(request: HttpRequest, access: Access, found: ReaderList) -> HttpResponse:
    new, known = roster.split_new_and_known(access.study, found.invitees)
    columns, suggested = found.columns, found.suggested(listing.attribute_names(access.study))
    context: dict[str, Any] = {
        "new": len(new),
        "addressed": sum(bool(one.email) for one in new),
        "rows": [(one, [one.attributes.get(name, "") for name in columns]) for one in new[:PREVIEWED]],
        "known": known,
        "columns": [(name, values, name in suggested) for name, values in columns.items()],
        "invitees": INVITEES.dump_json(new).decode(),
        "can_mail": can_mail(access.study),
        "mail_set_up": sending.is_configured(),
    }
    return study_page(request, access, "console/readers/preview.html", "readers", **context)


@needs(Permission.READERS)
@require_POST
def confirm(request: HttpRequest, access: Access) -> HttpResponse:
    try:
        invitees = ReaderList(INVITEES.validate_json(request.POST.get("invitees", ""))).keeping(
            request.POST.getlist("keep")
        )
    except ValidationError as error:
        raise Http404 from error
    with refusals_shown(request), transaction.atomic():
        added = roster.add_readers(access.study, invitees, access.user)
        queued = letters.send_invitations(access.study, access.user, added.readers) if "mail" in request.POST else 0
        post_note = f"Queued {counted(queued, 'invitation')} for mail." if queued else "No mail was sent."
        messages.success(request, f"Added {counted(len(added.readers), 'reader')}. {post_note}")
    return redirect("console:readers", access.study.name)


@needs(Permission.READERS)
@require_POST
def links(request: HttpRequest, access: Access) -> HttpResponseBase:
    return outcomes.open_links(access.study, access.user).response()


@needs(Permission.READERS)
@require_POST
def replace_open_link(request: HttpRequest, access: Access) -> HttpResponse:
    roster.replace_open_link(access.study, access.user)
    messages.success(request, "The open link is replaced. Give the platform the new one.")
    return redirect("console:readers", access.study.name)
