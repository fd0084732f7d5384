"""One look for every figure. Draw inside `with canvas() as figure:` and call `svg(figure)` before leaving it."""

import io
import re
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
VERMILION = "#D55E00"
PALETTE = (BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION)
MARKERS = ("o", "s", "^", "D", "v", "P")

INK = "#1c2530"
GREY = "#6b7683"
LIGHT = "#d9dee4"
BETTER = BLUE
WORSE = VERMILION
DASHED = (0, (3, 2))

WIDTH = 6.7  # inches: a journal's two columns
LABEL_POINTS = 7.5
POINTS_PER_INCH = 72
LAST_NARROW_CHARACTER = 0x2E7F  # Chinese, Japanese and Korean characters come after it

FORBIDDEN_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
SVG_SIZE = re.compile(r'height="[\d.]+pt" viewBox="0 0 (?P<width>[\d.]+) (?P<height>[\d.]+)"')
STAMP_HEIGHT = 11  # points
STAMP_STYLE = 'text-anchor="end" font-family="DejaVu Sans, sans-serif" font-size="6.5" font-weight="700" fill="#a34700"'

SETTINGS: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 8,
    "text.color": INK,
    "text.parse_math": False,  # a label may hold dollar signs
    "axes.titlesize": 8.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=PALETTE),
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "grid.color": LIGHT,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "legend.frameon": False,
    "svg.fonttype": "none",  # text stays text, which a journal can edit
    "svg.hashsalt": "firstread",  # the same data give the same bytes
}

# Matplotlib's settings are global to the process.
DRAWING_LOCK = threading.RLock()


@contextmanager
def canvas(height: float = 3.0, width: float = WIDTH, *, layout: bool = True) -> Iterator[Figure]:
    """A figure in the report's style. Without `layout` the caller places the axes, which halves the drawing time."""
    with DRAWING_LOCK, mpl.rc_context(SETTINGS), warnings.catch_warnings():
        # The viewer's fonts draw the text, so a glyph that Matplotlib's font lacks does no harm.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield Figure(figsize=(width, height), layout="constrained" if layout else None)


def axes_at(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Add axes whose place and size are given in inches."""
    figure_width, figure_height = figure.get_size_inches()
    return figure.add_axes((left / figure_width, bottom / figure_height, width / figure_width, height / figure_height))


def colour_of_change(change: float) -> str:
    if change > 0:
        return BETTER
    if change < 0:
        return WORSE
    return GREY


def label_width(labels: Iterable[str]) -> float:
    """About how many inches the longest of these labels needs."""
    widths = [sum(_letter_width(letter) for letter in label) for label in labels]
    return max(widths, default=0) * LABEL_POINTS / POINTS_PER_INCH


def _letter_width(letter: str) -> float:
    """In ems."""
    if ord(letter) > LAST_NARROW_CHARACTER:
        return 1.0
    if letter.isupper():
        return 0.72
    return 0.58


def shorten(label: str, most_letters: int = 32) -> str:
    """A user's label on one line, cut to fit beside an axis."""
    label = " ".join(label.split())
    if len(label) <= most_letters:
        return label
    return label[: most_letters - 1] + "…"


def plain_ticks() -> FuncFormatter:
    """Tick labels for a log axis, where the default ones need mathematical text."""
    return FuncFormatter(lambda value, _: f"{value:g}")


def svg(figure: Figure) -> str:
    out = io.StringIO()
    figure.savefig(out, format="svg", metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
    # A user's label may hold control characters.
    return FORBIDDEN_IN_XML.sub("", out.getvalue())


def add_stamp(image: str, stamp: str) -> str:
    """The SVG with a line of warning, such as SIMULATED DATA, added above it."""
    size = SVG_SIZE.search(image)
    if not stamp or not size:
        return image
    width = float(size["width"])
    height = float(size["height"]) + STAMP_HEIGHT
    taller = f'height="{height:g}pt" viewBox="0 -{STAMP_HEIGHT} {width:g} {height:g}"'
    text = f'<text x="{width - 2:g}" y="-3" {STAMP_STYLE}>{stamp.upper()}</text>'
    return image.replace(size[0], taller, 1).replace("</svg>", f"{text}</svg>")
