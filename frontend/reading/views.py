"""The reader's two pages. The room is an empty frame: every screen comes from the API."""

import re
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation.trans_real import DjangoTranslation
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe
from django.views.i18n import JSONCatalog

from frontend.reading.messages import DEAD_LINK, REFUSALS, UNAVAILABLE, Message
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
# A token or an open link's code, unless further letters or digits follow it.
LEADING_SECRET = re.compile(r"[0-9a-f]{32}(?![0-9a-z])")


def retry_while_database_is_down(view: View) -> View:
    """While the database restarts, a reader gets a page that says so and reloads itself."""

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: str) -> HttpResponse:
        try:
            return view(request, **arguments)
        except (OperationalError, InterfaceError):
            return _try_again_page(request, RETRY_SECONDS, status=503)

    return guarded


def too_many_requests(request: HttpRequest, retry_after: int) -> HttpResponse:
    """What the limit on requests shows in place of a reader's page."""
    return _try_again_page(request, retry_after, status=429)


@require_safe
@retry_while_database_is_down
def room(request: HttpRequest, token: str) -> HttpResponse:
    reader = find_reader(token)
    if reader is None:
        return _message_without_study(request, DEAD_LINK, status=404)
    study = reader.study
    context = {"title": study.title, "api": f"/api/read/{token}/", "catalog": _browser_catalog(study.language)}
    if reader.by_open_link:
        context["personal_link"] = reader.link
    return _render_page(request, "room", study.language, context)


# There is no cookie to forge a request with. Only the button admits, so that a link scanner takes no place.
@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
@retry_while_database_is_down
def join(request: HttpRequest, code: str) -> HttpResponse:
    study = find_open_study(code)
    if study is None:
        return _message_without_study(request, DEAD_LINK, status=404)
    try:
        participant = participant_in(study, request.GET)
        if request.method != "POST":
            return _welcome_page(request, study, participant)
        browser_key = request.POST.get("key", "")
        token = token_for_return(study, participant, browser_key)
        if not token:
            token = admit_participant(code, request.GET, browser_key).token
    except Refused as refusal:
        return _refusal_page(request, study, refusal.code)
    return _make_private(redirect("reading:room", token))


@csrf_exempt
def mangled_link(request: HttpRequest, page: str, rest: str) -> HttpResponse:
    """Mail and chat programs take a bracket or comma after a link for a part of it, or drop its last slash."""
    secret = LEADING_SECRET.match(rest)
    if not secret:
        return _message_without_study(request, DEAD_LINK, status=404)
    address = f"/{page}/{secret[0]}/"
    if request.GET:
        address += f"?{request.GET.urlencode()}"
    return _make_private(redirect(address))


def _welcome_page(request: HttpRequest, study: Study, participant: str) -> HttpResponse:
    reader = find_participant(study, participant)
    if reader is None:
        check_takes_newcomers(study)
    has_ended = False
    if reader is not None and reader.token:
        position = find_position(reader.token)
        has_ended = position is not None and bool(position.ending)
    context = {"title": study.title, "returning": reader is not None, "ended": has_ended}
    return _render_page(request, "join", study.language, context)


def _refusal_page(request: HttpRequest, study: Study, refusal_code: str) -> HttpResponse:
    definition = protocol_of(study).definition
    message = REFUSALS.get(refusal_code, DEAD_LINK)
    context: dict[str, Any] = {"title": message.title, "text": message.text, "contact": definition.contact}
    if definition.open_link and refusal_code in ("full", "closed"):
        context["ending"] = definition.open_link.ending("full")
    return _render_page(request, "message", study.language, context, status=409)


def _try_again_page(request: HttpRequest, seconds: int, status: int) -> HttpResponse:
    response = _message_without_study(request, UNAVAILABLE, status)
    response.headers["Refresh"] = str(seconds)
    response.headers["Retry-After"] = str(seconds)
    return response


def _message_without_study(request: HttpRequest, message: Message, status: int) -> HttpResponse:
    """No study says which language to use, so the browser does."""
    language = translation.get_language_from_request(request)
    return _render_page(request, "message", language, {"title": message.title, "text": message.text}, status=status)


def _render_page(
    request: HttpRequest, name: str, language: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    with translation.override(language):
        return _make_private(render(request, f"reading/{name}.html", context, status=status))


def _make_private(response: HttpResponse) -> HttpResponse:
    response.headers["Cache-Control"] = "private, no-store"
    response.headers["Referrer-Policy"] = "no-referrer"
    return response


@cache
def _browser_catalog(language: str) -> dict[str, Any]:
    """The browser code's translations. They travel in the page as data, which a strict CSP allows."""
    view = JSONCatalog()
    folders = view.get_paths(["frontend.reading"])
    view.translation = DjangoTranslation(language, domain="djangojs", localedirs=folders)
    return view.get_catalog()
