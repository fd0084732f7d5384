"""Forest plots: a row for each group, and a panel for each metric. Sizes are in inches."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from metrics.caveats import THESE_READERS
from metrics.influence.catalogue import METRICS
from metrics.influence.caveats import IMPUTED
from metrics.report import drawing, style, wording
from metrics.report.blocks import Figure
from metrics.results import Result

Results = Mapping[str, Result]
"""One row's results, by metric."""
Series = Mapping[str, Sequence[Results | None]]
"""The rows of each series, such as a step, by its name in the legend. A single series needs no name."""

MOST_FOREST_ROWS = 24
MAIN_METRICS = (
    "accuracy_gain",
    "decision_impact",
    "dominance_strength",
    "automation_bias",
    "self_anchoring_bias",
    "appropriate_influence",
)
AXIS_LABELS = {"difference": "points", "proportion": "%", "ratio": "ratio, log scale", "seconds": "seconds"}
LOWEST_RATIO = 0.01
HIGHEST_RATIO = 100


class Point(NamedTuple):
    result: Result
    y: float
    series: int


def forest_figure(
    name: str, caption: str, titles: Sequence[str], series: Series, metrics: Sequence[str] = MAIN_METRICS
) -> Figure:
    """`titles` name the rows. The caption gets sentences added that explain the marks."""
    starred = [_has_few_readers(series, row) for row in range(len(titles))]
    labels = [_row_label(title, starred=star) for title, star in zip(titles, starred, strict=True)]
    label_lines = "\n".join(labels).split("\n")

    columns = min(len(metrics), 3)
    if len(metrics) == 4:
        columns = 2
    rows = math.ceil(len(metrics) / columns)
    lines_in_a_row = len(series)
    if len(label_lines) > len(labels):  # A label wraps.
        lines_in_a_row = max(lines_in_a_row, 2)
    panel_height = 0.12 + len(labels) * (0.1 + 0.1 * lines_in_a_row)
    row_height = panel_height + 0.68
    height = rows * row_height
    has_legend = len(series) > 1
    if has_legend:
        height += 0.25
    left = 0.15 + style.label_width(label_lines)
    column_width = (style.WIDTH - left + 0.1) / columns

    with style.canvas(height, layout=False) as figure:
        for index, metric in enumerate(metrics):
            row, column = divmod(index, columns)
            bottom = height - (row + 1) * row_height + 0.43
            axes = style.axes_at(figure, left + column * column_width, bottom, column_width - 0.24, panel_height)
            _draw_panel(axes, metric, _points_of(series, metric))
            axes.set_ylim(len(labels) - 0.4, -0.6)
            if column == 0:
                axes.set_yticks(range(len(labels)), labels)
            else:
                axes.set_yticks([], [])
        if has_legend:
            handles = [Line2D([], [], color=style.PALETTE[i], marker=style.MARKERS[i]) for i in range(len(series))]
            figure.legend(handles, list(series), loc="lower center", ncols=len(series), borderaxespad=0.1)
        svg = style.svg(figure)
    return Figure(name, f"{caption} {_explain_marks(series, metrics, has_stars=any(starred))}", svg)


def _has_few_readers(series: Series, row: int) -> bool:
    for rows in series.values():
        results = rows[row] or {}
        if any(result.has(THESE_READERS) for result in results.values()):
            return True
    return False


def _row_label(title: str, *, starred: bool) -> str:
    label = textwrap.fill(style.shorten(title, 54), 28, max_lines=2, placeholder="…")
    if starred:
        label += "*"
    return label


def _explain_marks(series: Series, metrics: Sequence[str], *, has_stars: bool) -> str:
    if any(METRICS[metric].neutral is not None for metric in metrics):
        sentences = ["Lines are 95% intervals, and a dashed line marks the neutral value."]
    else:
        sentences = ["Lines are 95% intervals."]
    if "automation_bias" in metrics:
        sentences.append("A bias below 1 is not an absence of bias.")
    points = [point for metric in metrics for point in _points_of(series, metric)]
    if any(point.result.has(IMPUTED) for point in points):
        sentences.append("Hollow points are imputed, and not comparable with measured ones.")
    if has_stars:
        sentences.append(f"*{wording.as_sentence(THESE_READERS.text)}")
    return " ".join(sentences)


def _points_of(series: Series, metric: str) -> list[Point]:
    """One metric's results. Within a row, the series stand one below the other."""
    points = []
    for number, rows in enumerate(series.values()):
        offset = (number - (len(series) - 1) / 2) * 0.25
        for row, results in enumerate(rows):
            if results and metric in results:
                points.append(Point(results[metric], row + offset, number))
    return points


def _draw_panel(axes: Axes, metric: str, points: list[Point]) -> None:
    kind = METRICS[metric].kind
    neutral = METRICS[metric].neutral
    scale = 100 if kind in ("proportion", "difference") else 1
    values = []
    for point in points:
        for value in (point.result.estimate, point.result.low, point.result.high, neutral):
            if value is not None:
                values.append(scale * value)
    if kind == "ratio":
        start, end = _set_up_log_axis(axes, values or [1])
    else:
        start, end = _set_up_linear_axis(axes, values or [1])

    if neutral is not None:
        axes.axvline(neutral, color=style.GREY, lw=0.7, ls=style.DASHED)
    for point in points:
        _draw_point(axes, point, scale, start, end)
    axes.set_xlim(start, end)
    axes.set_title(METRICS[metric].name, size=7.5, y=1, pad=4)
    axes.set_xlabel(AXIS_LABELS.get(kind, ""), size=7, color=style.GREY, labelpad=2)
    axes.tick_params(labelsize=7)
    axes.tick_params(axis="y", length=0, labelsize=7.5)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def _draw_point(axes: Axes, point: Point, scale: int, start: float, end: float) -> None:
    """An estimate with its interval. An interval that passes the `start` or `end` of the axis gets an arrow there."""
    result = point.result
    y = point.y
    colour = style.PALETTE[point.series]
    if result.estimate is None:
        across_panel = axes.get_yaxis_transform()
        axes.text(0.97, y, "undefined", transform=across_panel, ha="right", va="center", size=6, color=style.GREY)
        return

    if result.low is not None or result.high is not None:
        low = start
        if result.low is not None:
            low = max(start, scale * result.low)
        high = end
        if result.high is not None:
            high = min(end, scale * result.high)
        axes.plot([low, high], [y, y], color=colour, lw=1.1, solid_capstyle="butt")
        for edge, arrow in ((start, "<"), (end, ">")):
            if edge in (low, high):
                axes.plot(edge, y, arrow, color=colour, ms=3, clip_on=False)

    x = np.clip(scale * result.estimate, start, end)
    face = "white" if result.has(IMPUTED) else colour
    axes.plot(x, y, style.MARKERS[point.series], color=colour, mfc=face)


def _set_up_linear_axis(axes: Axes, values: Sequence[float]) -> tuple[float, float]:
    """Set the ticks, and return the ends of an axis that shows these values."""
    margin = 0.08 * (max(values) - min(values))
    if margin == 0:
        margin = 1
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    return min(values) - margin, max(values) + margin


def _set_up_log_axis(axes: Axes, values: Sequence[float]) -> tuple[float, float]:
    """Set the scale and the ticks, and return the ends of an axis that shows these ratios unless they are extreme."""
    start = max(min(values) / 1.25, LOWEST_RATIO)
    end = min(max(values) * 1.25, HIGHEST_RATIO)
    axes.set_xscale("log")
    drawing.set_plain_ticks(axes.xaxis, _log_ticks(end / start))
    return start, end


def _log_ticks(span: float) -> list[float]:
    """For an axis whose end is `span` times its start."""
    if span <= 2.5:
        return [0.8, 1, 1.25, 1.5]
    if span <= 10:
        return [0.25, 0.5, 1, 2, 4]
    if span <= 80:
        return [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30]
    return [0.01, 0.1, 1, 10, 100]
