"""Progress, by pseudonym; and the audit trail."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase

from frontend.console.pages import page_of, study_page
from studies.audit import trail as audit
from studies.models import Study
from studies.permissions import Access, Permission, needs
from studies.progress import monitor
from studies.progress.breakdowns import progress_breakdowns
from studies.readers.listing import BY_PSEUDONYM
from studies.results.outcomes import download_name
from studies.storage.downloads import Download, in_chunks

TILES = 120
ENTRIES = 100


def chips(summary: monitor.ProgressSummary, only: str) -> list[tuple[str, str, int]]:
    """The filters that would find someone, and the one in use."""
    counts = summary.counts
    return [(key, label, counts[key]) for key, (label, _) in monitor.FILTERS.items() if counts[key] or key == only]


@needs(Permission.PROGRESS)
def grid(request: HttpRequest, access: Access) -> HttpResponse:
    study, only = access.study, request.GET.get("only", "")
    summary = monitor.summarise_progress(study)
    return study_page(
        request,
        access,
        "console/monitor.html",
        "monitor",
        summary=summary,
        only=only,
        chips=chips(summary, only),
        page=page_of(request, monitor.readers_with_status(study, only).order_by("-cases_done", *BY_PSEUDONYM), TILES),
        breakdowns=[] if study.state == Study.State.DRAFT else progress_breakdowns(study),
    )


@needs(Permission.PROTOCOL)
def trail(request: HttpRequest, access: Access) -> HttpResponse:
    interim = "interim" in request.GET
    page = page_of(request, audit.audit_entries(access.study, interim), ENTRIES)
    return study_page(request, access, "console/audit.html", "audit", page=page, interim=interim)


@needs(Permission.PROTOCOL)
def trail_file(request: HttpRequest, access: Access) -> HttpResponseBase:
    return Download(
        download_name(access.study, False, "audit.csv"), in_chunks(audit.audit_csv_lines(access.study))
    ).response()
