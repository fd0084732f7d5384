"""Faults in the analysis plan. It freezes at launch, so a slip in it cannot be mended later."""

from collections.abc import Iterator

from pydantic import ValidationError

from metrics.endpoints import endpoints
from metrics.endpoints.hybrid import unusable_margin
from metrics.options import Options
from metrics.results import VERSUS
from studies.definition.cases import Grid
from studies.definition.faults import Fault, suggest
from studies.definition.study import Definition

from .endpoints import lack

READER_STRATA = ("arm", "support", "design", "truth", "direction", "version", "skill", "confidence_level")


def plan_faults(study: Definition, grid: Grid | None) -> Iterator[Fault]:
    plan = study.analysis
    if plan.primary and plan.primary not in endpoints():
        yield Fault(f"'{plan.primary}' is no metric. {suggest(plan.primary, endpoints())}", key=("analysis", "primary"))
    if grid:
        asked = [question.name for question in study.reader_questions]
        known = [*asked, *READER_STRATA, *(column.lower() for column in grid["columns"])]
        for name in plan.by or ():
            if name not in known:
                message = f"There is nothing called '{name}' to group by. {suggest(name, known)}"
                yield Fault(message, key=("analysis", "by"))
    try:
        options = Options.model_validate(plan.options | plan.endpoint)
    except ValidationError as invalid:
        for error in invalid.errors():
            message = error["msg"].removeprefix("Value error, ").rstrip(".")
            key = ("options", *error["loc"]) if set(error["loc"][:1]) & plan.options.keys() else error["loc"]
            yield Fault(f"{message}. See `firstread analyze --help`.", key=("analysis", *key))
    else:
        yield from _endpoint_faults(study, options)
        yield from (Fault(text, key=("analysis", "primary_group")) for text in _strangers(study, options))


def _endpoint_faults(study: Definition, options: Options) -> Iterator[Fault]:
    """What would keep the report from giving a stated endpoint, or a verdict on it."""
    if options.safety_margin and (need := lack(study, endpoints()["safety_or"])):
        message = f"A safety margin needs {need.value}, so the report cannot test it. Remove it or change the design."
        yield Fault(message, key=("analysis", "safety_margin"), excusable=True)
    endpoint = endpoints().get(options.primary or "")
    if endpoint is None:
        return
    if need := lack(study, endpoint, options.primary_parts.get("task")):
        message = (
            f"'{endpoint.metric}' needs {need.value}, so the report cannot give it. Change the endpoint or the design."
        )
        yield Fault(message, key=("analysis", "primary"), excusable=True)
    elif endpoint.better is None and options.margin is not None:
        message = f"No value of '{endpoint.metric}' is better than another, so a margin decides nothing. Remove it."
        yield Fault(message, key=("analysis", "margin"), excusable=True)
    elif fault := unusable_margin(options):
        yield Fault(f"Correct or remove this: {fault}.", key=("analysis", "margin"), excusable=True)
    elif endpoint.between_arms and endpoint.better and not _has_reference(study, options):
        first, second = (arm.name for arm in study.arms[:2])
        message = (
            "Say which arm is tested against which, or the report can give no verdict. "
            f"'arm={second} vs {first}' tests whether {second} is better than {first}."
        )
        yield Fault(message, key=("analysis", "primary_group"), excusable=True)


def _has_reference(study: Definition, options: Options) -> bool:
    """Aided reading is tested against unaided. Any other comparison has to be named."""
    names_a_pair = any(VERSUS in level for level in options.primary_parts.values())
    return names_a_pair or len(study.arms) == 1 or (study.has_unaided_arm and study.gives_advice)


def _strangers(study: Definition, options: Options) -> Iterator[str]:
    """What `primary_group` names that the study does not have."""
    levels = {question.name: [option.value for option in question.choices] for question in study.reader_questions}
    levels |= {"task": [task.name for task in study.tasks], "arm": [arm.name for arm in study.arms]}
    columns = ["task", "arm", "step", *(study.analysis.by or ())]
    for column, named in options.primary_parts.items():
        if column not in columns:
            yield f"'{column}' is not among the strata in `by`. {suggest(column, columns)}"
        elif offered := levels.get(column):
            for level in (level for level in named.split(VERSUS) if level not in offered):
                yield f"There is no {column} '{level}'. {suggest(level, offered)}"
