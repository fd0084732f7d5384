"""The score, which is a reader's belief in the positive class: its shift towards the advice, and its ROC curves."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from metrics.report import drawing, style, wording
from metrics.report.blocks import Block, Figure, Heading, Paragraph, Row, Table, printed_if_short
from metrics.report.footnotes import Footnotes
from metrics.report.lookup import ResultLookup
from metrics.report.phrases import group_title
from metrics.report.sections.hybrid.task import READ_NAMES, READS, HybridTask, Stratum
from metrics.statistics import Floats, roc

MOST_SCORE_LEVELS = 23
SCORE_BINS = 10  # where there are more levels than that


def score_blocks(task: HybridTask) -> Iterator[Block]:
    if task.details.positive is not None:
        yield Heading("Beliefs")
        yield from _shift_paragraph(task)
        yield _shift_table(task)
    if task.details.score_source:
        yield _scores_figure(task)
    if task.results.estimate("pooled_auc_initial") is not None:
        yield Paragraph(_describe_pooled_areas(task.results))
        yield _pooled_curves_figure(task)


def _shift_paragraph(task: HybridTask) -> Iterator[Paragraph]:
    shifts = []
    for advised_class, class_name in task.class_names.items():
        shift = task.results.robust(f"score_shift_{advised_class}")
        if shift.estimate is not None:
            shifts.append(f"{wording.with_interval(shift, wording.signed_two_decimals)} where it said {class_name}")
    if shifts:
        yield Paragraph(
            f"The score shows belief in {task.class_names['positive']}, and comes from {task.details.score_source}. "
            f"With the AI it moved by {wording.join_with_and(shifts)}."
        )


def _shift_table(task: HybridTask) -> Table:
    measures: list[tuple[str, str, wording.Format]] = [("Agreement, odds ratio", "agreement_or", wording.number)]
    if task.details.score_source:
        measures.append(("Shift in score", "score_shift", wording.signed_two_decimals))

    footnotes = Footnotes()
    rows = []
    for group in task.groups:
        for name, measure, show in measures:
            row: Row = [group_title(group), name]
            for advised_class in task.class_names:
                metric = f"{measure}_{advised_class}"
                row.append(footnotes.cell(task.results.get(metric, group), show))
                row.append(wording.limits_or_dash(task.results.robust(metric, group), show))
            rows.append(row)

    header = ["Group", ""]
    for class_name in task.class_names.values():
        header += [f"AI said {class_name}", "Reader-and-case interval"]
    note = footnotes.text("The model's 95% intervals are in brackets.")
    return printed_if_short("Change in agreement and in the score, by what the AI said.", header, rows, note)


def _scores_figure(task: HybridTask) -> Figure:
    """The scores before and after, in a panel for each thing that the AI said."""
    reads = task.reads.take(task.reads.scored)
    scores, levels = _scores_as_levels(reads.score)
    tick_step = 1 if np.abs(levels).max() < 10 else 2  # Two-digit labels need more room.
    positive = task.class_names["positive"]
    negative = task.class_names["negative"]
    rows_by_title = {
        f"AI: {positive}": reads.recommended & reads.advice_positive,
        f"AI: {negative}": reads.recommended & ~reads.advice_positive,
    }
    if not reads.recommended.all():
        rows_by_title["No recommendation"] = ~reads.recommended

    with drawing.panels(list(rows_by_title), height=1.5) as (figure, all_axes):
        for axes, rows in zip(all_axes, rows_by_title.values(), strict=True):
            drawing.percentage_bars(axes, list(scores[:, rows]), list(levels), drawing.READ_COLOURS)
            axes.set_xticks(axes.get_xticks()[::tick_step])
            axes.set_xlabel("Score")
        drawing.share_y_scale(all_axes, "% of decisions")
        drawing.legend_below(figure, READ_NAMES, drawing.READ_COLOURS)
        svg = style.svg(figure)
    return Figure("scores", f"The score before and after, by {task.advice_name}. Higher is surer of {positive}.", svg)


def _scores_as_levels(scores: Floats) -> tuple[Floats, Floats]:
    """The scores, and the levels that get a bar. Where there are too many, each score becomes the middle of its bin."""
    levels = np.unique(scores)
    if len(levels) > MOST_SCORE_LEVELS:
        edges = np.histogram_bin_edges(scores, SCORE_BINS)
        middles = (edges[:-1] + edges[1:]) / 2
        return middles[np.digitize(scores, edges[1:-1])], middles
    all_whole = not (levels % 1).any()
    if all_whole and np.ptp(levels) < MOST_SCORE_LEVELS:
        # A score that nobody gave keeps its place on the axis.
        return scores, np.arange(levels[0], levels[-1] + 1)
    return scores, levels


def _describe_pooled_areas(results: ResultLookup) -> str:
    before = wording.three_decimals(results.estimate("pooled_auc_initial"))
    after = wording.three_decimals(results.estimate("pooled_auc_final"))
    text = f"With all scores pooled, the area under the ROC curve went from {before} to {after}."
    test = results.get("auc_sign_test")
    if test.p_value is not None:
        text += (
            f" It rose for {test.estimate:,.0f} of the {wording.count(test.n or 0, 'reader')} for whom it changed "
            f"(one-sided sign test on these cases, {wording.p_equals(test.p_value)})."
        )
    return text


def _pooled_curves_figure(task: HybridTask) -> Figure:
    strata = {"All readers": Stratum(task.groups[0], task.reads)} | task.drawn_strata
    width = min(len(strata), 3) * 2.18 + 0.15
    with drawing.panels(list(strata), height=1.6, width=width) as (figure, all_axes):
        for axes, stratum in zip(all_axes, strata.values(), strict=True):
            _draw_pooled_curves(axes, task.results, stratum)
        svg = style.svg(figure)
    return Figure("pooled-roc", "ROC curves of the pooled scores, with their areas.", svg)


def _draw_pooled_curves(axes: Axes, results: ResultLookup, stratum: Stratum) -> None:
    drawing.set_up_roc_axes(axes)
    reads = stratum.reads.take(stratum.reads.scored)
    for index, read in enumerate(READS):
        area = results.estimate(f"pooled_auc_{read}", stratum.group)
        if area is None:
            continue
        curve = roc.curve(reads.score[index], reads.positive)
        axes.plot(*curve, color=drawing.READ_COLOURS[index], label=f"{READ_NAMES[index]} {area:.3f}")
        axes.legend(loc="lower right", fontsize=6.5, handlelength=1, borderaxespad=0.1)
