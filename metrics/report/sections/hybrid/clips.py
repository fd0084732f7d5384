"""How steady the AI's output was over the frames of a video clip."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from metrics.hybrid.descriptions import UNRATED, rows_by_advice_confidence
from metrics.report import drawing, style, wording
from metrics.report.blocks import Block, Figure, Heading, Paragraph
from metrics.report.sections.hybrid.task import HybridTask
from metrics.statistics import Floats

CONTOUR_LEVELS = [0.05, 0.2, 0.4, 0.6, 0.8, 1]  # as shares of the highest density


def clip_blocks(task: HybridTask) -> Iterator[Block]:
    if not task.results.has("persistence"):
        return
    persistence = wording.number(task.results.estimate("persistence"))
    low_confidence = wording.number(task.results.estimate("low_confidence_frames"))
    yield Heading("The AI's output over a clip")
    yield Paragraph(
        "Persistence is the longest run of the AI's commonest diagnosis, over the frames with any output. "
        "Low-confidence frames are counted over the frames with a diagnosis or with low confidence. Their medians "
        f"were {persistence} and {low_confidence}."
    )
    yield _boxes_figure(task)
    yield _contours_figure(task)


def _boxes_figure(task: HybridTask) -> Figure:
    rows_by_level = rows_by_advice_confidence(task.reads)
    measures = {"Persistence": task.reads.persistence, "Share of low-confidence frames": task.reads.low_confidence}
    with drawing.panels(list(measures), height=1.6) as (figure, all_axes):
        for axes, values in zip(all_axes, measures.values(), strict=True):
            samples = {level: values[rows] for level, rows in rows_by_level.items()}
            drawing.box_plots(axes, [samples], [style.SKY], 0.6)
            axes.set(ylim=(-0.03, 1.03), xlabel=task.advice_confidence_title)
        svg = style.svg(figure)
    caption = f"The AI's output against its confidence. {UNRATED}: no recommendation, or no confidence given."
    return Figure("persistence", f"{caption} {drawing.BOXES_CAPTION}", svg)


def _contours_figure(task: HybridTask) -> Figure:
    reads = task.reads
    rows_by_level = rows_by_advice_confidence(reads)
    known = ~np.isnan(reads.persistence + reads.low_confidence)
    titles = [f"Confidence {level}" for level in rows_by_level]
    with drawing.panels(titles, height=1.35) as (figure, all_axes):
        for axes, level_rows in zip(all_axes, rows_by_level.values(), strict=True):
            rows = level_rows & known
            if rows.any():
                _draw_density(axes, reads.persistence[rows], reads.low_confidence[rows])
            axes.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
            axes.set(xlabel="Persistence", ylabel="Low-confidence frames")
        svg = style.svg(figure)
    caption = (
        f"Persistence against low-confidence frames, by {task.advice_confidence_name}. "
        "Darker contours hold more of a panel's decisions."
    )
    return Figure("persistence-contours", caption, svg)


def _draw_density(axes: Axes, x: Floats, y: Floats) -> None:
    """Contours of a smoothed histogram of points in the unit square."""
    from scipy.ndimage import gaussian_filter  # Slow to import, and few studies have clips.

    edges = np.linspace(-0.2, 1.2, 57)
    middles = (edges[:-1] + edges[1:]) / 2
    counts, _, _ = np.histogram2d(y, x, edges)
    density = gaussian_filter(counts, 2, mode="constant")
    axes.contourf(middles, middles, density / density.max(), CONTOUR_LEVELS, cmap="Blues")
