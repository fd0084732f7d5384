"""The planner, and the report on someone else's table. Both are forms drawn from the options of their command."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.files import File
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET
from pydantic import BaseModel, ValidationError

from frontend.console.pages import framed, number_in, refusals_not_found
from metrics.options import Options
from studies.definition.faults import Fault
from studies.definition.study_file.fields import OPTIONS, fields_of
from studies.definition.study_file.parsing import reword
from studies.models import Calculation, Job
from studies.permissions import signed_in
from studies.refusals import Refused
from studies.results import calculations
from studies.results.planning import Expectations

from . import table_menus
from .controls import ROOT, Form
from .design import analysis_choices, new_item
from .values import read_part
from .wording import words_for

EXPECTATIONS = fields_of(Expectations)
SET_BY_THE_PLATFORM = {f"Options.{key}" for key in ("stated", "stated_by", "departs_from_plan", "protocol_digest")}
SET_BY_MENUS = {f"{model}.{key}" for model in ("Options", "Expectations") for key in table_menus.OPTIONS}


@dataclass(frozen=True)
class Tool:
    """`kind` is its job's, and `page` names its address and its template."""

    kind: str
    page: str
    model: type[BaseModel]
    form: Form
    needs_table: bool


def _tool(request: HttpRequest, user: User, tool: Tool) -> HttpResponse:
    """With `again`, the form starts from an earlier calculation, and reuses its table."""
    form = tool.form
    if "add" in request.GET:
        return new_item(request, form)
    mine = user.calculations.filter(job__kind=tool.kind).select_related("job").order_by("-pk")
    earlier = get_object_or_404(mine, pk=number_in(request.GET, "again")) if "again" in request.GET else None
    inputs = earlier.job.payload["inputs"] if earlier else {}
    data = {key: value for key, value in inputs.items() if key not in table_menus.OPTIONS}
    chosen = table_menus.chosen_in(request.POST) if request.method == "POST" else inputs
    faults = []
    with _table(request, earlier) as table:
        if "menus" in request.GET:
            return render(request, "setup/parts/table_menus.html", {"menus": table_menus.menus(table, chosen)})
        if request.method == "POST":
            data = read_part(form.root, ROOT, request.POST, data, form.unasked)
            try:
                given = tool.model.model_validate(data | chosen if table else data)
                if tool.needs_table and not table:
                    raise Refused("Choose the table first.")
                return redirect(
                    "console:calculation", calculations.request_calculation(user, tool.kind, given, table).pk
                )
            except ValidationError as invalid:
                faults = [Fault(reword(error), key=error["loc"]) for error in invalid.errors()]
            except Refused as refusal:
                faults = [Fault(str(refusal))]
        context = {
            "control": form.draw(data, faults),
            "menus": table_menus.menus(table, chosen),
            "calculations": mine,
            "earlier": earlier,
            "failure": _failure(earlier.job) if earlier and not faults else None,
            "refused": bool(faults),
        }
    return render(request, f"setup/{tool.page}.html", context)


@contextmanager
def _table(request: HttpRequest, earlier: Calculation | None) -> Iterator["File[bytes] | None"]:
    if sent := request.FILES.getlist("table"):
        yield sent[0]
    elif earlier and earlier.table and "without" not in request.POST:
        with calculations.open_uploaded_table(earlier) as table:
            yield table
    else:
        yield None


def _failure(job: Job) -> dict[str, str] | None:
    """Its cause, and the control that mends it, by the name that the form gives it."""
    if job.state != Job.State.FAILED:
        return None
    option = job.payload.get("remedy", "")
    fields = (OPTIONS if job.kind == "analysis" else EXPECTATIONS).parts
    control = table_menus.OPTIONS.get(option, "")
    if not control and option in fields:
        words = words_for(fields[option])
        control = f"“{words.label}”, under “More options”" if words.more else f"“{words.label}”"
    return {"error": job.error, "control": control}


@signed_in
def analyze(request: HttpRequest, user: User) -> HttpResponse:
    form = Form(OPTIONS, analysis_choices(), SET_BY_THE_PLATFORM | SET_BY_MENUS)
    return _tool(request, user, Tool("analysis", "analyze", Options, form, needs_table=True))


@signed_in
def planner(request: HttpRequest, user: User) -> HttpResponse:
    from metrics.planning.power import SECONDS_PER_CASE
    from metrics.simulation.model import DEFAULT

    usual = {f"Expectations.{name}": value for name, value in asdict(DEFAULT).items()}
    usual["Expectations.seconds_per_case"] = SECONDS_PER_CASE
    form = Form(EXPECTATIONS, unasked=SET_BY_MENUS, hints=usual)
    return _tool(request, user, Tool("plan", "planner", Expectations, form, needs_table=False))


@signed_in
def show(request: HttpRequest, user: User, calculation: int) -> HttpResponse:
    found = get_object_or_404(user.calculations.select_related("job"), pk=calculation)
    tool = "console:analyze" if found.job.kind == "analysis" else "console:planner"
    if request.method == "POST":
        calculations.delete_calculation(found)
        messages.success(
            request, "Deleted, with its table and all that was made from it." if found.table else "Deleted."
        )
        return redirect(tool)
    files = sorted(name for name in found.files if "/" not in name)
    context = {"calculation": found, "job": found.job, "tool": tool, "files": files, "failure": _failure(found.job)}
    return render(request, "setup/calculation.html", context)


@signed_in
@require_GET
def file(request: HttpRequest, user: User, calculation: int, file: str) -> HttpResponseBase:
    with refusals_not_found():
        found = calculations.open_file(get_object_or_404(user.calculations, pk=calculation), file)
    return framed(found.response(attachment="view" not in request.GET))
