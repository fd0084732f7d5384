"""Which results of an endpoint the stated plan means."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from metrics.caveats import POOLED_WAYS
from metrics.endpoints import Endpoint
from metrics.results import Result

# Results are given apart for each level of these, whether a plan asks for that or not.
ALWAYS_APART = {"task", "step", "design", "reading"}
# What an endpoint between arms compares, unless the plan says: the first of these that the data have.
COMPARED = ("arm", "reading", "advice")


class Member(NamedTuple):
    source: Result
    """As its analysis gave it."""
    result: Result
    """The same, with its sides in the order in which the plan names them."""


def select_family(results: Iterable[Result], endpoint: Endpoint, named: Mapping[str, str]) -> list[Member]:
    """The results that have the `named` levels and are split by the least else. Empty where none has them."""
    own = [result for result in results if result.metric == endpoint.metric and not result.has(POOLED_WAYS)]
    named = {column: _as_spelt(own, column, level) for column, level in named.items()}
    members = [Member(result, _as_named(result, named) if endpoint.between_arms else result) for result in own]
    members = [member for member in members if _matches(member.result, endpoint, named)]
    tasks = dict.fromkeys(member.result.group.get("task") for member in members)
    return [
        member
        for task in tasks
        for member in _nearest([member for member in members if member.result.group.get("task") == task], named)
    ]


def in_strata(results: Iterable[Result], strata: Iterable[str]) -> list[Result]:
    """The results that are split by exactly these attributes. Of three steps, the overall one counts."""
    wanted = set(strata) - ALWAYS_APART
    return [
        result
        for result in results
        if set(result.stratum) - ALWAYS_APART == wanted and result.group.get("step", "overall") == "overall"
    ]


def _levels(result: Result) -> dict[str, str]:
    """Everything by which a plan can name the result."""
    levels = {"step": "overall", **result.group}
    if result.contrast:
        levels.setdefault(result.contrast.attribute, result.contrast.name)
    return levels


def _as_spelt(results: Sequence[Result], column: str, level: str) -> str:
    """Letter case is ignored, unless it alone tells two levels apart."""
    turned = [result.turned() for result in results if result.contrast]
    levels = {_levels(result).get(column, "") for result in (*results, *turned)}
    alike = [each for each in levels if each.casefold() == level.casefold()]
    return alike[0] if len(alike) == 1 else level


def _is_named(result: Result, named: Mapping[str, str]) -> bool:
    """Whether the plan names this contrast, in this order."""
    if not result.contrast:
        return False
    spellings = [(result.contrast.attribute, result.contrast.name), *result.contrast.group.items()]
    return any(named.get(column) == level for column, level in spellings)


def _as_named(result: Result, named: Mapping[str, str]) -> Result:
    if not result.contrast:
        return result
    for order in (result, result.turned()):
        if order.contrast and _is_named(order, named):
            return replace(order, contrast=replace(order.contrast, directed=True))
    return result


def _matches(result: Result, endpoint: Endpoint, named: Mapping[str, str]) -> bool:
    if not ({"step": "overall"} | dict(named)).items() <= _levels(result).items():
        return False
    if result.contrast and not _is_named(result, named):
        return endpoint.between_arms and result.contrast.attribute in COMPARED
    return True


def _nearest(members: Sequence[Member], named: Mapping[str, str]) -> list[Member]:
    def distance(member: Member) -> tuple[int, int, bool, int]:
        result, contrast = member.result, member.result.contrast
        unasked = set(result.stratum) - set(named)
        compared = COMPARED.index(contrast.attribute) if contrast and contrast.attribute in COMPARED else 0
        # Arms that decide twice are compared among the profiles too, but there on their recommendations alone.
        as_allocated = contrast is not None and contrast.conditions is not None
        return len(unasked - ALWAYS_APART), compared, not as_allocated, len(unasked)

    nearest = min(map(distance, members))
    return [member for member in members if distance(member) == nearest]
