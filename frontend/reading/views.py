"""The reader's two pages. The room is an empty frame: every step comes from the API."""

import re
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation import gettext_lazy as _
from django.utils.translation.trans_real import DjangoTranslation
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe
from django.views.i18n import JSONCatalog

from studies.models import Study
from studies.reading.admission import (
    admit_participant,
    check_takes_newcomers,
    find_participant,
    participant_in,
    token_for_return,
)
from studies.reading.position import find_open_study, find_position, find_reader
from studies.refusals import Refused
from studies.versions.protocols import protocol_of

View = Callable[..., HttpResponse]

RETRY_SECONDS = 5
DEAD_LINK = (
    _("This link does not work"),
    _(
        "Check that you copied all of it, or look for a newer link in your messages. "
        "If it still fails, the study may have ended. The person who invited you can tell you."
    ),
)
UNAVAILABLE = (
    _("The study cannot be reached just now"),
    _("This page tries again by itself. You can also open your link again later."),
)
REFUSALS = {
    "full": (_("This study is full"), _("It has the readers that it needs. Thank you for your interest.")),
    "closed": (_("This study has closed"), _("It takes no more readers. Thank you for your interest.")),
    "forgotten": (
        _("This study has closed"),
        _("It no longer knows who took part, so it cannot show a code. If you still need yours, ask the researchers."),
    ),
    "not_open": (_("This study has not opened yet"), _("Keep your link, and open it again when the study starts.")),
    "missing_id": (
        _("Your participant id is missing"),
        _("Go back to the platform that sent you here, and open the study from there."),
    ),
    "used": (
        _("You have already joined this study"),
        _(
            "To go on, or to see your code, open the study in the browser where you started. "
            "There, Pause also shows a personal link that works on any device."
        ),
    ),
}


def outlasts_the_database(view: View) -> View:
    """While the database restarts, a reader gets a page that says so and reloads itself."""

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: str) -> HttpResponse:
        try:
            return view(request, **arguments)
        except (OperationalError, InterfaceError):
            return _try_again(request, RETRY_SECONDS, status=503)

    return guarded


def too_many(request: HttpRequest, retry_after: int) -> HttpResponse:
    """What the limit on requests shows in place of a reader's page."""
    return _try_again(request, retry_after, status=429)


@require_safe
@outlasts_the_database
def room(request: HttpRequest, token: str) -> HttpResponse:
    reader = find_reader(token)
    if reader is None:
        return _message_without_study(request, DEAD_LINK, status=404)
    study = reader.study
    context = {"title": study.title, "api": f"/api/read/{token}/", "catalog": _catalog(study.language)}
    if reader.by_open_link:
        context["personal_link"] = reader.link
    return _page(request, "room", study.language, context)


# There is no cookie to forge a request with. Only the button admits, so that a link scanner takes no place.
@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
@outlasts_the_database
def join(request: HttpRequest, code: str) -> HttpResponse:
    study = find_open_study(code)
    if study is None:
        return _message_without_study(request, DEAD_LINK, status=404)
    try:
        participant = participant_in(study, request.GET)
        if request.method != "POST":
            return _welcome(request, study, participant)
        key = request.POST.get("key", "")
        token = token_for_return(study, participant, key) or admit_participant(code, request.GET, key).token
    except Refused as refusal:
        return _turned_away(request, study, refusal.code)
    return _private(redirect("reading:room", token))


@csrf_exempt
def mangled_link(request: HttpRequest, page: str, rest: str) -> HttpResponse:
    """Mail and chat programs take a bracket or comma after a link for a part of it, or drop its last slash."""
    secret = re.match(r"[0-9a-f]{32}(?![0-9a-z])", rest)
    if not secret:
        return _message_without_study(request, DEAD_LINK, status=404)
    query = f"?{request.GET.urlencode()}" if request.GET else ""
    return _private(redirect(f"/{page}/{secret[0]}/{query}"))


def _welcome(request: HttpRequest, study: Study, participant: str) -> HttpResponse:
    reader = find_participant(study, participant)
    if reader is None:
        check_takes_newcomers(study)
    at = find_position(reader.token) if reader and reader.token else None
    context = {"title": study.title, "returning": reader is not None, "ended": bool(at and at.ending)}
    return _page(request, "join", study.language, context)


def _turned_away(request: HttpRequest, study: Study, cause: str) -> HttpResponse:
    definition = protocol_of(study).definition
    title, text = REFUSALS.get(cause, DEAD_LINK)
    context: dict[str, Any] = {"title": title, "text": text, "contact": definition.contact}
    if definition.open_link and cause in ("full", "closed"):
        context["ending"] = definition.open_link.ending("full")
    return _page(request, "message", study.language, context, status=409)


def _try_again(request: HttpRequest, seconds: int, status: int) -> HttpResponse:
    response = _message_without_study(request, UNAVAILABLE, status)
    response.headers["Refresh"] = response.headers["Retry-After"] = str(seconds)
    return response


def _message_without_study(request: HttpRequest, message: tuple[object, object], status: int) -> HttpResponse:
    """No study says which language to use, so the browser does."""
    title, text = message
    language = translation.get_language_from_request(request)
    return _page(request, "message", language, {"title": title, "text": text}, status=status)


def _page(request: HttpRequest, name: str, language: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    with translation.override(language):
        return _private(render(request, f"reading/{name}.html", context, status=status))


def _private(response: HttpResponse) -> HttpResponse:
    response.headers["Cache-Control"] = "private, no-store"
    response.headers["Referrer-Policy"] = "no-referrer"
    return response


@cache
def _catalog(language: str) -> dict[str, Any]:
    """The browser code's translations. They travel in the page as data, which a strict CSP allows."""
    view = JSONCatalog()
    view.translation = DjangoTranslation(language, domain="djangojs", localedirs=view.get_paths(["frontend.reading"]))
    return view.get_catalog()
