"""The figures on weight of advice."""

from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from scipy.special import ndtri

from metrics.advice.analysis import Details
from metrics.report import drawing, style
from metrics.report.blocks import Figure
from metrics.report.lookup import ResultLookup
from metrics.report.sections.advice.contrasts import DIRECTION_NAMES, model_and_robust
from metrics.results import Contrast
from metrics.statistics import Floats
from metrics.verdicts import agreed_side

MOST_RESIDUALS_DRAWN = 400


def weights_figure(results: ResultLookup, details: Details) -> Figure:
    """Each arm's mean by the direction of the advice, beside a histogram of all weights."""
    arms = details.arms
    if not 1 < len(arms) <= len(style.PALETTE):
        arms = []  # All readers are drawn together.

    titles = ["Mean, by direction of the advice", "All decisions"]
    with drawing.panels(titles, height=2.1) as (figure, (means_axes, histogram_axes)):
        _draw_means(means_axes, results, arms)
        _draw_histogram(histogram_axes, details.kept.weight)
        drawing.legend_below(figure, arms)
        svg = style.svg(figure)
    caption = "Weight of advice. Lines are 95% intervals, on an axis that need not start at zero."
    has_stars = bool(means_axes.texts)
    if has_stars:
        caption += " *Two arms differ at 0.05, without correction."
    return Figure("weight-of-advice", caption, svg)


def _draw_means(axes: Axes, results: ResultLookup, arms: list[str]) -> None:
    groups = [{"arm": arm} for arm in arms] or [{}]
    offsets = drawing.series_offsets(len(groups), 0.6)
    for series, group in enumerate(groups):
        means = [results.get("woa_mean", {**group, "direction": direction}) for direction in DIRECTION_NAMES]
        positions = np.arange(len(means)) + offsets[series]
        drawing.points_with_intervals(axes, positions, means, series)
    _star_differences(axes, results, arms, offsets)
    drawing.label_categories(axes, list(DIRECTION_NAMES.values()))
    axes.set_ylabel("Weight of advice")


def _star_differences(axes: Axes, results: ResultLookup, arms: list[str], offsets: Floats) -> None:
    """A starred bar above each pair of arms that differ, each bar a little higher than the last."""
    bottom, top = axes.get_ylim()
    for position, direction in enumerate(DIRECTION_NAMES):
        height = top
        for left, right in combinations(range(len(arms)), 2):
            contrast = Contrast("arm", arms[right], arms[left])
            model, robust = model_and_robust(results, contrast, {"direction": direction})
            if not agreed_side(model, robust):
                continue
            ends = offsets[[left, right]]
            axes.plot(position + ends, [height, height], color=style.INK, lw=0.7)
            axes.text(position + ends.mean(), height, "*", ha="center", va="center_baseline")
            height += 0.07 * (top - bottom)


def _draw_histogram(axes: Axes, weights: Floats) -> None:
    edges = np.arange(-1.05, 2.1, 0.1).tolist()
    percent_each = np.full(len(weights), 100 / len(weights))
    axes.hist(weights, edges, weights=percent_each, color=style.GREY)
    axes.set(xlabel="Weight of advice", ylabel="% of decisions")


def residuals_figure(residuals: Floats) -> Figure:
    """A Q-Q plot: the i-th smallest of n residuals, from 0, against the normal quantile at (i + 0.5) / n."""
    ordered = np.sort(residuals)
    n = len(ordered)
    quantiles = ndtri((np.arange(n) + 0.5) / n)

    # Points are picked evenly along the axis, so that the tails keep every point and the crowded middle does not.
    grid = np.linspace(quantiles[0], quantiles[-1], MOST_RESIDUALS_DRAWN)
    picked = np.unique(np.searchsorted(quantiles, grid).clip(max=n - 1))

    ends = quantiles[[0, -1]]
    with drawing.panels([""], height=2.0, width=3.3) as (figure, (axes,)):
        axes.plot(ends, ordered.std() * ends, color=style.GREY, lw=0.8)
        axes.plot(quantiles[picked], ordered[picked], "o", ms=1.8)
        axes.set(xlabel="Normal quantile", ylabel="Residual")
        svg = style.svg(figure)
    return Figure("woa-q-q", "Q-Q plot of the residuals. Normal ones would follow the line.", svg)
