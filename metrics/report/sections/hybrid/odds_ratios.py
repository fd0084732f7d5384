"""The four odds ratios of the aided against the unaided read: influence, accuracy, effectiveness and safety."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from metrics.caveats import NOT_TESTED
from metrics.hybrid.odds import WRONG_ADVICE, null_odds_ratio, passes_ordered_test
from metrics.options import Options
from metrics.report import drawing, style, wording
from metrics.report.blocks import Block, Bullets, Figure, Paragraph, Row, Table, printed_if_short
from metrics.report.footnotes import Footnotes
from metrics.report.lookup import Group, ResultLookup
from metrics.report.phrases import group_title
from metrics.report.sections.hybrid.conclusions import describe_odds_ratio, has_stated_margin
from metrics.report.sections.hybrid.task import ODDS_RATIO_NAMES, HybridTask
from metrics.results import Result

MOST_GROUPS_DRAWN = 13
SEPARATE_SITTINGS = "With separate sittings, learning or tiredness between the two counts as the AI's effect."


def odds_ratio_blocks(task: HybridTask) -> Iterator[Block]:
    yield Paragraph(describe_odds_ratio(task, "influence_or"), "lead", f"Did the advice sway readers{task.suffix}?")
    yield Paragraph(_explain_odds_ratios(task))
    if task.details.separate:
        yield Paragraph(SEPARATE_SITTINGS, "note")
    bullets = []
    for metric, name in ODDS_RATIO_NAMES.items():
        if metric != "influence_or":
            bullets.append(f"{name}: {describe_odds_ratio(task, metric)}")
    yield Bullets(bullets)
    if task.results.estimate("accuracy_drop_wrong_advice") is not None:
        yield Paragraph(_describe_wrong_advice(task))
    yield _overall_table(task)
    yield _forest_figure(task)
    if len(task.groups) > 1 or task.details.classes:
        yield _strata_table(task)


def _explain_odds_ratios(task: HybridTask) -> str:
    text = "Four odds ratios compare each reader's aided read with their unaided read of the same case"
    if task.details.perceived:
        text += f", using {task.advice_name}"
    return (
        f"{text}. The model behind them assumes one effect for all readers and cases, which can make its intervals "
        "too narrow. So each also has a reader-and-case interval, and a conclusion needs both."
    )


def _describe_wrong_advice(task: HybridTask) -> str:
    drop = task.results.get("accuracy_drop_wrong_advice")
    before, after = task.reads.right[:, WRONG_ADVICE.rows(task.reads)].mean(axis=1)
    text = (
        f"In the {wording.count(drop.n or 0, 'decision')} with wrong advice, "
        f"accuracy went from {wording.percent(before)} to {wording.percent(after)}: "
        f"a drop of {wording.with_interval(drop, _points_without_plus, ' points')}."
    )
    safety_counts_abstentions = drop.n != task.results.get("safety_or").n
    alone = task.results.robust(WRONG_ADVICE.metric)
    if safety_counts_abstentions and alone.estimate is not None:
        ratio = wording.with_interval(alone)
        text += f" Abstentions dilute the safety odds ratio: for wrong advice alone it is {ratio}."
    return text


def _points_without_plus(value: float | None) -> str:
    return wording.points(value).removeprefix("+")


def _overall_table(task: HybridTask) -> Table:
    results = task.results
    footnotes = Footnotes()

    def row(name: str, metric: str, test_outcome: str) -> Row:
        model = results.get(metric)
        return [
            name,
            model.n,
            footnotes.cell(model),
            wording.number(results.estimate(f"{metric}_lower_bound")),
            wording.p_value(model.p_value),
            test_outcome,
            wording.limits_or_dash(results.robust(metric)),
        ]

    rows = [row(name, metric, _test_outcome(results.get(metric))) for metric, name in ODDS_RATIO_NAMES.items()]
    # Without abstentions, this would repeat the row above.
    if results.get(WRONG_ADVICE.metric).n != results.get("safety_or").n:
        rows.append(row("Safety, wrong advice only", WRONG_ADVICE.metric, ""))
    header = [
        "",
        "Decisions",
        "Odds ratio (model's 95% interval)",
        "Lower bound",
        "p",
        "Ordered test",
        "Reader-and-case interval",
    ]
    return Table("Odds ratios, aided against unaided.", header, rows, footnotes.text(_describe_tests(task.options)))


def _test_outcome(model: Result) -> str:
    if passes_ordered_test(model):
        return "passed"
    if model.has(NOT_TESTED):
        return "not tested"
    return "failed"


def _describe_tests(options: Options) -> str:
    tests = ["against 1"]
    for metric, name in ODDS_RATIO_NAMES.items():
        tested_against = null_odds_ratio(metric, options)
        if tested_against == 1:
            continue
        stated = "stated" if has_stated_margin(metric, options) else "not stated"
        tests.append(f"for {name.lower()} against {tested_against:g} ({stated} before launch)")
    return f"The lower bound and p are one-sided, at 0.05: {wording.join_with_and(tests)}."


def _strata_table(task: HybridTask) -> Table:
    """Two rows for each group: the model's odds ratios, and their intervals over readers and cases."""
    footnotes = Footnotes()
    rows: list[Row] = []
    for name, group in _groups_by_truth(task):
        if not task.results.has("accuracy_or", group):
            continue
        model_row: Row = [name, "model"]
        robust_row: Row = ["", "readers and cases"]
        for metric in ODDS_RATIO_NAMES:
            model_row.append(footnotes.cell(task.results.get(metric, group)))
            robust_row.append(wording.limits_or_dash(task.results.robust(metric, group)))
        rows += [model_row, robust_row]
    header = ["", "Interval", *ODDS_RATIO_NAMES.values()]
    note = "Odds ratios with 95% intervals, not corrected for the number of groups."
    return printed_if_short("Odds ratios by stratum and by truth.", header, rows, footnotes.text(note))


def _groups_by_truth(task: HybridTask) -> Iterator[tuple[str, Group]]:
    """Each group with its name, and then each again within each true class."""
    groups = [group for group in task.groups if "truth" not in group]
    for group in groups:
        yield group_title(group), group
    for truth in task.details.classes:
        for group in groups:
            yield f"{group_title(group)}, truth {truth}", {**group, "truth": truth}


def _forest_figure(task: HybridTask) -> Figure:
    groups = task.groups
    if len(groups) > MOST_GROUPS_DRAWN:
        groups = groups[:1]
    names = [style.shorten(group_title(group), 24) for group in groups]
    blanks = [""] * len(groups)
    titles = list(ODDS_RATIO_NAMES.values())
    height = 0.2 + 0.3 * len(groups)
    left = 0.25 + style.label_width(names)

    with drawing.panels(titles, columns=2, height=height, left=left) as (figure, all_axes):
        for index, metric in enumerate(ODDS_RATIO_NAMES):
            axes = all_axes[index]
            _draw_odds_ratios(axes, task.results, metric, groups, null_odds_ratio(metric, task.options))
            is_left_column = index % 2 == 0
            axes.set_yticks(range(len(groups)), names if is_left_column else blanks)
            axes.tick_params(axis="y", length=0)
        drawing.legend_below(figure, ["Readers and cases", "The model alone"])
        svg = style.svg(figure)
    caption = "The four odds ratios with 95% intervals. The dashed line is the value that each is tested against."
    return Figure("odds-ratios", caption, svg)


def _draw_odds_ratios(
    axes: Axes, results: ResultLookup, metric: str, groups: list[Group], tested_against: float
) -> None:
    robust = [results.robust(metric, group) for group in groups]
    models = [results.get(metric, group) for group in groups]
    positions = np.arange(len(groups), dtype=float)
    drawing.points_with_intervals(axes, positions - 0.14, robust, series=0, horizontal=True)
    drawing.points_with_intervals(axes, positions + 0.14, models, series=1, horizontal=True)

    values = [tested_against]
    for result in (*robust, *models):
        # A limit of zero has no place on a log axis.
        values += [limit for limit in (result.low, result.high) if limit]
    start = max(min(values) / 1.2, 1e-3)
    end = min(max(values) * 1.2, 1e3)
    drawing.ratio_axis(axes, "x", start, end)
    drawing.reference_lines(axes, x=tested_against)
    axes.set(ylim=(len(groups) - 0.4, -0.6), xlabel="Odds ratio")
