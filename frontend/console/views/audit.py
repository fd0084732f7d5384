"""The audit trail, as a page and as a file."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase

from frontend.console.pages import page_of, study_page
from studies.audit.trail import audit_csv_lines, audit_entries
from studies.permissions import Access, Permission, needs
from studies.results.outcomes import download_name
from studies.storage.downloads import Download, in_chunks

ENTRIES_PER_PAGE = 100


@needs(Permission.PROTOCOL)
def show_trail(request: HttpRequest, access: Access) -> HttpResponse:
    interim_only = "interim" in request.GET
    page = page_of(request, audit_entries(access.study, interim_only), ENTRIES_PER_PAGE)
    return study_page(request, access, "console/audit.html", tab="audit", page=page, interim=interim_only)


@needs(Permission.PROTOCOL)
def download_trail(request: HttpRequest, access: Access) -> HttpResponseBase:
    name = download_name(access.study, interim=False, name="audit.csv")
    content = in_chunks(audit_csv_lines(access.study))
    return Download(name, content).response()
