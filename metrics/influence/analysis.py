"""The whole influence analysis, task by task."""

from collections.abc import Iterator, Sequence
from functools import partial

from threadpoolctl import threadpool_limits

from metrics.endpoints import endpoint_of
from metrics.endpoints.influence import BETWEEN_ARMS
from metrics.influence import individuals
from metrics.influence.arms import compare_arms
from metrics.influence.catalogue import PROFILE_METRICS
from metrics.influence.details import Comparison, Details, Group, Grouping, Profile, Recommendation, TransitionDetails
from metrics.influence.estimates import Method
from metrics.influence.profiles import Task, groupings
from metrics.influence.recommendations import recommend
from metrics.influence.strata import is_split, stratify
from metrics.influence.tallies import reader_terms
from metrics.influence.trajectories import trajectory
from metrics.influence.transitions import Transition, transition, units_of
from metrics.options import Options
from metrics.results import Findings, Result
from metrics.table import DecisionTable
from metrics.ways import arms_of, mixes_designs

By = tuple[str, ...]
EMPTY = "(empty)"


def findings(table: DecisionTable, options: Options) -> Findings:
    details = Details([], [], [], [], [])
    # The products are small: threads only wait for each other, above all on a busy server.
    with threadpool_limits(1):
        for group, rows in table.tasks():
            if rows.scorable and rows.has("final"):
                _add(details, prepare_task(group, rows, options), options)
            else:
                details.unscored.append(group)
    return Findings(list(_results(details)), details)


def prepare_task(group: Group, table: DecisionTable, options: Options) -> Task:
    units = units_of(table, options.resample)
    metrics = [metric for metric in PROFILE_METRICS if table.positive is not None or not metric.needs_positive]
    scores = partial(reader_terms, agreement=options.agreement)
    method = Method(metrics, units.scheme, options.resamples, options.seed, traits=scores)
    return Task(group, table, units, method, [transition(table, step) for _, step in table.steps()])


def _add(details: Details, task: Task, options: Options) -> None:
    # Tasks and steps are always apart, whether asked for or not.
    named = [name for name in options.primary_parts if name in task.table.frame or is_split(task.table, name)]
    asked = [
        tuple(name for name in by if name not in ("task", "step")) for by in ([], options.by, options.stated_by, named)
    ]
    details.arms.extend(
        compare_arms(task, _distinct(asked), planned=endpoint_of(options.primary or "") in BETWEEN_ARMS)
    )
    if not task.table.has("initial", "advice"):
        return
    profiles = _distinct([tuple(name for name in by if name != "support") for by in asked])
    used, arm = task.transitions[-1].used, arms_of(task.table)
    supports = sorted(set(task.table.labels("support")[used]) - {""})
    # Arms are what was randomised, so they are also compared whole, whatever the strata.
    by_arm: list[By] = [("arm",)] if arm is not None and len(set(arm[used]) - {""}) > 1 else []
    by_design: list[By] = []
    if mixes_designs(task.table, used):
        by_design = [("design",), tuple(dict.fromkeys([*asked[-1], "design"]))]
        profiles = _distinct([*profiles, ("design",)])
    wanted = _distinct(asked + by_arm + by_design + [(*by, "support") for by in profiles if len(supports) > 1])
    found, steps = {}, {}
    for by in wanted:
        strata = stratify(task.table, by, task.units, task.transitions, options)
        found[frozenset(by)], steps[frozenset(by)] = groupings(task, strata)
        details.step_comparisons.extend(steps[frozenset(by)])
    details.parts.extend(_part(task, each, [g[each.step.name] for g in found.values()]) for each in task.transitions)
    for by in profiles:
        if len(supports) > 1:
            details.recommendations.extend(_between_supports(task, found[frozenset((*by, "support"))]["overall"]))
        elif (key := frozenset(by)) in found or (key := key | {"support"}) in found:
            details.recommendations.extend(_between_steps(task, found[key], steps[key], "".join(supports) or "AI"))


def _distinct(groupings: Sequence[By]) -> list[By]:
    """Without those that cross the same attributes as an earlier one."""
    first: dict[frozenset[str], By] = {}
    for by in groupings:
        first.setdefault(frozenset(by), by)
    return list(first.values())


def _part(task: Task, transition: Transition, found: list[Grouping]) -> TransitionDetails:
    everyone, *grouped = found
    head = task.group_at(transition), task.group, transition.step
    if not everyone.profiles:
        return TransitionDetails(*head, None, transition.left_out)
    readers = individuals.reader_accuracies(task, transition)
    return TransitionDetails(
        *head,
        everyone.profiles[0],
        transition.left_out,
        grouped,
        readers,
        individuals.slope(readers),
        individuals.noise_slope(task, transition),
        individuals.misleading_cases(task, transition),
        trajectory(task, transition),
    )


def _between_supports(task: Task, grouping: Grouping) -> Iterator[Recommendation]:
    profiles: dict[tuple[tuple[str, str], ...], dict[str, Profile]] = {}
    for profile in grouping.profiles:
        if profile.levels["support"] == EMPTY:
            continue
        rest = tuple(item for item in profile.levels.items() if item[0] != "support")
        profiles.setdefault(rest, {})[profile.levels["support"]] = profile
    for rest, supports in profiles.items():
        tests = _within(grouping.comparisons, "support", dict(rest))
        yield recommend(task.group, dict(rest), supports, tests, biased=grouping.split == "biased")


def _between_steps(
    task: Task, by_step: dict[str, Grouping], steps: list[Comparison], support: str
) -> Iterator[Recommendation]:
    """With an intermediate decision, advice alone stands against advice and explanation. Else there is one support."""
    alone = {tuple(each.levels.items()): each for each in by_step["advice"].profiles} if "advice" in by_step else {}
    biased = by_step["overall"].split == "biased"
    for profile in by_step["overall"].profiles:
        if advised := alone.get(tuple(profile.levels.items())):
            supports, tests = {"AI": advised, "XAI": profile}, _within(steps, "step", profile.levels)
            yield recommend(task.group, profile.levels, supports, tests, third_look=True, biased=biased)
        else:
            yield recommend(task.group, profile.levels, {support: profile}, biased=biased)


def _within(comparisons: list[Comparison], attribute: str, levels: Group) -> list[Comparison]:
    return [each for each in comparisons if each.attribute == attribute and levels.items() <= each.shared.items()]


def _results(details: Details) -> Iterator[Result]:
    for part in details.parts:
        if part.overall:
            yield from part.overall.results.values()
        else:
            yield Result("accuracy_gain", n=0, note="undefined: no decision had a recommendation", group=part.group)
        reasons = "; ".join(f"{count}: {reason}" for reason, count in part.left_out.items())
        yield Result("rows_left_out", sum(part.left_out.values()), method="count", note=reasons, group=part.group)
        for grouping in part.groupings:
            yield from (result for profile in grouping.profiles for result in profile.results.values())
            yield from (each.result for each in grouping.comparisons)
        if path := part.trajectory:
            yield from (result for stretch in (*path.stretches, *path.windows) for result in stretch.results.values())
            yield from (each.result for each in path.trend)
    yield from (each.result for each in details.step_comparisons)
    for arms in details.arms:
        yield from (result for arm in arms.arms for result in arm.results.values())
        yield from (each.result for each in (*arms.comparisons, *arms.withholding))
    for group in details.unscored:
        note = "undefined: it needs final answers, a truth and, for numbers, a tolerance or a cut"
        yield Result("accuracy_gain", note=note, group=group)
