"""The forms that edit the definition. Each saves whatever was typed, and then shows what is wrong with it."""

import hashlib
import json
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.text import capfirst

from frontend.console.pages import number_in
from metrics.endpoints import endpoint_of, endpoints
from studies.definition.case_table.matching import column_roles
from studies.definition.checks.endpoints import possible_endpoints
from studies.definition.checks.ignored import OF_OTHER_TABLES, SET_BY_THE_STUDY
from studies.definition.checks.plan_rules import READER_STRATA
from studies.definition.faults import Fault, FaultyStudy
from studies.definition.study import Definition
from studies.definition.study_file.fields import STUDY
from studies.definition.tasks import Task
from studies.drafts.review import Review, review_draft
from studies.editing import changes
from studies.models import Draft, Study
from studies.permissions import Access, Permission, needs
from studies.protocol.formats import FORMAT, up_to_date
from studies.protocol.pending import design_differences
from studies.refusals import Refused
from studies.versions.protocols import protocol_of

from .controls import ROOT, Choices, Form
from .frame import SECTIONS, Section, faults_by_section, redirect_after_save, setup_page
from .naming import fill_in_names
from .outline import arm_outlines
from .values import items_of, read_part
from .versions import told

SELDOM_NEEDED = ("columns", "codes", "labels", "confidence_reversed")
# The forms of a study leave these options out. One that has a value is still shown.
NOT_OF_A_STUDY = {f"Options.{key}" for key in (*SET_BY_THE_STUDY, *OF_OTHER_TABLES, *SELDOM_NEEDED)}


def analysis_choices(study: Definition | None = None) -> Choices:
    """With a study, only the endpoints that it can give, and the one that it names."""
    from metrics.analyses import NEEDS

    offered = possible_endpoints(study) if study else list(endpoints().values())
    if study and study.analysis.primary:
        offered = [*offered, endpoint_of(study.analysis.primary)]
    names = {endpoint.metric: capfirst(endpoint.name) for endpoint in offered}
    return {"endpoints": names, "analyses": {key: key for key in NEEDS}}


def _columns(draft: Draft) -> list[str]:
    return [column.lower() for column in draft.grid["columns"]] if draft.grid else []


def _explanations(tasks: list[Task]) -> dict[str, str]:
    """What an arm can pick. Explanations of one kind that have no names are picked together."""
    labels: dict[str, dict[str, None]] = {}
    for task in tasks:
        for explanation in task.explanations:
            labels.setdefault(explanation.key, {})[explanation.label or explanation.key] = None
    return {key: " and ".join(alike) for key, alike in labels.items()}


def _as_it_holds(study: Study, draft: Draft) -> dict[str, Any]:
    """A launched study's draft is read in the format that the study was launched in."""
    return up_to_date(draft.data, protocol_of(study).format if study.version_id else FORMAT)


def _choices(found: Review, section: Section) -> Choices:
    profile = [one for _, one in items_of(found.draft.data.get("profile")) if isinstance(one, dict)]
    strata = {
        str(one["name"]): str(one.get("text") or one["name"])
        for one in profile
        if one.get("name") and one.get("type", "choice") == "choice"
    }
    columns = _columns(found.draft)
    explanations = _explanations(found.tasks)
    arms = [one for _, one in items_of(found.draft.data.get("arms", STUDY.parts["arms"].default))]
    names = {str(one["name"]): str(one["name"]) for one in arms if isinstance(one, dict) and one.get("name")}
    choices = {"arms": names, "strata": strata, "explanations": explanations, "columns": dict.fromkeys(columns, "")}
    if section.slug != "analysis":
        return choices
    spare = [column for column in columns if column not in {role.column for role in column_roles(found.tasks)}]
    groups = strata | {name: name.replace("_", " ").capitalize() for name in (*READER_STRATA, *spare)}
    return {**choices, **analysis_choices(found.checked.definition), "groups": groups}


def _stamp(data: dict[str, Any], section: Section) -> str:
    return hashlib.sha256(json.dumps([data.get(key) for key in section.keys], sort_keys=True).encode()).hexdigest()


@needs(Permission.EDIT)
def edit(request: HttpRequest, access: Access, slug: str) -> HttpResponse:
    section, study = SECTIONS.get(slug), access.study
    if not section or not section.keys:
        raise Http404
    if request.method != "POST":
        return _page(request, access, section)
    draft = Draft.objects.only("data", "grid", "revision").get(study=study)
    # A change to another page, or a finished upload, is no conflict.
    untouched = request.POST.get("stamp") == _stamp(draft.data, section)
    revision = draft.revision if untouched else number_in(request.POST, "revision")
    data = read_part(STUDY, ROOT, request.POST, _as_it_holds(study, draft), NOT_OF_A_STUDY, section.keys)
    fill_in_names(data, _columns(draft))
    try:
        changes.replace_design(study, data, revision)
    except changes.RevisionConflict:
        return _page(
            request, access, section, data, in_conflict=True, conflict=told(design_differences(draft.data, data))
        )
    except FaultyStudy as faulty:
        return _page(request, access, section, data, faulty.faults)
    except Refused as refusal:
        return _page(request, access, section, data, [Fault(str(refusal))])
    return redirect_after_save(request, study, slug)


def _page(
    request: HttpRequest,
    access: Access,
    section: Section,
    unsaved: dict[str, Any] | None = None,
    refused: list[Fault] | None = None,
    **context: Any,
) -> HttpResponse:
    found = review_draft(access.study)
    form = Form(STUDY, _choices(found, section), NOT_OF_A_STUDY)
    if "add" in request.GET:
        return new_item(request, form)
    faults = faults_by_section(found).get(section.slug, []) if unsaved is None else refused or []
    return setup_page(
        request,
        access,
        found,
        section.slug,
        "design",
        control=form.draw(
            _as_it_holds(access.study, found.draft) if unsaved is None else unsaved, faults, section.keys
        ),
        columns=form.choices["columns"],
        stamp=_stamp(found.draft.data, section),
        unsaved=unsaved is not None,
        outlines=arm_outlines(found) if section.slug == "flow" else None,
        **context,
    )


def new_item(request: HttpRequest, form: Form) -> HttpResponse:
    """What the button under a list asks for."""
    if not (item := form.blank(request.GET["add"])):
        raise Http404
    return render(request, item.template, {"control": item})
