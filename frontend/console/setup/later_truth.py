"""The page for truth that comes later and for excluding cases, by hand or from a spreadsheet."""

from dataclasses import dataclass

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect

from frontend.console.pages import number_in
from studies.definition.cases import Case
from studies.definition.tasks import Task
from studies.drafts.contents import sheet_of
from studies.drafts.review import review_draft
from studies.editing import truth
from studies.models import Study
from studies.permissions import Access, Permission, needs
from studies.refusals import Refused

from .case_display import cases_with_tasks
from .frame import setup_page

CASES_PER_PAGE = 100


@dataclass(frozen=True)
class TruthRow:
    task: Task
    case_id: str
    input_key: str
    stored_truth: str
    stored_exclusion: str
    truth: str
    """What the input shows: the stored truth or, after a save that failed, the typed one. So does `exclusion`."""
    exclusion: str
    labels: dict[str, str]
    """The truths to choose from, each with its words. Empty where the truth is typed."""


@needs(Permission.EDIT)
def enter_truth(request: HttpRequest, access: Access) -> HttpResponse:
    study = access.study
    reviewed = review_draft(study)
    cases = [(task, case) for task, case in cases_with_tasks(reviewed) if case.use == "study"]
    page = Paginator(cases, CASES_PER_PAGE).get_page(request.GET.get("page"))

    refusal = ""
    if request.method == "POST":
        try:
            if "upload" in request.POST:
                updates = _uploaded_updates(request, study)
            else:
                updates = [_typed_update(request.POST, case) for _, case in page]
            truth.set_truth(study, updates, number_in(request.POST, "revision"))
        except Refused as refused:
            refusal = str(refused)
        else:
            if study.state == Study.State.DRAFT:
                return redirect("console:cases", study.name)
            return redirect("console:versions", study.name)

    context = {
        "page": page,
        "rows": [_truth_row(request.POST, task, case) for task, case in page],
        "refusal": refusal,
        "names": truth.truth_column_names(reviewed.draft, sheet_of(reviewed.draft)),
    }
    return setup_page(request, access, reviewed, "cases", "truth", **context)


def _uploaded_updates(request: HttpRequest, study: Study) -> list[truth.TruthUpdate]:
    tables = request.FILES.getlist("table")
    if not tables:
        raise Refused("Choose a file first.")
    return truth.read_truth_updates(study, tables[0])


def _input_key(case: Case) -> str:
    """The end of the names of a case's inputs. It is not the row's number, which a new table gives to another case."""
    return f"{case.task}:{case.id}"


def _typed_update(post: QueryDict, case: Case) -> truth.TruthUpdate:
    key = _input_key(case)
    return truth.TruthUpdate(
        case=case.id,
        task=case.task,
        truth=_changed_value(post, f"truth:{key}"),
        excluded=_changed_value(post, f"excluded:{key}"),
    )


def _changed_value(post: QueryDict, name: str) -> str | None:
    """None unless the input was changed on the page, so that a colleague's changes to other cases stay."""
    if post.get(name) == post.get(f"was-{name}"):
        return None
    return post.get(name)


def _truth_row(post: QueryDict, task: Task, case: Case) -> TruthRow:
    typed = _typed_update(post, case)
    return TruthRow(
        task=task,
        case_id=case.id,
        input_key=_input_key(case),
        stored_truth=case.truth,
        stored_exclusion=case.exclusion,
        truth=case.truth if typed.truth is None else typed.truth,
        exclusion=case.exclusion if typed.excluded is None else typed.excluded,
        labels={label: task.answer.describe_label(label) for label in task.answer.classes},
    )
