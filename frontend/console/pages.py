"""Helpers that the console's views share."""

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

# A longer number might not fit the database's 64-bit integers.
MAX_DIGITS = 17


def study_page(request: HttpRequest, access: Access, template: str, tab: str, **context: Any) -> HttpResponse:
    """Draw a template that extends `console/study.html`."""
    shared_context = {"study": access.study, "role": access.role, "can": access.can, "tab": tab}
    return render(request, template, shared_context | context)


def posted_data(request: HttpRequest) -> QueryDict | None:
    """A form's data. Unlike `request.POST or None`, this binds a form of which nothing was filled in."""
    return request.POST if request.method == "POST" else None


def number_in(data: QueryDict, name: str) -> int:
    """A number that a page put into a hidden field or an address. No one types it, so anything else is a 404."""
    text = data.get(name, "")
    is_number = text.isascii() and text.isdecimal()
    if not is_number or len(text) > MAX_DIGITS:
        raise Http404
    return int(text)


def page_of(request: HttpRequest, rows: QuerySet[Any], size: int) -> Page[Any]:
    """The page of `rows` that the address asks for. `console/parts/pages.html` links to the others."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


@contextmanager
def refusals_shown(request: HttpRequest) -> Iterator[None]:
    """Catch a refusal and show it on the next page. This is for a button, which has nothing typed to keep.

    After a refusal, the view goes on below the `with` block.
    """
    try:
        yield
    except Refused as refusal:
        messages.error(request, str(refusal))


@contextmanager
def refusals_not_found() -> Iterator[None]:
    """Turn a refusal into a 404. This is for an address that names a file or a report."""
    try:
        yield
    except Refused as refusal:
        raise Http404 from refusal


def allow_framing(response: HttpResponseBase) -> HttpResponseBase:
    """Give a report's file the report's own content security policy, and let the console show it in a frame."""
    from metrics.report.formats.page import POLICY

    response.headers["Content-Security-Policy"] = f"{POLICY}; frame-ancestors 'self'"
    response.headers["X-Frame-Options"] = "SAMEORIGIN"
    return response
