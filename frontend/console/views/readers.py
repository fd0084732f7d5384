"""The list of readers, with their names, links and mail."""

from django.contrib import messages
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from frontend.console.pages import page_of, study_page
from studies.definition.base import UNSTORABLE
from studies.mail import recipients, sending
from studies.models import Study
from studies.models.mail import CURRENT_LETTER
from studies.permissions import Access, Permission, needs
from studies.progress import monitor
from studies.readers import listing, roster
from studies.results import outcomes
from studies.versions.protocols import protocol_of

from .monitor import FilterChip, progress_chips

READERS_PER_PAGE = 50


def can_mail(study: Study) -> bool:
    return sending.is_configured() and study.state == Study.State.RUNNING


def _mail_chips(study: Study, only: str) -> list[FilterChip]:
    """The filter for failed mail if it would find someone, and `only` if it is one of the mail's filters."""
    chips = []
    for group, label in recipients.GROUPS.items():
        if group not in ("mail_failed", only):
            continue
        count = recipients.readers_in_group(study, group).count()
        if count or group == only:
            chips.append(FilterChip(group, label, count))
    return chips


@needs(Permission.READERS)
def list_readers(request: HttpRequest, access: Access) -> HttpResponse:
    study = access.study
    only = request.GET.get("only", "")
    search = UNSTORABLE.sub("", request.GET.get("q", "")).strip()
    summary = monitor.summarise_progress(study)

    open_link = listing.open_link_url(study)
    open_link_settings = None
    if open_link:
        open_link_settings = protocol_of(study).definition.open_link

    current_letters = recipients.letters_with_outcome().filter(CURRENT_LETTER)
    readers = listing.readers_with_identities(study, only, search)
    readers = readers.prefetch_related(Prefetch("letters", current_letters, to_attr="current_letters"))
    return study_page(
        request,
        access,
        "console/readers/index.html",
        tab="readers",
        page=page_of(request, readers, READERS_PER_PAGE),
        only=only,
        search=search,
        summary=summary,
        chips=progress_chips(summary, only) + _mail_chips(study, only),
        open_link=open_link,
        open_link_settings=open_link_settings,
        mail_set_up=sending.is_configured(),
        not_mailed=recipients.readers_not_mailed(study).count(),
        mail_counts=recipients.count_letters(study),
        delivery_errors=recipients.delivery_errors(study),
    )


@needs(Permission.READERS)
@require_POST
def download_links(request: HttpRequest, access: Access) -> HttpResponseBase:
    return outcomes.open_links(access.study, access.user).response()


@needs(Permission.READERS)
@require_POST
def replace_open_link(request: HttpRequest, access: Access) -> HttpResponse:
    roster.replace_open_link(access.study, access.user)
    messages.success(request, "The open link is replaced. Give the platform the new one.")
    return redirect("console:readers", access.study.name)
