"""Decision times, and how steady the AI's output was over a clip."""

from collections.abc import Iterator

import numpy as np

from metrics.hybrid.descriptions import (
    UNRATED,
    confidence_levels,
    rows_by_advice_confidence,
    rows_by_agreement,
    within_limit,
)
from metrics.hybrid.reads import Reads
from metrics.report import style, wording
from metrics.report.blocks import Block, Cell, Figure, Heading, Paragraph
from metrics.report.hybrid.view import READS, View
from metrics.report.models import Group, label, plots, tabled
from metrics.statistics import Mask

SECONDS = ("seconds_initial", "seconds_final")
DESIGNS = ("sequential", "separate")


def blocks(view: View) -> Iterator[Block]:
    if any(view.get.has(metric) for metric in SECONDS):
        yield Heading("Decision times")
        yield from medians(view)
        yield times(view)
    if view.get.has("persistence"):
        yield Heading("The AI's output over a clip")
        yield Paragraph(
            "Persistence is the longest run of the AI's commonest diagnosis, over the frames with any output. "
            "Low-confidence frames are counted over the frames with a diagnosis or with low confidence. Their medians "
            f"were {wording.number(view.get('persistence').estimate)} and "
            f"{wording.number(view.get('low_confidence_frames').estimate)}."
        )
        yield steadiness(view)
        yield contours(view)


def step_names(view: View) -> tuple[str, str]:
    """In one sitting the second step is no aided read: it is time added to the first."""
    if view.reads.separate.all():
        return READS
    if view.reads.separate.any():
        return "Initial decision", "Final decision"
    return "Before the advice", "Added by the advice"


def median_times(view: View, group: Group, *, separate: bool) -> str:
    before, after = (wording.number(view.get(metric, group).estimate, 1) for metric in SECONDS)
    if separate:
        return f"In separate sittings, the median case took {before} s unaided and {after} s aided."
    said = f"The median case took {before} s before the advice, and the time added by the advice was {after} s."
    if (whole := view.get("seconds_whole", group).estimate) is None:
        return said
    return f"{said} The median whole time on a case, read in one sitting, was {wording.number(whole, 1)} s."


def medians(view: View) -> Iterator[Block]:
    separate = view.reads.separate
    if separate.any() and not separate.all():
        said = [median_times(view, {"design": name}, separate=name == "separate") for name in DESIGNS]
    else:
        said = [median_times(view, {}, separate=bool(separate.any()))]
    if over := sum(view.get(f"{metric}_over_limit").estimate or 0 for metric in SECONDS):
        said.append(f"This leaves out the {wording.count(over, 'time')} over {view.options.time_limit:g} s.")
    yield Paragraph(" ".join(said))
    groups = [(label(group), group) for group in view.groups]
    groups += [(f"Confidence {level:g}", {"confidence": f"{level:g}"}) for level in confidence_levels(view.reads)]
    groups += [(f"{name.capitalize()} with the AI", {"agreement": name}) for name in rows_by_agreement(view.reads)]
    rows: list[list[Cell]] = []
    for name, group in groups:
        found = [view.get(metric, group) for metric in SECONDS]
        rows.append([name, *(cell for result in found for cell in (wording.number(result.estimate, 1), result.n))])
    first, second = step_names(view)
    yield tabled("Median decision times, in seconds.", ["", first, "n", second, "n"], rows)


def times(view: View) -> Figure:
    limit = view.options.time_limit

    def kept(reads: Reads, row: int, rows: Mask | bool = True) -> np.ndarray:
        return np.asarray(reads.seconds[row, rows & within_limit(reads.seconds[row], limit)])

    reads, both = view.reads, range(len(READS))
    levels = confidence_levels(reads)
    shown = {
        "By confidence": [
            {f"{level:g}": kept(reads, i, reads.confidence[i] == level) for level in levels} for i in both
        ],
        "By agreement with the AI": [
            {name: kept(reads, i, rows) for name, rows in rows_by_agreement(reads).items()} for i in both
        ],
        "By group": [{name: kept(own, i) for name, own in view.drawn.items()} for i in both],
    }
    shown = {title: series for title, series in shown.items() if series[0]}
    with plots.panels(list(shown)) as (figure, panels):
        for axes, series in zip(panels, shown.values(), strict=True):
            plots.boxes(axes, series, plots.READ_COLOURS)
        plots.one_scale(panels, "Seconds")
        plots.legend(figure, step_names(view), plots.READ_COLOURS)
        up_to = "" if limit is None else f" up to {limit:g} s"
        caption = (
            f"Decision times{up_to}. Agreement is that of the final answer, so the "
            f"first boxes show how long the same cases took anyway. {plots.BOXES}"
        )
        return Figure("decision-times", caption, style.svg(figure))


def steadiness(view: View) -> Figure:
    levels = rows_by_advice_confidence(view.reads)
    shown = {"Persistence": view.reads.persistence, "Share of low-confidence frames": view.reads.low_confidence}
    with plots.panels(list(shown), height=1.6) as (figure, panels):
        for axes, values in zip(panels, shown.values(), strict=True):
            plots.boxes(axes, [{name: values[rows] for name, rows in levels.items()}], [style.SKY], 0.6)
            axes.set(ylim=(-0.03, 1.03), xlabel=view.advice_confidence)
        caption = f"The AI's output against its confidence. {UNRATED}: no recommendation, or no confidence given."
        return Figure("persistence", f"{caption} {plots.BOXES}", style.svg(figure))


def contours(view: View) -> Figure:
    from scipy.ndimage import gaussian_filter

    reads, edges = view.reads, np.linspace(-0.2, 1.2, 57)
    levels, middles = rows_by_advice_confidence(reads), (edges[:-1] + edges[1:]) / 2
    with plots.panels([f"Confidence {name}" for name in levels], height=1.35) as (figure, panels):
        for axes, rows in zip(panels, levels.values(), strict=True):
            rows = rows & ~np.isnan(reads.persistence + reads.low_confidence)
            if rows.any():
                counts, *_ = np.histogram2d(reads.low_confidence[rows], reads.persistence[rows], edges)
                density = gaussian_filter(counts, 2, mode="constant")
                axes.contourf(middles, middles, density / density.max(), [0.05, 0.2, 0.4, 0.6, 0.8, 1], cmap="Blues")
            axes.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
            axes.set(xlabel="Persistence", ylabel="Low-confidence frames")
        caption = (
            "Persistence against low-confidence frames, by "
            f"{view.advice_confidence.replace('Perceived', 'perceived')}. "
            "Darker contours hold more of a panel's decisions."
        )
        return Figure("persistence-contours", caption, style.svg(figure))
