"""Reader by reader: odds ratios, rates and ROC curves.

`readers` is the analysis's table with a row for each reader, indexed by name. Two columns are added here: the reader's
`stratum`, and the `code` that stands for them in `Reads`.
"""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from metrics.hybrid.odds import ALPHA
from metrics.hybrid.reads import Reads
from metrics.report import drawing, style, wording
from metrics.report.blocks import MOST_PRINTED_ROWS, Block, Figure, Heading, Paragraph, Row, Table, printed_if_short
from metrics.report.sections.hybrid.task import ODDS_RATIO_NAMES, READ_NAMES, HybridTask
from metrics.statistics import Floats, Mask, roc
from metrics.table.cells import natural_sort_key

MOST_READERS_NAMED = 30
MOST_CURVES = 42
CURVES_IN_A_ROW = 7
RATE_NAMES = {
    "influence_or": "Agreement",
    "accuracy_or": "Accuracy",
    "effectiveness_or": "Advice right",
    "safety_or": "Advice not right",
}
# The title of each panel, with the odds ratios on its x and y axes.
SCATTER_PANELS = {
    "Taking right advice, resisting wrong": ("safety_or", "effectiveness_or"),
    "Influence and accuracy": ("influence_or", "accuracy_or"),
}


def reader_blocks(task: HybridTask) -> Iterator[Block]:
    readers = task.details.readers
    readers = readers.assign(stratum=_strata_of_readers(task), code=range(len(readers)))
    readers = readers.loc[sorted(readers.index, key=natural_sort_key)]
    yield Heading("Reader by reader")
    yield Paragraph(_count_better_and_worse(readers))
    yield _odds_ratios_table(readers)
    yield _accuracy_table(task, readers)
    yield _odds_ratios_figure(task, readers)
    yield _rates_figure(readers)
    if _has_areas(readers):
        yield _curves_figure(task, readers)


def _strata_of_readers(task: HybridTask) -> list[str]:
    """Each reader's stratum. All are empty where there are no strata, or a reader is in several."""
    codes_by_stratum = {name: np.unique(stratum.reads.reader) for name, stratum in task.drawn_strata.items()}
    memberships = sum(len(codes) for codes in codes_by_stratum.values())
    strata = np.full(len(task.details.readers), "", dtype=object)
    if len(codes_by_stratum) > 1 and memberships == len(strata):
        for name, codes in codes_by_stratum.items():
            strata[codes] = name
    return list(strata)


def _has_areas(readers: pd.DataFrame) -> bool:
    return bool(readers["auc_initial"].notna().any())


def _count_better_and_worse(readers: pd.DataFrame) -> str:
    change = readers["accuracy_or_gained"] - readers["accuracy_or_lost"]
    better = (change > 0).sum()
    worse = (change < 0).sum()
    text = f"Of {wording.count(len(readers), 'reader')}, {better:,} were more accurate with the AI and {worse:,} less."
    if len(readers) > MOST_PRINTED_ROWS:
        text += " The workbook has each reader's figures."
    return text


def _first_columns(readers: pd.DataFrame) -> tuple[list[str], list[Row]]:
    """The header and the rows that a table of readers starts from: their names, and their strata if they have any."""
    if (readers["stratum"] != "").any():
        return ["Reader", "Stratum"], [[str(name), stratum] for name, stratum in readers["stratum"].items()]
    return ["Reader"], [[str(name)] for name in readers.index]


def _odds_ratios_table(readers: pd.DataFrame) -> Table:
    header, rows = _first_columns(readers)
    header += ODDS_RATIO_NAMES.values()
    for row, reader in zip(rows, readers.to_dict("records"), strict=True):
        for metric in ODDS_RATIO_NAMES:
            cell = wording.number(reader[metric])
            if reader[f"{metric}_p"] < ALPHA:
                cell += " ˢ"
            row.append(cell)
    note = (
        "Changes one way over changes the other way. ˢ Significant at 0.05 by the exact McNemar test, with "
        "Hommel's correction over readers. A dash: no outcome changed."
    )
    return printed_if_short("Each reader's odds ratios.", header, rows, note)


def _accuracy_table(task: HybridTask, readers: pd.DataFrame) -> Table:
    header, rows = _first_columns(readers)
    header += [*READ_NAMES, "AI, where it answered", "AI, abstentions wrong"]
    shares = ["accuracy_or_initial", "accuracy_or_final", "advice_accuracy", "advice_accuracy_strict"]
    areas = []
    if _has_areas(readers):
        header += ["AUC unaided", "AUC aided"]
        areas = ["auc_initial", "auc_final"]
    for row, reader in zip(rows, readers.to_dict("records"), strict=True):
        row += [wording.percent(reader[column]) for column in shares]
        row += [wording.three_decimals(reader[column]) for column in areas]
    return printed_if_short(f"Each reader's accuracy, and that of {task.advice_name}.", header, rows)


def pooled_odds_ratio(readers: pd.DataFrame, metric: str) -> float | None:
    """The ratio of all readers' changes. The model's odds ratio is another quantity, often below every reader's."""
    gained = float(readers[f"{metric}_gained"].sum())
    lost = float(readers[f"{metric}_lost"].sum())
    if not gained or not lost:
        return None
    return gained / lost


def _odds_ratios_figure(task: HybridTask, readers: pd.DataFrame) -> Figure:
    strata = [name for name in ("", *task.drawn_strata) if (readers["stratum"] == name).any()]
    with drawing.panels(list(SCATTER_PANELS), height=2.5) as (figure, all_axes), np.errstate(divide="ignore"):
        for axes, (x_metric, y_metric) in zip(all_axes, SCATTER_PANELS.values(), strict=True):
            _draw_scatter(axes, readers, strata, x_metric, y_metric)
        drawing.legend_below(figure, strata)
        svg = style.svg(figure)
    caption = (
        "Each reader's odds ratios. On the left, higher means more gained from right advice, and further right "
        "more lost to wrong advice. Dashed lines mark the ratio of all readers' changes together. A hollow point "
        "is at zero or infinity. Readers may share a point, and one with no change on an axis has none."
    )
    return Figure("reader-odds-ratios", caption, svg)


def _draw_scatter(axes: Axes, readers: pd.DataFrame, strata: list[str], x_metric: str, y_metric: str) -> None:
    x = readers[x_metric].to_numpy()
    y = readers[y_metric].to_numpy()
    pooled_x = pooled_odds_ratio(readers, x_metric)
    pooled_y = pooled_odds_ratio(readers, y_metric)
    x_name = ODDS_RATIO_NAMES[x_metric]
    if x_metric == "safety_or":
        # Inverted, so that further right means more swayed by the advice.
        x_name = "1 / safety"
        x = x**-1.0
        if pooled_x is not None:
            pooled_x = pooled_x**-1.0

    x, x_moved = _fit_on_ratio_axis(axes, "x", x, pooled_x)
    y, y_moved = _fit_on_ratio_axis(axes, "y", y, pooled_y)
    hollow = x_moved | y_moved
    drawing.reference_lines(axes, x=pooled_x, y=pooled_y)
    for stratum, colour, marker in zip(strata, style.PALETTE, style.MARKERS, strict=False):
        members = (readers["stratum"] == stratum).to_numpy()
        for chosen, face in ((members & hollow, "white"), (members & ~hollow, colour)):
            distinct_x, distinct_y = np.unique([x[chosen], y[chosen]], axis=1)
            axes.plot(distinct_x, distinct_y, marker, color=colour, mfc=face)
    if len(readers) <= MOST_READERS_NAMED:
        _name_points(axes, list(readers.index), x, y)
    axes.set(xlabel=f"{x_name} odds ratio", ylabel=f"{ODDS_RATIO_NAMES[y_metric]} odds ratio")


def _fit_on_ratio_axis(
    axes: Axes, which: Literal["x", "y"], ratios: Floats, pooled: float | None
) -> tuple[Floats, Mask]:
    """Set up a log axis. Return the ratios with zero and infinity moved to its ends, and which were moved."""
    drawable = ratios[(ratios > 0) & np.isfinite(ratios)]
    drawable = np.append(drawable, pooled or 1)
    start = drawable.min() / 1.5
    end = drawable.max() * 1.5
    drawing.ratio_axis(axes, which, start / 1.15, end * 1.15)
    moved = (ratios < start) | (ratios > end)
    return ratios.clip(start, end), moved


def _name_points(axes: Axes, names: list[str], x: Floats, y: Floats) -> None:
    for name, point in zip(names, zip(x, y, strict=True), strict=True):
        if not np.isnan(point).any():
            axes.annotate(style.shorten(name, 8), point, (3, 2), textcoords="offset points", size=5.5)


def _rates_figure(readers: pd.DataFrame) -> Figure:
    with drawing.panels(list(RATE_NAMES.values()), columns=4, height=1.7) as (figure, all_axes):
        for axes, metric in zip(all_axes, RATE_NAMES, strict=True):
            before = 100 * readers[f"{metric}_initial"].to_numpy()
            after = 100 * readers[f"{metric}_final"].to_numpy()
            drawing.before_after_lines(axes, before, after, READ_NAMES)
        all_axes[0].set_ylabel("% of decisions")
        svg = style.svg(figure)
    caption = "Agreement with the advice, then accuracy: overall, and where the advice was and was not right."
    return Figure("reader-rates", f"{caption} {drawing.BEFORE_AFTER_CAPTION}", svg)


def _curves_figure(task: HybridTask, readers: pd.DataFrame) -> Figure:
    """A unit square for each reader. They share one set of axes, which draws many times faster than a set each."""
    scored = task.reads.take(task.reads.scored)
    readers = readers.dropna(subset=["auc_initial"])
    shown = readers.head(MOST_CURVES)
    rows = math.ceil(len(shown) / CURVES_IN_A_ROW)
    height = rows * (style.WIDTH / CURVES_IN_A_ROW) * 1.1
    x_step = 1.2
    y_step = -1.32

    with style.canvas(height, layout=False) as figure:
        axes = style.axes_at(figure, 0, 0, style.WIDTH, height)
        axes.set(xlim=(-0.1, x_step * CURVES_IN_A_ROW - 0.1), ylim=(y_step * (rows - 1) - 0.08, 1.24))
        axes.axis("off")
        for index, (name, reader) in enumerate(shown.to_dict("index").items()):
            row, column = divmod(index, CURVES_IN_A_ROW)
            x = x_step * column
            y = y_step * row
            _draw_curves(axes, x, y, scored.take(scored.reader == reader["code"]))
            axes.text(x, y + 1.04, style.shorten(str(name), 14), size=6.5)
            areas = f"{reader['auc_initial']:.2f} → {reader['auc_final']:.2f}"
            axes.text(x + 0.97, y + 0.05, areas, size=5.5, ha="right")
        drawing.legend_below(figure, READ_NAMES, drawing.READ_COLOURS, lines=True)
        svg = style.svg(figure)
    caption = "Each reader's ROC curves (sensitivity against 1 − specificity, both from 0 to 1) and their areas."
    if len(shown) < len(readers):
        caption += f" The first {len(shown)} of {len(readers):,} readers are shown."
    return Figure("reader-roc", caption, svg)


def _draw_curves(axes: Axes, left: float, bottom: float, reads: Reads) -> None:
    """One reader's two curves, in a frame with its diagonal."""
    frame_x = np.array([0, 1, 1, 0, 0, 1])
    frame_y = np.array([0, 0, 1, 1, 0, 1])
    axes.plot(left + frame_x, bottom + frame_y, color=style.LIGHT, lw=0.6)
    for scores, colour in zip(reads.score, drawing.READ_COLOURS, strict=True):
        false_positive_rate, sensitivity = roc.curve(scores, reads.positive)
        axes.plot(left + false_positive_rate, bottom + sensitivity, color=colour, lw=1)
