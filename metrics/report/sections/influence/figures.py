"""Figures of single readers, single cases and the order of reading. Sizes are in inches."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from metrics.influence.details import MisleadingCase, Profile, ReaderAccuracy, Stretch, TransitionDetails
from metrics.report import drawing, style, wording
from metrics.report.blocks import Figure

MOST_READERS_NAMED = 45
MOST_READERS_WITH_MARKERS = 300
MOST_CASES = 12


class TrajectoryLine(NamedTuple):
    metric: str
    label: str
    series: int
    """Picks the colour and the marker."""


TRAJECTORY_PANELS = {
    "Accuracy, %": [TrajectoryLine("accuracy_initial", "Initial", 1), TrajectoryLine("accuracy_final", "Final", 0)],
    "Gain, points": [TrajectoryLine("accuracy_gain", "Gain", 0)],
    "Reliance, %": [
        TrajectoryLine("percent_agreement", "Agreed", 2),
        TrajectoryLine("dominance_strength", "Changed", 3),
    ],
}


def readers_figure(part: TransitionDetails, everyone: Profile) -> Figure:
    """An arrow for each reader, from their initial to their final accuracy."""
    readers = sorted(part.readers, key=lambda reader: (reader.initial, reader.final))
    ai_accuracy = 100 * (everyone.results["accuracy_advice"].estimate or 0)

    names = []
    rotation = 90
    bottom = 0.42
    if len(readers) <= MOST_READERS_NAMED:
        names = [style.shorten(reader.reader, 12) for reader in readers]
        if style.label_width(names) * len(names) < 5:
            rotation = 0
        else:
            bottom += style.label_width(names) - 0.1

    with style.canvas(2.45 + bottom, layout=False) as figure:
        axes = style.axes_at(figure, 0.55, bottom, 6.05, 2.15)
        legend = _draw_reader_arrows(axes, readers)
        legend["The AI"] = axes.axhline(ai_accuracy, color=style.GREY, lw=0.8, ls="--")
        axes.set_xticks(range(len(names)), names, rotation=rotation, size=6.5)
        axes.set(xlabel="Readers, by initial accuracy", ylabel="Accuracy, %", xlim=(-0.8, len(readers) - 0.2))
        axes.set_ylim(top=min(axes.get_ylim()[1], 103))
        axes.grid(axis="y")
        figure.legend(list(legend.values()), list(legend), loc="upper center", ncols=4, borderaxespad=0.1)
        svg = style.svg(figure)
    return Figure("readers", "Each reader’s accuracy before and after the advice.", svg)


def _draw_reader_arrows(axes: Axes, readers: list[ReaderAccuracy]) -> dict[str, Line2D]:
    """Returns the entries for the legend, by their labels."""
    x = np.arange(len(readers))
    before = 100 * np.array([reader.initial for reader in readers])
    after = 100 * np.array([reader.final for reader in readers])
    has_markers = len(readers) <= MOST_READERS_WITH_MARKERS
    marker_size = float(np.clip(300 / len(readers), 1.5, 4.5))
    line_width = min(1.2, 250 / len(readers))

    legend = {"Before the advice": Line2D([], [], color=style.INK, marker="o", mfc="white", ls="")}
    for chosen, colour, marker, label in (
        (after > before, style.BETTER, "^", "After it: better"),
        (after < before, style.WORSE, "v", "After it: worse"),
    ):
        shafts = drawing.broken_line(before[chosen], after[chosen])
        axes.plot(np.repeat(x[chosen], 3), shafts, color=colour, lw=line_width, solid_capstyle="butt")
        if has_markers:
            axes.plot(x[chosen], after[chosen], marker, color=colour, ms=marker_size)
        legend[label] = Line2D([], [], color=colour, marker=marker)
    circles_or_line = "o" if has_markers else "-"
    axes.plot(x, before, circles_or_line, color=style.INK, mfc="white", ms=marker_size, mew=0.7)
    return legend


def benefit_figure(part: TransitionDetails) -> Figure:
    """Each reader's gain against their initial accuracy. Readers who coincide share one larger point."""
    points = [(100 * reader.initial, 100 * (reader.final - reader.initial)) for reader in part.readers]
    mean_initial, mean_gain = np.mean(points, axis=0)
    readers_at = Counter((round(initial, 1), round(gain, 1)) for initial, gain in points)
    x, y = np.array(list(readers_at)).T
    counts = np.array(list(readers_at.values()))
    colours = [style.colour_of_change(gain) for gain in y]
    area_of_one = min(24, 2500 / len(points) + 2, 240 / counts.max())
    line_x = np.array([x.min() - 2, x.max() + 2])

    with style.canvas(3.0, layout=False) as figure:
        axes = style.axes_at(figure, 0.6, 0.45, 4.1, 2.45)
        axes.axhline(0, color=style.GREY, lw=0.7)
        axes.scatter(x, y, area_of_one * counts, colours, alpha=0.75, linewidths=0, zorder=3)
        for slope, dashes, label in ((part.slope, "-", "Observed slope"), (part.noise_slope, ":", "Noise alone")):
            if slope is not None:
                line_y = mean_gain + slope * (line_x - mean_initial)
                axes.plot(line_x, line_y, dashes, color=style.INK, lw=1.1, label=f"{label}: {wording.number(slope)}")
        axes.set(xlabel="Accuracy before the advice, %", ylabel="Gain, percentage points")
        axes.grid()
        if part.slope is not None or part.noise_slope is not None:
            axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1))
        svg = style.svg(figure)
    caption = (
        "The benefit diagram: each reader’s gain against their unaided accuracy. A larger point is several "
        "readers. Even identical readers give a falling line, since an unlucky reader has more to gain: the dotted "
        "line is the slope that noise alone gives. So a falling line does not show that the AI helps the weak."
    )
    return Figure("benefit", caption, svg)


def misleading_cases_figure(all_cases: Sequence[MisleadingCase]) -> Figure:
    cases = all_cases[:MOST_CASES]
    labels = [_case_label(case) for case in cases]
    at_risk = [case.at_risk for case in cases]
    lost = [case.lost for case in cases]
    left = min(0.35 + style.label_width(labels), 5.5)
    height = 0.1 + 0.21 * len(cases)

    with style.canvas(height + 0.72, layout=False) as figure:
        axes = style.axes_at(figure, left, 0.42, style.WIDTH - left - 0.2, height)
        y = range(len(cases))
        long_bars = axes.barh(y, at_risk, 0.66, color=style.LIGHT, label="Right at first")
        axes.barh(y, lost, 0.66, color=style.WORSE, label="Then took the wrong advice")
        axes.bar_label(long_bars, [f"{case.lost:,} of {case.at_risk:,}" for case in cases], padding=4, size=7.5)
        axes.set_yticks(y, labels, size=7.5)
        axes.set(ylim=(len(cases) - 0.4, -0.6), xlim=(0, 1.28 * max(at_risk)), xlabel="Readers", ylabel="Case")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.tick_params(axis="y", length=0)
        figure.legend(loc="upper center", ncols=2, borderaxespad=0.1, handlelength=1)
        svg = style.svg(figure)
    caption = "The cases in which wrong advice misled the most readers."
    if len(cases) < len(all_cases):
        caption += f" These are {len(cases)} of {len(all_cases):,}; results.xlsx has them all."
    counts = "; ".join(f"case {case.case}, {case.lost} of {case.at_risk}" for case in cases)
    return Figure("misleading-cases", caption, svg, alt=f"{caption} {counts}.")


def _case_label(case: MisleadingCase) -> str:
    label = style.shorten(case.case, 14)
    if case.truth:
        label += f" (truth {style.shorten(case.truth, 20)}, AI {style.shorten(case.advice, 20)})"
    return label


def trajectory_figure(stretches: Sequence[Stretch]) -> Figure:
    with style.canvas(2.55, layout=False) as figure:
        for index, (title, lines) in enumerate(TRAJECTORY_PANELS.items()):
            axes = style.axes_at(figure, 0.4 + 2.22 * index, 0.7, 1.8, 1.6)
            for line in lines:
                _draw_line_with_band(axes, stretches, line)
            if len(lines) == 1:  # The gain, which needs a zero line and no legend.
                axes.axhline(0, color=style.GREY, lw=0.7, ls=style.DASHED)
            else:
                axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.25), ncols=2, columnspacing=1, handlelength=1.5)
            axes.set_title(title, y=1)
            axes.set(xlabel="Cases read", xlim=(0.5, stretches[-1].last + 0.5))
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
            axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            axes.tick_params(labelsize=7)
            axes.grid(axis="y")
        svg = style.svg(figure)
    caption = (
        "The main metrics over the order of reading, with 95% intervals. Each point is a stretch of cases. "
        "“Agreed” is a final answer the same as the AI’s, and “changed” one that differs from the initial answer."
    )
    return Figure("trajectory", caption, svg)


def _draw_line_with_band(axes: Axes, stretches: Sequence[Stretch], line: TrajectoryLine) -> None:
    middles = [(stretch.first + stretch.last) / 2 for stretch in stretches]
    results = [stretch.results[line.metric] for stretch in stretches]
    estimates, lows, highs = 100 * drawing.estimates_and_limits(results)
    colour = style.PALETTE[line.series]
    axes.fill_between(middles, lows, highs, color=colour, alpha=0.14, lw=0)
    axes.plot(middles, estimates, marker=style.MARKERS[line.series], color=colour, ms=3.5, label=line.label)
