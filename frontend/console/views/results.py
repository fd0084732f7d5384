"""Reports and downloads."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from frontend.console.forms import StorableText, refusals_in
from frontend.console.pages import allow_framing, number_in, page_of, refusals_not_found, refusals_shown, study_page
from studies.audit import trail
from studies.audit.published import holds_private_data
from studies.models import Report, Study
from studies.permissions import Access, Permission, needs
from studies.results import outcomes
from studies.results.listing import grouping_columns, planned_report, reports_of

REPORTS = 10
FLOW = "participant-flow.svg"
TABLES = {
    "decisions.csv": "One row for each reader and case, with labels",
    "left_out.csv": "The rows that the analysis leaves out, and why",
    "readers.csv": "Everyone invited, with progress and consent",
    "questionnaires.csv": "Screening, profile and questionnaires",
    "steps.csv": "Every stored answer, with its times",
    "events.csv": "Reloads, plays, failures and slips",
    "codebook.csv": "What each column means",
}
FILES = {
    "report.html": "The report, in one file",
    "report.pdf": "The report, for print",
    "results.csv": "Every figure, at full precision",
    "results.xlsx": "The report’s tables, as a workbook",
    **TABLES,
    FLOW: "The flow diagram",
    "protocol.json": "The frozen protocol, without paths or patients’ ids",
    "analysis.json": "The options and seed of the analysis",
}


class LookForm(forms.Form):
    with_excluded = forms.BooleanField(label="With excluded readers", required=False)
    with_unfinished = forms.BooleanField(label="With unfinished tasks, as far as they were read", required=False)
    reason = StorableText(label="Why look now?", help_text="This goes into the audit trail, with your address.")

    def __init__(self, study: Study, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if not outcomes.is_blind(study):
            del self.fields["reason"]


class ReportForm(LookForm):
    field_order = ["strata"]
    strata = forms.MultipleChoiceField(
        label="Group by",
        help_text="Several are crossed. With none, the protocol’s groups are used.",
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )

    def __init__(self, study: Study, *arguments: Any, **options: Any) -> None:
        super().__init__(study, *arguments, **options)
        choices = [(name, f"{name}: {meaning}") for name, meaning in grouping_columns(study).items()]
        self.fields["strata"].choices = choices  # type: ignore[attr-defined]


class TableForm(LookForm):
    prefix = "table"
    field_order = ["name"]
    name = forms.ChoiceField(label="Table", choices=[(name, name) for name in TABLES])


def _page(request: HttpRequest, access: Access, report: Report | None, **refused: forms.Form) -> HttpResponse:
    study = access.study
    context: dict[str, Any] = {}
    if study.state != Study.State.DRAFT:
        context = {
            "report": report,
            "private": report is not None and holds_private_data(report),
            "planned": planned_report(study),
            "blind": outcomes.is_blind(study),
            "files": [(name, meaning, report.files[name]) for name, meaning in FILES.items() if name in report.files]
            if report
            else [],
            "page": page_of(request, reports_of(study), REPORTS),
            "looks": trail.audit_entries(study, interim_only=True).exists(),
            "form": ReportForm(study),
            "table_form": TableForm(study),
        }
    if refused:
        context["live_url"] = reverse("console:results", args=[study.name])
    return study_page(request, access, "console/results/index.html", "results", **context | refused)


def _report(access: Access, number: int) -> Report:
    return get_object_or_404(reports_of(access.study), pk=number)


@needs(Permission.RESULTS)
def index(request: HttpRequest, access: Access) -> HttpResponse:
    return _page(request, access, planned_report(access.study))


@needs(Permission.RESULTS)
def show(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    return _page(request, access, _report(access, number))


@needs(Permission.RESULTS)
@require_POST
def ask(request: HttpRequest, access: Access) -> HttpResponse:
    if access.study.state == Study.State.DRAFT:
        return _page(request, access, None)
    form = ReportForm(access.study, request.POST)
    if form.is_valid():
        with refusals_in(form):
            choices: dict[str, Any] = form.cleaned_data | {"strata": form.cleaned_data["strata"] or None}
            return redirect(
                "console:report", access.study.name, outcomes.ask_for_report(access.study, access.user, **choices).pk
            )
    return _page(request, access, None, form=form)


@needs(Permission.RESULTS)
@require_POST
def again(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    report = _report(access, number)
    with refusals_shown(request):
        report = outcomes.run_again(report, access.user)
    return redirect("console:report", access.study.name, report.pk)


@needs(Permission.RESULTS)
@require_POST
def table(request: HttpRequest, access: Access) -> HttpResponseBase:
    form = TableForm(access.study, request.POST)
    if form.is_valid():
        with refusals_in(form):
            return outcomes.open_table(access.study, by=access.user, **form.cleaned_data).response()
    return _page(request, access, None, table_form=form)


@needs(Permission.RESULTS)
@require_GET
def file(request: HttpRequest, access: Access, number: int, file: str) -> HttpResponseBase:
    with refusals_not_found():
        return outcomes.open_file(_report(access, number), file, access.user).response()


@needs(Permission.RESULTS)
@require_GET
def on_screen(request: HttpRequest, access: Access, number: int, file: str) -> HttpResponseBase:
    report = _report(access, number)
    if file not in ("report.html", FLOW) or file not in report.files:
        raise Http404
    # The flow holds no outcome, so to see it is no interim look.
    found = (
        outcomes.stored_file(report, file)
        if file == FLOW
        else outcomes.open_file(report, file, access.user, on_screen=True)
    )
    return allow_framing(found.response(attachment=False))


@needs(Permission.RESULTS)
@require_GET
def compare(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    reports = [_report(access, number), _report(access, number_in(request.GET, "with"))]
    with refusals_not_found():
        rows = outcomes.compare_reports(reports, access.user)
    return study_page(request, access, "console/results/compare.html", "results", reports=reports, rows=rows)
