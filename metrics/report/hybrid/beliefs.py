"""Accuracy, confidence, the score's shift towards the advice, and pooled ROC curves."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from metrics.endpoints import ROBUST
from metrics.hybrid.descriptions import advice_levels, confidence_levels
from metrics.report import style, wording
from metrics.report.blocks import Block, Cell, Figure, Heading, Paragraph, Table
from metrics.report.hybrid.view import READS, View
from metrics.report.models import label, plots, stated, tabled, three
from metrics.report.phrases import Footnotes
from metrics.report.wording import p_equals
from metrics.results import Result
from metrics.statistics import roc

MOST_SCORES = 23


def blocks(view: View) -> Iterator[Block]:
    yield Heading("Accuracy and confidence")
    yield accuracy(view)
    if confidence_levels(view.reads) or advice_levels(view.reads):
        yield from by_confidence(view)
        yield confidences(view)
    if view.details.positive is not None:
        yield Heading("Beliefs")
        yield from shifts(view)
    if view.details.score_source:
        yield score_distribution(view)
    if view.get("pooled_auc_initial").estimate is not None:
        yield from pooled_curves(view)


def accuracy(view: View) -> Table:
    parts = ("initial", "final", "advice", "advice_strict")
    rows: list[list[Cell]] = [
        [
            kind.capitalize(),
            label(group),
            *(wording.percent(view.get(f"pooled_{kind}_{p}", group).estimate) for p in parts),
        ]
        for kind in ("accuracy", "sensitivity", "specificity")
        for group in view.groups
        if view.get.has(f"pooled_{kind}_initial", group)
    ]
    header = ["", "Group", *READS, "AI, where it answered", "AI, abstentions wrong"]
    return tabled(f"Accuracy of the readers and of {view.advice}.", header, rows, "Shares of all decisions together.")


def by_confidence(view: View) -> Iterator[Table]:
    def cell(result: Result) -> str:
        return f"{wording.percent(result.estimate)} ({result.n:,})" if result.n else wording.UNDEFINED

    own, advised = [f"{level:g}" for level in confidence_levels(view.reads)], advice_levels(view.reads)
    if own:
        rows: list[list[Cell]] = [
            [label(group), name, *(cell(view.get(f"pooled_accuracy_{read}", group, confidence=level)) for level in own)]
            for group in view.groups
            for name, read in zip(READS, ("initial", "final"), strict=True)
        ]
        note = "The number of decisions is in brackets. Confidence rises to the right."
        yield tabled("Accuracy by the reader's confidence.", ["Group", "Read", *own], rows, note)
    if advised:
        rows = [
            [label(group), *(cell(view.get("pooled_accuracy_advice", group, advice_confidence=a)) for a in advised)]
            for group in view.groups
        ]
        caption = f"Accuracy of {view.advice}, by {view.advice_confidence.replace('Perceived', 'perceived')}."
        yield tabled(caption, ["Group", *advised], rows, "The number of decisions is in brackets.")


def bars(axes: Axes, series: list[NDArray[Any]], levels: list[Any], colours: tuple[str, ...]) -> None:
    """For each series, the share of its values at each level."""
    for values, offset, colour in zip(series, plots.offsets(len(series)), colours, strict=False):
        counts = np.array([(values == level).sum() for level in levels])
        axes.bar(np.arange(len(levels)) + offset, 100 * counts / max(counts.sum(), 1), 0.75 / len(series), color=colour)
    plots.categories(axes, [level if isinstance(level, str) else f"{level:.3g}" for level in levels])


def confidences(view: View) -> Figure:
    own, advised, strata = confidence_levels(view.reads), advice_levels(view.reads), view.drawn.values()
    shown: dict[str, tuple[list[Any], list[NDArray[Any]]]] = {}
    if own:
        shown |= {name: (own, [reads.confidence[row] for reads in strata]) for row, name in enumerate(READS)}
    if advised:
        shown[view.advice_confidence] = advised, [reads.advice_confidence for reads in strata]
    with plots.panels(list(shown), height=1.5) as (figure, panels):
        for axes, (levels, series) in zip(panels, shown.values(), strict=True):
            bars(axes, series, levels, style.PALETTE)
            axes.set_xlabel("Confidence")
        plots.one_scale(panels, "% of decisions")
        plots.legend(figure, list(view.drawn))
        return Figure("confidence", "How often each level of confidence was given.", style.svg(figure))


def shifts(view: View) -> Iterator[Block]:
    def shift(value: float | None) -> str:
        return wording.number(value, sign=True)

    moved = {side: view.get(f"score_shift_{side}{ROBUST}") for side in view.sides}
    said = [
        f"{stated(r, shift)} where it said {view.sides[side]}" for side, r in moved.items() if r.estimate is not None
    ]
    if said:
        yield Paragraph(
            f"The score shows belief in {view.sides['positive']}, and comes from {view.details.score_source}. "
            f"With the AI it moved by {wording.listed(said)}."
        )
    notes = Footnotes()
    kinds: list[tuple[str, str, wording.Format]] = [("Agreement, odds ratio", "agreement_or", wording.number)]
    kinds += [("Shift in score", "score_shift", shift)] if view.details.score_source else []
    rows: list[list[Cell]] = []
    for group in view.groups:
        for name, metric, show in kinds:
            rows.append([label(group), name])
            for side in view.sides:
                model, robust = (view.get(f"{metric}_{side}{part}", group) for part in ("", ROBUST))
                rows[-1] += [notes.cell(model, show), wording.limits(robust, show) or wording.UNDEFINED]
    header = [text for side in view.sides.values() for text in (f"AI said {side}", "Reader-and-case interval")]
    note = notes.text("The model's 95% intervals are in brackets.")
    yield tabled("Change in agreement and in the score, by what the AI said.", ["Group", "", *header], rows, note)


def score_distribution(view: View) -> Figure:
    reads = view.reads.take(view.reads.scored)
    score, levels = reads.score, np.unique(reads.score)
    if len(levels) > MOST_SCORES:
        edges = np.histogram_bin_edges(score, 10)
        levels = (edges[:-1] + edges[1:]) / 2
        score = levels[np.digitize(score, edges[1:-1])]
    elif not (levels % 1).any() and np.ptp(levels) < MOST_SCORES:
        levels = np.arange(levels[0], levels[-1] + 1)
    said = {
        f"AI: {view.sides['positive']}": reads.recommended & reads.advice_positive,
        f"AI: {view.sides['negative']}": reads.recommended & ~reads.advice_positive,
    } | ({"No recommendation": ~reads.recommended} if not reads.recommended.all() else {})
    with plots.panels(list(said), height=1.5) as (figure, panels):
        for axes, rows in zip(panels, said.values(), strict=True):
            bars(axes, list(score[:, rows]), list(levels), plots.READ_COLOURS)
            axes.set_xticks(axes.get_xticks()[:: 1 if np.abs(levels).max() < 10 else 2])
            axes.set_xlabel("Score")
        plots.one_scale(panels, "% of decisions")
        plots.legend(figure, READS, plots.READ_COLOURS)
        caption = f"The score before and after, by {view.advice}. Higher is surer of {view.sides['positive']}."
        return Figure("scores", caption, style.svg(figure))


def pooled_curves(view: View) -> Iterator[Block]:
    before, after, test = (view.get(name) for name in ("pooled_auc_initial", "pooled_auc_final", "auc_sign_test"))
    text = "With all scores pooled, the area under the ROC curve went from "
    text += f"{three(before.estimate)} to {three(after.estimate)}."
    if test.p_value is not None:
        text += (
            f" It rose for {test.estimate:,.0f} of the {wording.count(test.n or 0, 'reader')} for whom it changed "
            f"(one-sided sign test on these cases, {p_equals(test.p_value)})."
        )
    yield Paragraph(text)
    shown = {label({}): (view.groups[0], view.reads)}
    shown |= dict(zip(view.drawn, zip(view.drawn_groups, view.drawn.values(), strict=True), strict=True))
    with plots.panels(list(shown), height=1.6, width=min(len(shown), 3) * 2.18 + 0.15) as (figure, panels):
        for axes, (group, reads) in zip(panels, shown.values(), strict=True):
            plots.roc_axes(axes)
            reads = reads.take(reads.scored)
            for row, read in enumerate(("initial", "final")):
                if (area := view.get(f"pooled_auc_{read}", group).estimate) is not None:
                    curve = roc.curve(reads.score[row], reads.positive)
                    axes.plot(*curve, color=plots.READ_COLOURS[row], label=f"{READS[row]} {area:.3f}")
                    axes.legend(loc="lower right", fontsize=6.5, handlelength=1, borderaxespad=0.1)
        drawn = Figure("pooled-roc", "ROC curves of the pooled scores, with their areas.", style.svg(figure))
    yield drawn
