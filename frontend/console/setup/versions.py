"""After launch: later truth, the draft's changes, and applying them with a reason."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_POST

from frontend.console.forms import StorableText, refusals_in
from frontend.console.pages import number_in, refusals_shown
from studies.audit.withholding import publication_for
from studies.definition.cases import Case
from studies.definition.faults import FaultyStudy
from studies.drafts.contents import ASIDE, DRAFT_PARTS, sheet_of
from studies.drafts.review import Review, review_draft
from studies.editing import changes as editing
from studies.editing import truth
from studies.models import Study
from studies.permissions import Access, Permission, needs
from studies.protocol.pending import Change
from studies.refusals import Refused
from studies.results import outcomes
from studies.versions.history import truth_changes, version_changes

from .cases import for_template, medium_view, with_tasks
from .check import notes
from .frame import fault_lines, setup_page
from .wording import describe_key

CHANGES_SHOWN = 200
PICTURES_SHOWN = 6
CASES = 100
PARTS = {
    "design": "the design’s changes",
    "table": "the new table or matching",
    "truth": "the entered truth and exclusions",
    "files": "the uploaded files",
}


class Correction(forms.Form):
    reason = StorableText(
        label="Reason",
        help_text="It is kept with the version, and is published in every report, so name no one.",
        rows=2,
    )


def told(changes: Iterable[Change]) -> list[tuple[str, str, str]]:
    def words(value: Any) -> str:
        if isinstance(value, dict | list):
            return ", ".join(filter(None, map(words, value.values() if isinstance(value, dict) else value)))
        return "" if value is None else ("no", "yes")[value] if isinstance(value, bool) else str(value)

    def where(change: Change) -> str:
        return (
            describe_key(change.key)
            if change.part == "design"
            else f"{change.part.title()} " + " › ".join(map(str, change.key))
        )

    return [(where(one), words(one.before), words(one.after)) for one in islice(changes, CHANGES_SHOWN)]


def _table(changes: Iterable[Change]) -> dict[str, Any]:
    listed = list(changes)
    return {"rows": told(listed), "unlisted": len(listed[CHANGES_SHOWN:])}


def _replaced(found: Review) -> list[dict[str, Any]]:
    """Each replaced medium, as it is in force and as the draft has it."""
    paths = [str(change.key[0]) for change in found.changes if change.part == "file"]
    return [
        {"before": medium_view(found, ASIDE + path) | {"path": path}, "after": medium_view(found, path)}
        for path in paths[:PICTURES_SHOWN]
    ]


def _opened(request: HttpRequest, name: str, rows: QuerySet[Any]) -> Any:
    """The version or revision whose changes are shown: the one that was asked for, or else the latest."""
    return get_object_or_404(rows, number=number_in(request.GET, name)) if name in request.GET else rows.first()


def _page(request: HttpRequest, access: Access, form: Correction) -> HttpResponse:
    study, found = access.study, review_draft(access.study)
    if study.state == Study.State.DRAFT:
        return setup_page(request, access, found, "versions")
    versions = study.versions.defer("canonical").order_by("-number")
    truths = study.truths.defer("labels", "excluded").order_by("-number")
    version, revision = _opened(request, "version", versions), _opened(request, "truth", truths)
    publication = publication_for(study)
    context = {
        "form": form,
        "pending": _table(found.changes),
        "replaced": _replaced(found),
        "faults": fault_lines(found.faults)[:20],
        "notes": notes(found) if found.changes else [],
        "parts": [(part, PARTS[part]) for part in found.changed_parts],
        "versions": [(one, publication.without_patients(one.reason)) for one in versions],
        "truths": [(one, publication.without_patients(one.reason)) for one in truths],
        "opened_version": {"number": version.number, **_table(version_changes(version))},
        "opened_truth": {"number": revision.number, **_table(truth_changes(revision))},
    }
    return setup_page(request, access, found, "versions", **context)


@needs(Permission.PROTOCOL)
def index(request: HttpRequest, access: Access) -> HttpResponse:
    return _page(request, access, Correction())


@needs(Permission.EDIT)
@require_POST
def correct(request: HttpRequest, access: Access) -> HttpResponse:
    study, form = access.study, Correction(request.POST)
    if "revert" in request.POST:
        with refusals_shown(request):
            parts = [part for part in DRAFT_PARTS if request.POST["revert"] in ("", part)]
            editing.revert_draft(study, number_in(request.POST, "revision"), parts)
            messages.success(request, f"Dropped: {PARTS[parts[0]]}." if len(parts) == 1 else "The changes are dropped.")
        return redirect("console:versions", study.name)
    if form.is_valid():
        with refusals_in(form):
            try:
                changed = editing.apply_corrections(
                    study, form.cleaned_data["reason"], number_in(request.POST, "revision"), access.user
                )
            except FaultyStudy as faulty:
                raise Refused("\n".join(fault_lines(faulty.faults)[:20])) from faulty
            messages.success(request, "The correction is in force." if changed else "There was nothing to correct.")
            return redirect("console:versions", study.name)
    return _page(request, access, form)


@needs(Permission.PROTOCOL)
@require_GET
def protocol(request: HttpRequest, access: Access, number: int) -> HttpResponseBase:
    return outcomes.open_protocol(get_object_or_404(access.study.versions, number=number)).response()


@needs(Permission.EDIT)
def later_truth(request: HttpRequest, access: Access) -> HttpResponse:
    study, found, post = access.study, review_draft(access.study), request.POST
    cases = [(task, case) for task, case in with_tasks(found) if case.use == "study"]
    page = Paginator(cases, CASES).get_page(request.GET.get("page"))

    def typed(column: str, case: Case) -> str | None:
        """Only what was changed on the page, so that a colleague's changes to other cases stay."""
        name = f"{column}:{case.task}:{case.id}"  # Not its row, which a new table gives to another case.
        return None if post.get(name) == post.get(f"was-{name}") else post.get(name)

    entered = [
        truth.TruthUpdate(case.id, task.name, typed("truth", case), typed("excluded", case)) for task, case in page
    ]
    refusal = ""
    if request.method == "POST":
        try:
            if "upload" in post and "table" not in request.FILES:
                raise Refused("Choose a file first.")
            verdicts = (
                truth.read_truth_updates(study, request.FILES.getlist("table")[0]) if "upload" in post else entered
            )
            truth.set_truth(study, verdicts, number_in(request.POST, "revision"))
        except Refused as refused:
            refusal = str(refused)
        else:
            return redirect("console:cases" if study.state == Study.State.DRAFT else "console:versions", study.name)
    rows = [
        (for_template(case), verdict, {name: task.answer.describe_label(name) for name in task.answer.classes})
        for (task, case), verdict in zip(page, entered, strict=True)
    ]
    names = truth.truth_column_names(found.draft, sheet_of(found.draft))
    return setup_page(request, access, found, "cases", "truth", page=page, rows=rows, refusal=refusal, names=names)
