"""What the pages of a study share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import render

from studies.permissions import Access
from studies.refusals import Refused


def study_page(request: HttpRequest, access: Access, template: str, tab: str, **context: Any) -> HttpResponse:
    """Draw a template that extends `console/study.html`."""
    frame = {"study": access.study, "role": access.role, "can": access.can, "tab": tab}
    return render(request, template, frame | context)


def posted_data(request: HttpRequest) -> QueryDict | None:
    """A form's data. Unlike `request.POST or None`, this binds a form of which nothing was filled in."""
    return request.POST if request.method == "POST" else None


def number_in(data: QueryDict, name: str) -> int:
    """A number that a page put into a hidden field or an address."""
    text = data.get(name, "")
    if not (text.isascii() and text.isdecimal() and len(text) < 18):
        raise Http404
    return int(text)


def page_of(request: HttpRequest, rows: QuerySet[Any], size: int) -> Page[Any]:
    """For `console/parts/pages.html`."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


@contextmanager
def refusals_shown(request: HttpRequest) -> Iterator[None]:
    """For a button, which has nothing typed to keep: a refusal ends the block, and the next page shows it."""
    try:
        yield
    except Refused as refusal:
        messages.error(request, str(refusal))


@contextmanager
def refusals_not_found() -> Iterator[None]:
    """For an address that names a file or a report."""
    try:
        yield
    except Refused as refusal:
        raise Http404 from refusal


def allow_framing(response: HttpResponseBase) -> HttpResponseBase:
    """A report's file has the report's own policy, and the console may show it in a frame."""
    from metrics.report.formats.page import POLICY

    response.headers["Content-Security-Policy"] = f"{POLICY}; frame-ancestors 'self'"
    response.headers["X-Frame-Options"] = "SAMEORIGIN"
    return response
