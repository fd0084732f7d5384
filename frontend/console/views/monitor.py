"""Progress, by pseudonym; and the audit trail."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase

from frontend.console.pages import page_of, study_page
from studies.audit import trail as audit
from studies.models import Study
from studies.permissions import Access, Can, needs
from studies.progress import monitor
from studies.readers.listing import BY_PSEUDONYM
from studies.results.outcomes import Download, file_name, in_chunks

TILES = 120
ENTRIES = 100


def chips(summary: monitor.Summary, only: str) -> list[tuple[str, str, int]]:
    """The filters that would find someone, and the one in use."""
    counts = summary.counts
    return [(key, label, counts[key]) for key, (label, _) in monitor.FILTERS.items() if counts[key] or key == only]


@needs(Can.PROGRESS)
def grid(request: HttpRequest, access: Access) -> HttpResponse:
    study, only = access.study, request.GET.get("only", "")
    summary = monitor.summary(study)
    return study_page(
        request,
        access,
        "console/monitor.html",
        "monitor",
        summary=summary,
        only=only,
        chips=chips(summary, only),
        page=page_of(request, monitor.readers_of(study, only).order_by("-cases_done", *BY_PSEUDONYM), TILES),
        breakdowns=[] if study.state == Study.State.DRAFT else monitor.breakdowns(study),
    )


@needs(Can.PROTOCOL)
def trail(request: HttpRequest, access: Access) -> HttpResponse:
    interim = "interim" in request.GET
    page = page_of(request, audit.trail(access.study, interim), ENTRIES)
    return study_page(request, access, "console/audit.html", "audit", page=page, interim=interim)


@needs(Can.PROTOCOL)
def trail_file(request: HttpRequest, access: Access) -> HttpResponseBase:
    return Download(file_name(access.study, False, "audit.csv"), in_chunks(audit.trail_lines(access.study))).response()
