"""Panels, boxes and intervals."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, NullLocator

from metrics.report import style
from metrics.results import Result
from metrics.statistics import Floats

# The read before the advice, and the read after it.
READ_COLOURS = (style.ORANGE, style.BLUE)
BEFORE_AFTER = (
    "A thin line is a reader, or several who coincide: blue where it rises and red where it falls. "
    "The thick line is the readers' mean."
)
BOXES = "Boxes show the median and quartiles, and whiskers the 5th and 95th centiles."


@contextmanager
def panels(
    titles: Sequence[str], columns: int = 3, height: float = 1.9, *, left: float = 0.6, width: float = style.WIDTH
) -> Iterator[tuple[Figure, list[Axes]]]:
    """A titled panel each, in rows."""
    columns = min(columns, len(titles))
    rows, pitch, step = -(-len(titles) // columns), height + 0.8, (width - left + 0.45) / columns
    with style.canvas(rows * pitch - 0.08, width, layout=False) as figure:
        found = []
        for place, title in enumerate(titles):
            row, column = divmod(place, columns)
            axes = style.axes_at(figure, left + column * step, (rows - row - 1) * pitch + 0.47, step - 0.58, height)
            axes.set_title(style.short(title, int(step * 13)), size=8, y=1, pad=5)
            axes.tick_params(labelsize=7)
            found.append(axes)
        yield figure, found


def legend(figure: Figure, names: Sequence[str], colours: Sequence[str] = style.PALETTE, *, line: bool = False) -> None:
    if len(names) > 1:
        keys = [
            Line2D([], [], color=colour, marker="" if line else marker, ls="-" if line else "")
            for _, colour, marker in zip(names, colours, style.MARKERS, strict=False)
        ]
        most = 100 // len(names)
        shown = [style.short(name, most) for name in names]
        make_room_below(figure, 0.22)
        figure.legend(keys, shown, loc="lower center", ncols=len(names), borderaxespad=0.1, handletextpad=0.4)


def make_room_below(figure: Figure, inches: float) -> None:
    width, height = figure.get_size_inches()
    figure.set_size_inches(width, height + inches)
    for axes in figure.axes:
        left, bottom, across, up = axes.get_position().bounds
        axes.set_position(
            (left, (bottom * height + inches) / (height + inches), across, up * height / (height + inches))
        )


def categories(axes: Axes, names: Sequence[str]) -> None:
    """Label the places 0, 1, 2… along the bottom, wrapping each label to the room it has."""
    inches = axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi
    letters = max(int(inches / max(len(names), 1) * 17), 6)
    wrapped = [textwrap.fill(name.replace("_", " "), letters, max_lines=2, placeholder="…") for name in names]
    axes.set_xticks(range(len(names)), wrapped)
    axes.set_xlim(-0.6, len(names) - 0.4)
    axes.tick_params(axis="x", length=0)
    axes.grid(axis="y")


def one_scale(panels: Sequence[Axes], label: str) -> None:
    """Let heights be compared from panel to panel."""
    top = max(axes.get_ylim()[1] for axes in panels)
    for axes in panels:
        axes.set_ylim(0, top)
    panels[0].set_ylabel(label)


def offsets(series: int, spread: float = 0.8) -> Floats:
    return (np.arange(series) - (series - 1) / 2) * spread / series


def boxes(axes: Axes, series: Sequence[Mapping[str, Floats]], colours: Sequence[str], spread: float = 0.8) -> None:
    """A box for each name in each series, side by side."""
    for samples, offset, colour in zip(series, offsets(len(series), spread), colours, strict=False):
        for place, values in enumerate(samples.values()):
            if len(values := values[~np.isnan(values)]):
                low, first, middle, third, high = np.quantile(values, [0.05, 0.25, 0.5, 0.75, 0.95])
                x, half = place + offset, 0.4 * spread / len(series)
                axes.plot([x, x], [low, high], color=colour, lw=0.9, zorder=2)
                axes.fill_between([x - half, x + half], first, third, color=colour, lw=0.6, zorder=3)
                axes.plot([x - half, x + half], [middle, middle], color=style.INK, lw=1.1, zorder=4)
    categories(axes, list(series[0]))


def intervals(axes: Axes, places: Floats, results: Sequence[Result], series: int, *, across: bool = False) -> None:
    """Points with their intervals: upright, or lying across."""
    values = np.array([(r.estimate, r.low, r.high) for r in results], dtype=float).T
    colour, marker = style.PALETTE[series], style.MARKERS[series]
    (axes.hlines if across else axes.vlines)(places, values[1], values[2], color=colour, lw=1.1)
    axes.plot(*((values[0], places) if across else (places, values[0])), marker, color=colour)


def ratio_axis(axes: Axes, which: str, start: float, end: float) -> None:
    """A logarithmic axis with plain labels."""
    axes.set(**{f"{which}scale": "log", f"{which}lim": (start, end)})
    axis = axes.xaxis if which == "x" else axes.yaxis
    ladders = [
        [digit * 10.0**power for power in range(-4, 5) for digit in digits]
        for digits in ((1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8), (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))
    ]
    # Matplotlib builds every tick that it is given, in view or not.
    in_view = [[tick for tick in each if start <= tick <= end] for each in (*ladders, ladders[-1][::2])]
    axis.set_major_locator(FixedLocator(next(each for each in in_view if len(each) <= 5)))
    axis.set_major_formatter(style.plain_ticks())
    axis.set_minor_locator(NullLocator())


def reference(axes: Axes, *, x: float | None = None, y: float | None = None) -> None:
    for draw, value in ((axes.axvline, x), (axes.axhline, y)):
        if value is not None:
            draw(value, color=style.GREY, lw=0.7, ls=(0, (3, 2)), zorder=1)


def roc_axes(axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=style.LIGHT, lw=0.8, zorder=0)
    axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity")


def before_after(axes: Axes, before: Floats, after: Floats, names: Sequence[str]) -> None:
    """A line a reader, coloured by its slope, with the mean on top. Readers who coincide share a line."""
    known = np.column_stack([before, after])[~np.isnan(before + after)]
    pairs = np.unique(known, axis=0)
    colours = np.select([pairs[:, 1] > pairs[:, 0], pairs[:, 1] < pairs[:, 0]], [style.BETTER, style.WORSE], style.GREY)
    for colour in np.unique(colours):
        own = pairs[colours == colour]
        heights = np.column_stack([own, np.full(len(own), np.nan)]).ravel()
        axes.plot(
            np.tile([0, 1, np.nan], len(own)), heights, color=colour, lw=0.7, alpha=0.6 if len(pairs) < 60 else 0.2
        )
    if len(known):
        axes.plot([0, 1], known.mean(axis=0), "o-", color=style.INK, lw=1.8)
    categories(axes, names)
    axes.set_xlim(-0.3, 1.3)
