"""The one place that judges. `judge` gives the stated plan's verdicts, and `side` what any other result shows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from importlib import import_module

from metrics.blanks import blank_share, filled
from metrics.caveats import NOT_TESTED, Caveat
from metrics.endpoints import ROBUST, Endpoint, endpoint_of
from metrics.endpoints.hybrid import margin_of
from metrics.family import Member, select_family
from metrics.options import Options
from metrics.results import Findings, Result
from metrics.statistics.multiplicity import holm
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
RESTS_ON_BLANKS = Caveat(
    "rests_on_blanks", "the result does not hold once the blanks are counted against it", bars_verdict=True
)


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
    blanks: Caveat | None = None
    """How many decisions lack what the endpoint needs."""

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
        members = select_family(results, endpoint, named)
        evidence = [_evidence(member, endpoint, results) for member in members]
        seen = _judge_family(endpoint, members, evidence, options)
        judgements += _allowing_for_blanks(seen, findings, table, options) if endpoint.better else seen
    return judgements


def explore(
    endpoint: Endpoint, result: Result, findings: Mapping[str, Findings], table: DecisionTable, options: Options
) -> Judgement:
    """A result that no plan names, judged by itself and without a margin."""
    options = options.model_copy(update={"margin": None})
    member, results = Member(result, result), [each for found in findings.values() for each in found.results]
    seen = _judge_family(endpoint, [member], [_evidence(member, endpoint, results)], options)
    return _allowing_for_blanks(seen, findings, table, options)[0]


def task_of(table: DecisionTable, group: Mapping[str, str]) -> DecisionTable:
    return next(task for own, task in table.tasks() if own.items() <= group.items())


def _allowing_for_blanks(
    seen: Sequence[Judgement], findings: Mapping[str, Findings], table: DecisionTable, options: Options
) -> list[Judgement]:
    """A claim stands only if the family, judged again with every blank counted against that claim, still makes it."""
    seen = [replace(each, blanks=blank_share(task_of(table, each.result.group), each.endpoint)) for each in seen]
    if not any(each.blanks for each in seen):
        return seen
    endpoint, good = seen[0].endpoint, seen[0].endpoint.good_side

    def against(claimed: int) -> Sequence[Judgement]:
        if not any(each.side == claimed or (claimed == good and each.within_margin) for each in seen):
            return seen
        redone = [_with_blanks_filled(each, findings, table, options, higher=claimed < 0) for each in seen]
        return _judge_family(endpoint, [member for member, _ in redone], [shown for _, shown in redone], options)

    return [_surviving(*cases) for cases in zip(seen, against(good), against(-good), strict=True)]


def _with_blanks_filled(
    seen: Judgement, findings: Mapping[str, Findings], table: DecisionTable, options: Options, *, higher: bool
) -> tuple[Member, Result]:
    """The same result and its evidence, from its own analysis run again."""
    source, member = seen.source, Member(seen.source, seen.result)
    if not seen.blanks or seen.side is None:
        return member, seen.evidence
    task = filled(task_of(table, source.group), seen.endpoint, seen.result.contrast, higher=higher)
    analysis = next(name for name, found in findings.items() if source in found.results)
    # No verdict rests on the resamples, or on an exploratory grouping.
    quick = options.model_copy(update={"by": [], "resamples": 100})
    results = import_module(f"metrics.{analysis}").run(task, quick).results if task else []
    wanted = source.metric, {column: level for column, level in source.group.items() if column != "task"}
    for again in results:
        if (again.metric, again.group) == wanted and again.contrast == source.contrast:
            result = again.turned() if seen.is_turned else again
            member = Member(again, replace(result, contrast=seen.result.contrast))
            return member, _evidence(member, seen.endpoint, results)
    return member, seen.evidence.with_caveats(RESTS_ON_BLANKS)


def _surviving(seen: Judgement, worst: Judgement, best: Judgement) -> Judgement:
    """What is left of a judgement, given the same with the blanks at their worst and at their best."""
    opposed = worst if seen.side == seen.endpoint.good_side else best
    found = 0 if seen.side and opposed.side != seen.side else seen.side
    passes = (Verdict.SUPERIOR, Verdict.NON_INFERIOR)
    non_inferior = seen.margin is not None and seen.verdict in passes and worst.verdict in passes
    verdict = _verdict(seen.endpoint, found, non_inferior)
    if verdict is Verdict.NOT_SHOWN and (seen.side or seen.verdict in passes):
        return replace(seen, verdict=Verdict.NONE, obstacles=(*seen.obstacles, RESTS_ON_BLANKS), side=None)
    if seen.verdict is Verdict.NONE:
        return seen
    blanks = seen.blanks
    if blanks and verdict is not Verdict.NOT_SHOWN:
        blanks = replace(blanks, text=f"{blanks.text}; the verdict counts every blank against the claim")
    return replace(
        seen, verdict=verdict, side=found, within_margin=seen.within_margin and worst.within_margin, blanks=blanks
    )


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
    margin = margin_of(endpoint.metric, options)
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
