"""The last page before launch: what is left to mend, what the study will be like, and ways to try it."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from frontend.console.pages import refusals_shown
from studies import examples
from studies.definition.case_table.accuracy import Rate, advice_rates
from studies.definition.case_table.publishing import attribute_columns
from studies.definition.faults import FaultyStudy
from studies.definition.tasks import Task
from studies.drafts.contents import latest_setup_jobs
from studies.drafts.review import Review, review_draft
from studies.editing import changes
from studies.media.inspection import uninspected
from studies.models import Study
from studies.permissions import Access, Permission, needs
from studies.refusals import Refused
from studies.rehearsal import trials

from .frame import SECTIONS, fault_lines, faults_by_section, note_lines, setup_page
from .outline import arm_outlines

TEXTS = ("consent", "instructions", "debrief")
USUAL_REHEARSAL = 30
INSPECTED_AT_ONCE = 60


class Rehearsal(forms.Form):
    readers = forms.IntegerField(min_value=1, max_value=trials.MAX_SIMULATED)


@cache
def _example_texts() -> set[str]:
    designs = {name: changes.example_design(name) for name in examples.NAMES}
    questions = {task["question"] for design in designs.values() for task in design["tasks"]}
    views = [view for design in designs.values() for task in design["tasks"] for view in task.get("views", ())]
    labels = {view.get("label", "") for view in views}
    return (
        questions
        | labels
        | {design.get(key, "") for name, design in designs.items() for key in TEXTS if name != "blank"}
    )


def notes(found: Review) -> list[str]:
    return [*_cautions(found), *note_lines(found.checked.notes)]


def _accuracy(found: Review) -> list[tuple[Task, int, list[Rate]]]:
    """Each task with its number of cases and the rates of its advice."""
    cases = [case for case in found.checked.cases if case.use == "study"]
    if not cases:
        return []
    return [(task, sum(case.task == task.name for case in cases), advice_rates(task, cases)) for task in found.tasks]


def _kept_columns(found: Review) -> list[str]:
    study, grid = found.checked.definition, found.checked.grid
    return [column for column in attribute_columns(study, grid) if column != "patient"] if study and grid else []


def _thumbnail(found: Review, path: str) -> dict[str, Any]:
    prepared = found.draft.media[path]
    url = reverse("console:thumbnail", args=[found.study.name, prepared["digest"]])
    return {"path": path, "url": url, "manifest": prepared["manifest"]}


def _cautions(found: Review) -> Iterator[str]:
    """What is allowed, but seldom meant."""
    if not (study := found.checked.definition):
        return
    texts = {key: getattr(study, key) for key in TEXTS} | {"question": study.tasks[0].question}
    texts |= {f"caption “{view.label}”": view.label for task in study.tasks for view in task.views}
    if not study.synthetic and (kept := [key for key, text in texts.items() if text and text in _example_texts()]):
        yield f"Still in the example’s words: the {', the '.join(kept)}. Check that they are true of your study."
    for task, _, found_rates in _accuracy(found) if study.gives_advice else ():
        if found_rates and found_rates[0].count == found_rates[0].total:
            yield f"On “{task.question}” the advice is never wrong, so the study cannot show what wrong advice does."
        elif found_rates and len(task.answer.classes) == 2 and found_rates[0].percent < 50:
            yield f"On “{task.question}” the advice is mostly wrong. Check how its values are matched."
    views = {(use.case, use.path) for use in found.checked.uses if use.kind == "view"}
    if any(use.kind in ("image", "clip") and (use.case, use.path) in views for use in found.checked.uses):
        yield "An explanation is the very file that it should explain. Check the columns and their folders."


@needs(Permission.PROTOCOL)
def check(request: HttpRequest, access: Access) -> HttpResponse:
    study = access.study
    found = review_draft(study)
    definition, jobs = found.checked.definition, latest_setup_jobs(study)
    waiting = uninspected(found.checked, found.draft.media) if study.state != Study.State.CLOSED else []
    context: dict[str, Any] = {
        "uninspected": [(code, use.case.row, _thumbnail(found, use.path)) for code, use in waiting[:INSPECTED_AT_ONCE]],
        "uninspected_count": len(waiting),
        "kept_columns": _kept_columns(found),
        "to_mend": [
            (SECTIONS[slug].title, SECTIONS[slug].url(study), fault_lines(faults)[:8])
            for slug, faults in faults_by_section(found).items()
        ],
        "notes": notes(found),
        "accuracy": _accuracy(found),
        "outlines": arm_outlines(found),
        "definition": definition,
        "rehearsal": jobs.get("rehearsal"),
        "preparation": jobs.get("prepare"),
        "simulated": min((definition and definition.readers) or USUAL_REHEARSAL, USUAL_REHEARSAL),
        "most_simulated": trials.MAX_SIMULATED,
        "copies": {copy.name.rpartition("-")[2]: copy for copy in study.copies.all()},
    }
    return setup_page(request, access, found, "setup", "check", **context)


@needs(Permission.EDIT)
@require_POST
def attempt(request: HttpRequest, access: Access) -> HttpResponse:
    study, user, what = access.study, access.user, request.POST.get("what")
    with refusals_shown(request):
        try:
            if what == "preview":
                return redirect("reading:room", trials.start_preview(study, request.POST.get("arm"), user).token)
            if what == "pilot":
                return redirect("console:readers", trials.start_pilot(study, user).name)
            if what != "rehearsal":
                raise Http404
            if not (form := Rehearsal(request.POST)).is_valid():
                raise Refused(f"A rehearsal takes from 1 to {trials.MAX_SIMULATED:,} readers.")
            trials.request_rehearsal(study, form.cleaned_data["readers"], user)
        except FaultyStudy as faulty:
            raise Refused("The study cannot be tried while it has faults, or files that are not prepared.") from faulty
    return redirect(f"{SECTIONS['setup'].url(study)}#try")
