"""The one place that judges. `judge` gives the stated plan's verdicts, and `side` what any other result shows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from metrics.caveats import NOT_TESTED, Caveat
from metrics.endpoints import ROBUST, Endpoint, endpoint_of
from metrics.endpoints.hybrid import own_margin
from metrics.family import Member, family
from metrics.options import Options
from metrics.results import Findings, Result
from metrics.table import DecisionTable

ALPHA = 0.05
INTERIM = Caveat("interim", "this is an interim look", bars_verdict=True)
NO_INTERVAL = Caveat("no_interval", "there is no interval", bars_verdict=True)
NO_REFERENCE = Caveat(
    "no_reference", "the plan does not say which of the two is tested against the other", bars_verdict=True
)
NOT_AS_ALLOCATED = Caveat(
    "not_as_allocated", "these groups hold only the arms' decisions that had a recommendation", bars_verdict=True
)
DESCRIPTIVE = Caveat("descriptive", "no value of this endpoint is better than another", bars_verdict=True)


class Verdict(StrEnum):
    SUPERIOR = "superior"
    NON_INFERIOR = "non_inferior"
    WORSE = "worse"
    NOT_SHOWN = "not_shown"
    NONE = "none"


@dataclass(frozen=True)
class Judgement:
    """One result of a stated endpoint, with its verdict and the grounds for it."""

    endpoint: Endpoint
    source: Result
    """As its analysis gave it."""
    result: Result
    """The same, with its sides in the plan's order."""
    evidence: Result
    """The result whose interval counts: for a paper's model, the one over readers and cases."""
    verdict: Verdict
    obstacles: tuple[Caveat, ...]
    """Why the verdict is `none`."""
    side: int | None
    """As `side` gives it, but after the correction for the family. It needs no better direction and no reference."""
    margin: float | None
    within_margin: bool
    """This interval alone lies on the good side of the margin."""
    family_size: int
    holm_p: float | None

    @property
    def is_turned(self) -> bool:
        return _is_turned(self.source, self.result)

    @property
    def measures_help(self) -> bool:
        """Whether it sets reading with the AI against reading without, in something of which there is a better."""
        return self.endpoint.better is not None and self.endpoint.about_help and _has_reference(self.source)


def side(result: Result, neutral: float = 0) -> int | None:
    """1 where the result is shown to be above `neutral`, −1 where below, and else 0. None where it allows no claim."""
    return None if obstacles(result) else interval_side(result, neutral)


def agreed_side(model: Result, robust: Result, neutral: float = 0) -> int | None:
    """`side`, for a figure of a paper's model: its interval and the one over readers and cases must both show it."""
    found = side(robust, neutral)
    return 0 if found and interval_side(model, neutral) != found else found


def interval_side(result: Result, value: float = 0) -> int:
    """Where the interval lies, whatever its caveats: 1 wholly above the value, −1 wholly below, else 0."""
    if result.low is not None and result.low > value:
        return 1
    return -1 if result.high is not None and result.high < value else 0


def obstacles(result: Result) -> tuple[Caveat, ...]:
    """Why nothing can be concluded from a result. Empty where something can."""
    barring = tuple(caveat for caveat in result.caveats if caveat.bars_verdict)
    return barring or ((NO_INTERVAL,) if result.low is None and result.high is None else ())


def stated_endpoints(options: Options) -> list[Endpoint]:
    if not options.stated:
        return []
    metrics = dict.fromkeys([options.primary, "safety_or" if options.safety_margin else None])
    return [endpoint_of(metric) for metric in metrics if metric]


def judge(findings: Mapping[str, Findings], table: DecisionTable, options: Options) -> list[Judgement]:
    """Every result that the stated plan tests. Without a stated plan, there is none."""
    results = [result for found in findings.values() for result in found.results]
    judgements = []
    for endpoint in stated_endpoints(options):
        named = options.primary_parts if endpoint.metric == options.primary else {}
        # Results carry no task where there is only one.
        if set(table.labels("task")) == {named.get("task")}:
            del named["task"]
        members = family(results, endpoint, named)
        evidence = [_evidence(member, endpoint, results) for member in members]
        judgements += _judge_family(endpoint, members, evidence, options)
    return judgements


def _evidence(member: Member, endpoint: Endpoint, results: Iterable[Result]) -> Result:
    source = member.source
    if not endpoint.robust:
        return member.result
    twin = source.metric + ROBUST, source.group, source.contrast
    robust = next((result for result in results if (result.metric, result.group, result.contrast) == twin), None)
    if robust is None:
        return member.result.with_caveats(NO_INTERVAL)
    return robust.turned() if _is_turned(*member) else robust


def _is_turned(source: Result, result: Result) -> bool:
    return bool(source.contrast and result.contrast and source.contrast.first != result.contrast.first)


def _judge_family(
    endpoint: Endpoint, members: Sequence[Member], evidence: Sequence[Result], options: Options
) -> list[Judgement]:
    """A difference needs Holm's correction over the family. Non-inferiority needs every member within the margin."""
    from metrics.influence.comparisons import holm  # It brings SciPy, which an analysis without a plan may not need.

    margin = own_margin(endpoint.metric, options)
    results = [member.result for member in members]
    barred = [_barred(endpoint, shown, options) for shown in evidence]
    # A result that has no p-value was planned all the same, so it counts.
    adjusted = holm([1 if shown.p_value is None else shown.p_value for shown in evidence])
    within = [
        margin is not None and not reasons and _better_than(endpoint.worst_accepted(margin), endpoint, result, shown)
        for result, shown, reasons in zip(results, evidence, barred, strict=True)
    ]
    all_within = all(inside for inside, result in zip(within, results, strict=True) if _has_reference(result))
    sides = [
        None if reasons else _side(endpoint, result, shown)
        for result, shown, reasons in zip(results, evidence, barred, strict=True)
    ]
    if len(members) > 1:
        sides = _corrected(endpoint, sides, adjusted)
    judgements = []
    for place, (source, result) in enumerate(members):
        reasons = barred[place] or _undirected(endpoint, result)
        judgements.append(
            Judgement(
                endpoint=endpoint,
                source=source,
                result=result,
                evidence=evidence[place],
                verdict=Verdict.NONE if reasons else _verdict(endpoint, sides[place], all_within),
                obstacles=reasons,
                side=sides[place],
                margin=margin,
                within_margin=within[place],
                family_size=len(members),
                holm_p=None if evidence[place].p_value is None or endpoint.one_sided else adjusted[place],
            )
        )
    return judgements


def _corrected(endpoint: Endpoint, sides: list[int | None], holm_ps: Sequence[float]) -> list[int | None]:
    """A one-sided p-value may be against a margin, so there Holm's rule gives way to all showing the same."""
    if endpoint.one_sided:
        alike = len(set(sides)) == 1
        return [0 if found and not alike else found for found in sides]
    return [0 if found and p_value >= ALPHA else found for found, p_value in zip(sides, holm_ps, strict=True)]


def _barred(endpoint: Endpoint, evidence: Result, options: Options) -> tuple[Caveat, ...]:
    if options.interim:
        return (INTERIM,)
    contrast = evidence.contrast
    if endpoint.better and contrast and contrast.attribute == "arm" and not contrast.conditions:
        return (NOT_AS_ALLOCATED,)
    return obstacles(evidence)


def _has_reference(result: Result) -> bool:
    return result.contrast is None or result.contrast.directed


def _undirected(endpoint: Endpoint, result: Result) -> tuple[Caveat, ...]:
    if endpoint.better is None:
        return (DESCRIPTIVE,)
    return () if _has_reference(result) else (NO_REFERENCE,)


def _model_agrees(endpoint: Endpoint, model: Result, value: float, found: int) -> bool:
    """Whether the paper's own test says the same as the interval over readers and cases."""
    if not endpoint.robust:
        return True
    if endpoint.one_sided and found > 0:
        return model.p_value is not None and model.p_value < ALPHA and not model.has(NOT_TESTED)
    return interval_side(model, value) == found


def _side(endpoint: Endpoint, result: Result, evidence: Result) -> int | None:
    if endpoint.neutral is None:
        return None
    found = interval_side(evidence, endpoint.neutral)
    return found if _model_agrees(endpoint, result, endpoint.neutral, found) else 0


def _better_than(value: float, endpoint: Endpoint, result: Result, evidence: Result) -> bool:
    found = interval_side(evidence, value)
    return found == endpoint.good_side and _model_agrees(endpoint, result, value, found)


def _verdict(endpoint: Endpoint, found: int | None, within_margin: bool) -> Verdict:
    if found == endpoint.good_side:
        return Verdict.SUPERIOR
    if within_margin:
        return Verdict.NON_INFERIOR
    return Verdict.WORSE if found == -endpoint.good_side else Verdict.NOT_SHOWN
