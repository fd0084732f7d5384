"""Faults in the analysis plan. It freezes at launch, so a slip in it cannot be mended later."""

from collections.abc import Iterator

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from metrics.endpoints import Endpoint, endpoints
from metrics.endpoints.hybrid import unusable_margin
from metrics.options import GroupWithoutPrimary, MalformedPrimaryGroup, Options
from metrics.results import VERSUS
from studies.definition.cases import Grid
from studies.definition.faults import Fault, faults_under, suggest
from studies.definition.study import AnalysisPlan, Definition

from .endpoints import unmet_need

READER_STRATA = ("arm", "support", "design", "truth", "direction", "version", "skill", "confidence_level")
# By pydantic's type of error. Any other error in an option has the code `invalid_option`.
OPTION_CODES = {
    "int_type": "option_not_an_integer",
    "int_parsing": "option_not_an_integer",
    "int_from_float": "option_has_a_fraction",
    "float_type": "option_not_a_number",
    "float_parsing": "option_not_a_number",
}


def plan_faults(study: Definition, grid: Grid | None) -> Iterator[Fault]:
    return faults_under(("analysis",), _faults_in_plan(study, grid))


def _faults_in_plan(study: Definition, grid: Grid | None) -> Iterator[Fault]:
    plan = study.analysis
    if plan.primary and plan.primary not in endpoints():
        message = f"'{plan.primary}' is no metric. {suggest(plan.primary, endpoints())}"
        yield Fault(message, key=("primary",), code="unknown_metric")
    if grid:
        yield from _grouping_faults(study, grid)
    try:
        options = Options.model_validate(plan.options | plan.endpoint)
    except ValidationError as invalid:
        for error in invalid.errors():
            yield _option_fault(plan, error)
        return
    yield from _safety_margin_faults(study, options)
    primary = endpoints().get(options.primary or "")
    if primary is not None:
        yield from _primary_endpoint_faults(study, options, primary)
    yield from _primary_group_faults(study, options)


def _grouping_faults(study: Definition, grid: Grid) -> Iterator[Fault]:
    known = [question.name for question in study.reader_questions]
    known += READER_STRATA
    known += [column.lower() for column in grid["columns"]]
    for name in study.analysis.by or ():
        if name not in known:
            message = f"There is nothing called '{name}' to group by. {suggest(name, known)}"
            yield Fault(message, key=("by",), code="unknown_grouping")


def _option_fault(plan: AnalysisPlan, error: ErrorDetails) -> Fault:
    key = error["loc"]
    if key and key[0] in plan.options:
        key = ("options", *key)
    problem = error["msg"].removeprefix("Value error, ").rstrip(".")
    return Fault(f"{problem}.", key=key, code=_option_code(error), remedy="See `firstread analyze --help`.")


def _option_code(error: ErrorDetails) -> str:
    raised = error.get("ctx", {}).get("error")
    if isinstance(raised, GroupWithoutPrimary):
        return "group_without_primary"
    if isinstance(raised, MalformedPrimaryGroup):
        return "malformed_primary_group"
    return OPTION_CODES.get(error["type"], "invalid_option")


def _safety_margin_faults(study: Definition, options: Options) -> Iterator[Fault]:
    if not options.safety_margin:
        return
    need = unmet_need(study, endpoints()["safety_or"])
    if need:
        message = f"A safety margin needs {need.value}, so the report cannot test it. Remove it or change the design."
        yield Fault(message, key=("safety_margin",), excusable=True, code="safety_untestable")


def _primary_endpoint_faults(study: Definition, options: Options, endpoint: Endpoint) -> Iterator[Fault]:
    """The first thing that would keep the report from giving the endpoint, or a verdict on it."""
    need = unmet_need(study, endpoint, options.primary_parts.get("task"))
    if need:
        message = (
            f"'{endpoint.metric}' needs {need.value}, so the report cannot give it. Change the endpoint or the design."
        )
        yield Fault(message, key=("primary",), excusable=True, code="primary_impossible")
        return
    if endpoint.better is None and options.margin is not None:
        message = f"No value of '{endpoint.metric}' is better than another, so a margin decides nothing. Remove it."
        yield Fault(message, key=("margin",), excusable=True, code="margin_without_direction")
        return
    why_unusable = unusable_margin(options)
    if why_unusable:
        message = f"Correct or remove this: {why_unusable}."
        yield Fault(message, key=("margin",), excusable=True, code="unusable_margin")
        return
    if endpoint.between_arms and endpoint.better and not _has_reference_arm(study, options):
        first = study.arms[0].name
        second = study.arms[1].name
        message = (
            "Say which arm is tested against which, or the report can give no verdict. "
            f"'arm={second} vs {first}' tests whether {second} is better than {first}."
        )
        yield Fault(message, key=("primary_group",), excusable=True, code="no_reference_arm")


def _has_reference_arm(study: Definition, options: Options) -> bool:
    """Aided reading is tested against unaided. Any other comparison has to be named."""
    names_a_pair = any(VERSUS in level for level in options.primary_parts.values())
    has_aided_and_unaided = study.has_unaided_arm and study.gives_advice
    return names_a_pair or len(study.arms) == 1 or has_aided_and_unaided


def _primary_group_faults(study: Definition, options: Options) -> Iterator[Fault]:
    """The columns and levels that `primary_group` names and the study does not have."""
    key = ("primary_group",)
    known_columns = ["task", "arm", "step", *(study.analysis.by or ())]
    levels_by_column = _levels_by_column(study)
    for column, levels in options.primary_parts.items():
        if column not in known_columns:
            message = f"'{column}' is not among the strata in `by`. {suggest(column, known_columns)}"
            yield Fault(message, key=key, code="unknown_primary_column")
            continue
        known_levels = levels_by_column.get(column)
        for level in levels.split(VERSUS):
            if known_levels and level not in known_levels:
                message = f"There is no {column} '{level}'. {suggest(level, known_levels)}"
                yield Fault(message, key=key, code="unknown_primary_level")


def _levels_by_column(study: Definition) -> dict[str, list[str]]:
    """For the columns whose levels the study file lists."""
    levels = {}
    for question in study.reader_questions:
        levels[question.name] = [option.value for option in question.choices]
    levels["task"] = [task.name for task in study.tasks]
    levels["arm"] = [arm.name for arm in study.arms]
    return levels
