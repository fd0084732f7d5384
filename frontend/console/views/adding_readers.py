"""Adding readers: from a list, which is shown before it is stored, or as links without names."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from pydantic import TypeAdapter, ValidationError

from frontend.console.forms import refusals_in
from frontend.console.pages import posted_data, refusals_shown, study_page
from studies.mail import letters, sending
from studies.permissions import Access, Permission, needs
from studies.plurals import counted
from studies.readers import listing, roster
from studies.readers.invitees import Invitee
from studies.readers.reader_lists import ReaderList, read_file, read_text

from .readers import can_mail

PREVIEW_ROWS = 100
MAX_FILE_NAME_LENGTH = 50
# Nothing is stored between the preview and its confirmation, so the list travels as JSON in a hidden field.
INVITEE_LIST = TypeAdapter(list[Invitee])


class ReaderListForm(forms.Form):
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
        if self.errors:
            return
        has_text = bool(self.cleaned_data["text"].strip())
        has_file = bool(self.cleaned_data["file"])
        if has_text == has_file:
            raise forms.ValidationError("Either paste a list or choose a file.")

    def read_list(self) -> ReaderList:
        upload = self.cleaned_data["file"]
        if not upload:
            return read_text(self.cleaned_data["text"])
        with TemporaryDirectory() as folder:
            path = Path(folder) / _safe_file_name(upload.name)
            with path.open("wb") as file:
                file.writelines(upload.chunks())
            return read_file(path)


def _safe_file_name(name: str) -> str:
    """As much of an upload's name as any file system can hold. The end is kept, for its extension."""
    plain_name = re.sub(r"[^\w .-]", "", name)
    short_name = plain_name[-MAX_FILE_NAME_LENGTH:].strip(". ")
    return short_name or "The file"


class LinkCountForm(forms.Form):
    count = forms.IntegerField(label="Number of links", min_value=1, max_value=10_000)


@needs(Permission.READERS)
def add_readers(request: HttpRequest, access: Access) -> HttpResponse:
    """A list is only read here. Nothing is stored or mailed before the coordinator has seen how it was understood."""
    if "count" in request.POST:
        list_form = ReaderListForm()
        count_form = LinkCountForm(request.POST)
    else:
        list_form = ReaderListForm(posted_data(request), request.FILES or None)
        count_form = LinkCountForm()

    if list_form.is_valid():
        with refusals_in(list_form):
            return _preview_page(request, access, list_form.read_list())
    if count_form.is_valid():
        with refusals_in(count_form):
            nameless = [Invitee()] * count_form.cleaned_data["count"]
            added = roster.add_readers(access.study, nameless, access.user)
            messages.success(request, f"Made {counted(len(added.readers), 'link')}.")
            return redirect("console:readers", access.study.name)
    return study_page(request, access, "console/readers/add.html", tab="readers", form=list_form, count_form=count_form)


def _preview_page(request: HttpRequest, access: Access, reader_list: ReaderList) -> HttpResponse:
    new, known = roster.split_new_and_known(access.study, reader_list.invitees)
    columns = reader_list.columns
    suggested = reader_list.suggested(listing.attribute_names(access.study))
    rows = []
    for invitee in new[:PREVIEW_ROWS]:
        cells = [invitee.attributes.get(name, "") for name in columns]
        rows.append((invitee, cells))
    return study_page(
        request,
        access,
        "console/readers/preview.html",
        tab="readers",
        new=len(new),
        addressed=sum(1 for invitee in new if invitee.email),
        rows=rows,
        known=known,
        columns=[(name, values, name in suggested) for name, values in columns.items()],
        invitees=INVITEE_LIST.dump_json(new).decode(),
        can_mail=can_mail(access.study),
        mail_set_up=sending.is_configured(),
    )


@needs(Permission.READERS)
@require_POST
def confirm_list(request: HttpRequest, access: Access) -> HttpResponse:
    """Store the list that was previewed, with the attributes that were ticked."""
    try:
        previewed = INVITEE_LIST.validate_json(request.POST.get("invitees", ""))
    except ValidationError as error:
        raise Http404 from error
    invitees = ReaderList(previewed).keeping(request.POST.getlist("keep"))

    with refusals_shown(request), transaction.atomic():
        added = roster.add_readers(access.study, invitees, access.user)
        queued = 0
        if "mail" in request.POST:
            queued = letters.send_invitations(access.study, access.user, added.readers)
        if queued:
            about_mail = f"Queued {counted(queued, 'invitation')} for mail."
        else:
            about_mail = "No mail was sent."
        messages.success(request, f"Added {counted(len(added.readers), 'reader')}. {about_mail}")
    return redirect("console:readers", access.study.name)
