"""The list of studies, each study's first page, and the steps of its life."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Count, F, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from frontend.console.pages import number_in, refusals_shown, study_page
from studies.actions import Refused, editing, erasure, lifecycle
from studies.actions.drafts import check_draft
from studies.definition.faults import FaultyStudy
from studies.models import Study
from studies.queries import monitor
from studies.queries.access import Access, Can, needs, signed_in, studies_of
from studies.queries.protocols import protocol_of
from studies.queries.results import planned_report
from studies.queries.roster import holds_identities


@signed_in
def index(request: HttpRequest, user: User) -> HttpResponse:
    finished = Count("readers", filter=Q(readers__cases_done=F("readers__cases_total"), readers__excluded=""))
    # A copy is listed with its original.
    found = studies_of(user).filter(copy_of=None).annotate(finished=finished)
    return render(request, "console/studies.html", {"studies": found.order_by("disposable", "-created_at")})


@needs(Can.PROGRESS)
def overview(request: HttpRequest, access: Access) -> HttpResponse:
    study = access.study
    context: dict[str, Any] = {"copies": study.copies.order_by("name")}
    if study.state != Study.State.DRAFT:
        protocol = protocol_of(study)
        context |= {
            "summary": monitor.summary(study),
            "definition": protocol.definition,
            "cases": sum(case.use == "study" for case in protocol.cases.values()),
            "versions": study.versions.defer("canonical").order_by("-number"),
            "report": planned_report(study) if Can.RESULTS in access.can else None,
            "identified": study.state == Study.State.CLOSED and holds_identities(study),
            "dropped": study.audit.filter(action="identities dropped").last(),
        }
    elif Can.EDIT in access.can:
        checked, draft = check_draft(study)
        context |= {"checked": checked, "revision": draft.revision}
    return study_page(request, access, "console/overview.html", "overview", **context)


@needs(Can.EDIT)
@require_POST
def launch(request: HttpRequest, access: Access) -> HttpResponse:
    """Only the draft that the page showed is launched."""
    study = access.study
    with refusals_shown(request):
        try:
            editing.launch(study, number_in(request.POST, "revision"), access.user)
        except FaultyStudy as faulty:
            raise Refused("The study has faults, so it was not launched.") from faulty
        messages.success(request, "The study is launched, and its protocol is frozen.")
    return redirect("console:study", study.name)


@needs(Can.EDIT)
@require_POST
def close(request: HttpRequest, access: Access) -> HttpResponse:
    with refusals_shown(request):
        lifecycle.close(access.study, access.user)
        messages.success(request, "The study is closed.")
        return redirect("console:results", access.study.name)
    return redirect("console:study", access.study.name)


@needs(Can.MANAGE)
@require_POST
def delete(request: HttpRequest, access: Access) -> HttpResponse:
    study, original = access.study, access.study.copy_of
    with refusals_shown(request):
        erasure.discard(study)
        messages.success(request, f"{study.name} is deleted.")
        return redirect("console:study", original.name) if original else redirect("console:studies")
    return redirect("console:study", study.name)


@needs(Can.MANAGE)
@require_POST
def drop_identities(request: HttpRequest, access: Access) -> HttpResponse:
    with refusals_shown(request):
        erasure.drop_identities(access.study, access.user)
        messages.success(request, "Names, addresses, participant ids and links are gone from this server.")
    return redirect("console:study", access.study.name)
