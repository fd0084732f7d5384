"""The figures on questionnaire scales."""

import numpy as np
from matplotlib.axes import Axes
from scipy.stats import gaussian_kde

from metrics.options import Scale
from metrics.report import drawing, style
from metrics.report.blocks import Figure
from metrics.report.sections.trust.tables import as_title
from metrics.statistics import Floats, Mask, arms
from metrics.trust.analysis import Details, Reliance, ScoredScale
from metrics.trust.scales import OVERALL

MOST_ARMS_DRAWN = 8


def scores_figure(details: Details, scored: ScoredScale) -> Figure:
    """A panel for each subscale, or for the overall score where there is none, with a box for each arm."""
    scale = scored.scale
    readers_of = _readers_by_arm(details)
    subscales = {score: values for score, values in scored.scores.items() if score != OVERALL}
    scores = subscales or scored.scores
    margin = 0.03 * (scale.high - scale.low)

    with drawing.panels([as_title(score) for score in scores], columns=2) as (figure, all_axes):
        for axes, values in zip(all_axes, scores.values(), strict=True):
            samples = {arm: values[readers & ~np.isnan(values)] for arm, readers in readers_of.items()}
            drawing.box_plots(axes, [samples], [style.SKY], 0.2)
            for position, sample in enumerate(samples.values()):
                _draw_mean_and_density(axes, position, sample, scale)
            axes.set(ylim=(scale.low - margin, scale.high + margin), ylabel="Score")
        svg = style.svg(figure)
    caption = f"Scores, with their density. {drawing.BOXES_CAPTION} Diamonds are means."
    return Figure(f"{scored.name}-scores", caption, svg)


def _readers_by_arm(details: Details) -> dict[str, Mask]:
    """All readers together, where there is one arm or there are too many to draw."""
    names = arms.ordered(details.arm[details.arm != ""])
    if 1 < len(names) <= MOST_ARMS_DRAWN:
        return {name: details.arm == name for name in names}
    return {"All readers": np.ones(len(details.arm), dtype=bool)}


def _draw_mean_and_density(axes: Axes, position: int, sample: Floats, scale: Scale) -> None:
    if len(sample) == 0:
        return
    axes.plot(position, sample.mean(), "D", color=style.INK, ms=3.5, zorder=5)
    # A density needs scores that differ.
    if len(sample) > 2 and np.ptp(sample) > 1e-9:
        heights = np.linspace(scale.low, scale.high, 80)
        density = gaussian_kde(sample)(heights)
        left = position + 0.12
        axes.fill_betweenx(heights, left, left + 0.36 * density / density.max(), color=style.LIGHT, lw=0)


def scree_figure(scale_name: str, eigenvalues: Floats, chance: Floats) -> Figure:
    components = np.arange(1, len(eigenvalues) + 1)
    tick_step = 1 + len(components) // 13
    with drawing.panels([""], height=1.7, width=3.3) as (figure, (axes,)):
        axes.plot(components, eigenvalues, "o-", ms=3)
        axes.plot(components, chance, "s--", ms=3)
        axes.set(xlabel="Component", ylabel="Eigenvalue", xticks=components[::tick_step])
        drawing.legend_below(figure, ["These answers", "Chance"])
        svg = style.svg(figure)
    caption = "Parallel analysis. A factor counts while its eigenvalue is above the 95th centile of chance."
    return Figure(f"{scale_name}-scree", caption, svg)


def reliance_figure(scored: ScoredScale, reliance: Reliance) -> Figure:
    with drawing.panels([as_title(score) for score in scored.scores], height=1.6) as (figure, all_axes):
        for axes, values in zip(all_axes, scored.scores.values(), strict=True):
            # Readers who coincide share a point, which keeps a large study's file small.
            x, y = np.unique(np.round([values, reliance.values], 2), axis=1)
            axes.plot(x, y, "o", ms=2.5, alpha=0.5, mew=0)
            axes.set_xlabel("Score")
        all_axes[0].set_ylabel(reliance.measure.capitalize())
        svg = style.svg(figure)
    return Figure(f"{scored.name}-reliance", "Scores against reliance, a point for each reader.", svg)
