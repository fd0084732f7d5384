"""The cases with their truth, advice and explanations side by side, and each in the reader's own viewer."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.views.decorators.http import require_GET

from studies.api.reading import part_response
from studies.definition import cells
from studies.definition.base import UNCERTAIN
from studies.definition.case_table.accuracy import advice_is_right
from studies.definition.cases import Case
from studies.definition.tasks import ADVICE, Explanation, Fact, Task
from studies.drafts.review import Review, review_draft
from studies.drafts.thumbnails import medium_of, thumbnail
from studies.media.capabilities import capabilities_of
from studies.permissions import Access, Permission, needs
from studies.protocol.markup import cell_html
from studies.protocol.visible import explanation_html

from .frame import setup_page

CASES = 20
OVER_A_VIEW = ("heatmap", "mask", "overlay", "boxes")
FILTERS = {"right": "Advice right", "wrong": "Advice wrong", "unknown": "No truth", "other": "Practice and checks"}


def _kind(task: Task, case: Case) -> str:
    if case.use != "study":
        return "other"
    return {True: "right", False: "wrong", None: ""}[advice_is_right(task, case)] if case.truth else "unknown"


def medium_view(found: Review, cell: str, label: str = "") -> dict[str, Any]:
    """As the viewer takes it, with a thumbnail's address. Without a manifest, it cannot be shown."""
    prepared = None
    with suppress(ValueError):
        prepared = found.draft.media.get(cells.parse_path(cell))
    if not prepared or not prepared["manifest"]:
        return {"label": label, "path": cell}
    url = reverse("console:thumbnail", args=[found.study.name, prepared["digest"]])
    return {"label": label, "path": cell, "url": url, "manifest": prepared["manifest"], "digest": prepared["digest"]}


def _explanation(found: Review, shown: Explanation, cell: str, advice: str) -> dict[str, Any]:
    if shown.kind in cells.MEDIA_KINDS:
        return {"medium": medium_view(found, cell, shown.label)}
    if shown.kind == "similar":
        return {"cases": [medium_view(found, path, caption) for path, caption in cells.parse_similar_cases(cell)]}
    if parser := {"boxes": cells.parse_boxes, "features": cells.parse_features}.get(shown.kind):
        return {shown.kind: parser(cell)}
    return {"html": explanation_html(shown, cell, advice)}


def _explanations(found: Review, task: Task, case: Case, views: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    if task.advice.needs_truth and not (case.truth and task.answer.understands_cell(case.truth)):
        return
    with suppress(ValueError):  # Cells at fault are listed with the table's faults.
        varies, seen = len(task.advice.variants_for(task, case)) > 1, set()
        for shown, column, advice in task.advised_cells(case):
            if case[column].lower() in ("", cells.NOTHING) or (shown.kind, column) in seen:
                continue
            seen.add((shown.kind, column))
            said = _label(task, advice)
            under = views[shown.view - 1] if shown.kind in OVER_A_VIEW and shown.view <= len(views) else None
            yield {
                "kind": shown.kind,
                "label": shown.label or (shown.key.capitalize() if shown in task.explanations else "With the advice"),
                "if_advised": said if varies and ADVICE in shown.column else "",
                "view": shown.view - 1,
                "under": under,
                **_explanation(
                    found, shown, case[column], "[the advice]" if task.advice.needs_initial_decision else said
                ),
            }


def _label(task: Task, label: str) -> str:
    return task.answer.describe_label(label) if label and task.answer.understands_cell(label) else label


def for_template(case: Case) -> dict[str, Any]:
    """A template would look `case.row` up among the case's cells."""
    return {name: getattr(case, name) for name in ("id", "task", "row", "use", "truth", "exclusion")}


def _fact(fact: Fact, case: Case) -> dict[str, str]:
    cell = case[fact.column]
    return {"label": fact.label or fact.column.capitalize(), "cell": cell, "html": cell_html(cell, fact.markdown)}


def _shown(found: Review, task: Task, case: Case) -> dict[str, Any]:
    views = [medium_view(found, case[view.column], view.label) for view in task.views]
    return {
        "case": for_template(case),
        "task": task,
        "views": views,
        "facts": [_fact(fact, case) for fact in task.facts],
        "truth": _label(task, case.truth),
        "advice": "Abstained" if case.advice == UNCERTAIN else _label(task, case.advice),
        "confidence": case[task.advice.confidence or ""],
        "kind": _kind(task, case),
        "explanations": list(_explanations(found, task, case, views)),
    }


def with_tasks(found: Review) -> list[tuple[Task, Case]]:
    tasks = {task.name: task for task in found.tasks}
    return [(tasks[case.task], case) for case in found.checked.cases if case.task in tasks]


@needs(Permission.PROTOCOL)
def index(request: HttpRequest, access: Access) -> HttpResponse:
    found, only = review_draft(access.study), request.GET.get("only", "")
    cases = with_tasks(found)
    kinds = [_kind(*pair) for pair in cases]
    listed = [pair for pair, kind in zip(cases, kinds, strict=True) if only not in FILTERS or kind == only]
    page = Paginator(listed, CASES).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "rows": [_shown(found, *pair) for pair in page],
        "total": len(cases),
        "only": only,
        "filters": [(key, label, kinds.count(key)) for key, label in FILTERS.items() if key in kinds],
        "explained": any(task.with_advice for task in found.tasks),
    }
    return setup_page(request, access, found, "cases", **context)


@needs(Permission.PROTOCOL)
def show(request: HttpRequest, access: Access, row: int) -> HttpResponse:
    found = review_draft(access.study)
    cases = with_tasks(found)
    if (at := next((at for at, (_, case) in enumerate(cases) if case.row == row), None)) is None:
        raise Http404
    neighbours = {name: cases[i][1].row for name, i in (("previous", at - 1), ("next", at + 1)) if 0 <= i < len(cases)}
    shown = _shown(found, *cases[at])
    viewed = {key: shown[key] for key in ("views", "explanations")}
    return setup_page(request, access, found, "cases", "case", row=shown, viewed=viewed, **neighbours)


@needs(Permission.PROTOCOL)
@require_GET
def small(request: HttpRequest, access: Access, digest: str) -> HttpResponse:
    media = [medium_of(access.study, one) for one in (digest, *request.GET.getlist("over")[:1])]
    if not (stills := [one for one in media if one and capabilities_of(one.manifest).has_stills]) or stills != media:
        raise Http404
    return HttpResponse(thumbnail(*stills), content_type="image/jpeg")


@needs(Permission.PROTOCOL)
@require_GET
def part(request: HttpRequest, access: Access, digest: str, part: str) -> HttpResponseBase:
    medium = medium_of(access.study, digest)
    if not medium or part not in medium.sizes:
        raise Http404
    return part_response(medium, part, request.headers.get("Range", ""))
