"""Faults in the analysis plan. It freezes at launch, so a slip in it cannot be mended later."""

from collections.abc import Iterator

from pydantic import ValidationError

from metrics.endpoints import BETWEEN_ARMS, OF_MODELS, endpoints
from metrics.options import Options

from .cases import Grid
from .faults import Fault, suggest
from .study import Definition

READER_STRATA = ("arm", "support", "design", "truth", "direction", "version", "skill", "confidence_level")


def plan_faults(study: Definition, grid: Grid | None) -> Iterator[Fault]:
    plan = study.analysis
    if plan.primary and plan.primary not in (known := endpoints()):
        yield Fault(f"'{plan.primary}' is no metric. {suggest(plan.primary, known)}", key=("analysis", "primary"))
    elif plan.primary and (lack := _lack(study, plan.primary)):
        message = f"'{plan.primary}' needs {lack}, so the report cannot give it. Change the endpoint or the design."
        yield Fault(message, key=("analysis", "primary"), excusable=True)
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
        yield from (Fault(text, key=("analysis", "primary_group")) for text in _strangers(study, options))


def _lack(study: Definition, metric: str) -> str:
    """What an endpoint needs, and the design does not have."""
    withholds = any(task.advice.withhold for task in study.tasks) and study.gives_advice
    if metric in BETWEEN_ARMS:
        return "" if len(study.arms) > 1 or withholds else "two arms, or withheld advice"
    if metric == "woa_difference" and len(study.arms) < 2:
        return "two arms"
    paired = any(arm.flow in ("sequential", "separate") for arm in study.arms)
    return "an arm that decides twice" if metric in (*OF_MODELS, "accuracy_gain") and not paired else ""


def _strangers(study: Definition, options: Options) -> Iterator[str]:
    """What `primary_group` names that the study does not have."""
    levels = {question.name: [option.value for option in question.choices] for question in study.reader_questions}
    levels |= {"task": [task.name for task in study.tasks], "arm": [arm.name for arm in study.arms]}
    columns = ["task", "arm", "step", *(study.analysis.by or ())]
    for column, named in options.primary_parts.items():
        if column not in columns:
            yield f"'{column}' is not among the strata in `by`. {suggest(column, columns)}"
        elif offered := levels.get(column):
            for level in (level for level in named.split(" vs ") if level not in offered):
                yield f"There is no {column} '{level}'. {suggest(level, offered)}"
