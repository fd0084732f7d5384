"""Forest plots: a row for each group, a panel for each metric."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator

from metrics.caveats import THESE_READERS
from metrics.influence.catalogue import METRICS
from metrics.influence.caveats import IMPUTED
from metrics.report import style, wording
from metrics.report.blocks import Figure
from metrics.results import Result

Results = Mapping[str, Result]
# For each series, such as a step, the results of each row.
Series = Mapping[str, Sequence[Results | None]]

MAIN = (
    "accuracy_gain",
    "decision_impact",
    "dominance_strength",
    "automation_bias",
    "self_anchoring_bias",
    "appropriate_influence",
)
UNITS = {"difference": "points", "proportion": "%", "ratio": "ratio, log scale", "seconds": "seconds"}
RATIOS = (0.01, 100)  # the widest that a log axis gets


def forest(name: str, caption: str, labels: Sequence[str], series: Series, metrics: Sequence[str] = MAIN) -> Figure:
    labels = [textwrap.fill(style.short(label, 54), 28, max_lines=2, placeholder="…") for label in labels]
    few = [any(map(of_few_readers, row)) for row in zip(*series.values(), strict=True)]
    labels = [label + "*" * starred for label, starred in zip(labels, few, strict=True)]
    lines = "\n".join(labels).split("\n")
    columns = 2 if len(metrics) == 4 else min(len(metrics), 3)
    rows = -(-len(metrics) // columns)
    panel = 0.12 + len(labels) * (0.1 + 0.1 * max(len(series), 2 * (len(lines) > len(labels))))
    legend = 0.25 * (len(series) > 1)
    height = rows * (panel + 0.68) + legend
    left = 0.15 + style.inches(lines)
    step = (style.WIDTH - left + 0.1) / columns
    with style.canvas(height, layout=False) as figure:
        for place, metric in enumerate(metrics):
            row, column = divmod(place, columns)
            box = left + column * step, height - (row + 1) * (panel + 0.68) + 0.43, step - 0.24, panel
            axes = style.axes_at(figure, *box)
            draw(axes, metric, series)
            axes.set_ylim(len(labels) - 0.4, -0.6)
            axes.set_yticks([] if column else range(len(labels)), [] if column else labels)
        if legend:
            keys = [Line2D([], [], color=style.PALETTE[i], marker=style.MARKERS[i]) for i in range(len(series))]
            figure.legend(keys, list(series), loc="lower center", ncols=len(series), borderaxespad=0.1)
        shown = [each[m] for found in series.values() for each in found if each for m in metrics if m in each]
        caption += " Lines are 95% intervals" + (
            ", and a dashed line marks the neutral value."
            if any(METRICS[m].neutral is not None for m in metrics)
            else "."
        )
        caption += " A bias below 1 is not an absence of bias." * ("automation_bias" in metrics)
        caption += " Hollow points are imputed, and not comparable with measured ones." * any(map(imputed, shown))
        caption += f" *{wording.sentence(THESE_READERS.text)}" * any(few)
        return Figure(name, caption, style.svg(figure))


def of_few_readers(results: Results | None) -> bool:
    return any(result.has(THESE_READERS) for result in (results or {}).values())


def imputed(result: Result) -> bool:
    return result.has(IMPUTED)


def draw(axes: Axes, metric: str, series: Series) -> None:
    kind, neutral = METRICS[metric].kind, METRICS[metric].neutral
    scale = 100 if kind in ("proportion", "difference") else 1
    points = [
        (i, y + (i - (len(series) - 1) / 2) * 0.25, results[metric])
        for i, found in enumerate(series.values())
        for y, results in enumerate(found)
        if results and metric in results
    ]
    values = [scale * value for *_, r in points for value in (r.estimate, r.low, r.high, neutral) if value is not None]
    start, end = span(axes, values or [1], kind == "ratio")
    if neutral is not None:
        axes.axvline(neutral, color=style.GREY, lw=0.7, ls=(0, (3, 2)))
    for i, y, result in points:
        colour = style.PALETTE[i]
        if result.estimate is None:
            axes.text(
                0.97,
                y,
                "undefined",
                transform=axes.get_yaxis_transform(),
                ha="right",
                va="center",
                size=6,
                color=style.GREY,
            )
            continue
        if result.low is not None or result.high is not None:
            low = start if result.low is None else max(start, scale * result.low)
            high = end if result.high is None else min(end, scale * result.high)
            axes.plot([low, high], [y, y], color=colour, lw=1.1, solid_capstyle="butt")
            for edge, arrow in ((start, "<"), (end, ">")):
                if edge in (low, high):
                    axes.plot(edge, y, arrow, color=colour, ms=3, clip_on=False)
        face = "white" if imputed(result) else colour
        axes.plot(np.clip(scale * result.estimate, start, end), y, style.MARKERS[i], color=colour, mfc=face)
    axes.set_xlim(start, end)
    axes.set_title(METRICS[metric].name, size=7.5, y=1, pad=4)
    axes.set_xlabel(UNITS.get(kind, ""), size=7, color=style.GREY, labelpad=2)
    axes.tick_params(labelsize=7)
    axes.tick_params(axis="y", length=0, labelsize=7.5)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def span(axes: Axes, values: Sequence[float], ratio: bool) -> tuple[float, float]:
    """Set the axis's ticks, and give its ends. An interval that passes an end gets an arrow."""
    if not ratio:
        margin = 0.08 * (max(values) - min(values)) or 1
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
        return min(values) - margin, max(values) + margin
    start, end = max(min(values) / 1.25, RATIOS[0]), min(max(values) * 1.25, RATIOS[1])
    ladders = ([0.8, 1, 1.25, 1.5], [0.25, 0.5, 1, 2, 4], [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30], [0.01, 0.1, 1, 10, 100])
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(FixedLocator(ladders[np.searchsorted([2.5, 10, 80], end / start)]))
    axes.xaxis.set_major_formatter(style.plain_ticks())
    axes.xaxis.set_minor_locator(NullLocator())
    return start, end
